/** Opens a graph in native memory, and asks it questions. */
@NullMarked
package io.heapstats.internal.graph;

import org.jspecify.annotations.NullMarked;
