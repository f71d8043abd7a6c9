/** The diagnostics endpoint for Servlet 3 and 4. */
@NullMarked
package io.heapstats.web.javax;

import org.jspecify.annotations.NullMarked;
