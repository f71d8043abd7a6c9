/** The diagnostics endpoint. Start at {@link io.heapstats.web.DiagnosticsServer}. */
@NullMarked
package io.heapstats.web;

import org.jspecify.annotations.NullMarked;
