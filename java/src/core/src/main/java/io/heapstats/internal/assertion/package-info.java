/** The checks behind the leak assertions. */
@NullMarked
package io.heapstats.internal.assertion;

import org.jspecify.annotations.NullMarked;
