/** Turns the raw paths of a graph into traces with a cause. It loads no native code. */
@NullMarked
package io.heapstats.internal.trace;

import org.jspecify.annotations.NullMarked;
