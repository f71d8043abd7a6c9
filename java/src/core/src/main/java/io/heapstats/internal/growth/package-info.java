/** Tells what keeps growing in a series of snapshots, and who holds it. */
@NullMarked
package io.heapstats.internal.growth;

import org.jspecify.annotations.NullMarked;
