/** The command line. No API. */
@NullMarked
package io.heapstats.cli;

import org.jspecify.annotations.NullMarked;
