/** The routes and their answers, for any server. No part of the API. */
@NullMarked
package io.heapstats.web.internal;

import org.jspecify.annotations.NullMarked;
