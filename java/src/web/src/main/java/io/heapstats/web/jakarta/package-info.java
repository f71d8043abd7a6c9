/** The diagnostics endpoint for Servlet 5 and later. */
@NullMarked
package io.heapstats.web.jakarta;

import org.jspecify.annotations.NullMarked;
