/** Keeps the library within its share of the pauses and of the Java heap. */
@NullMarked
package io.heapstats.internal.budget;

import org.jspecify.annotations.NullMarked;
