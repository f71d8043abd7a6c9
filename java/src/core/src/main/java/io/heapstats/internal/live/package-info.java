/** What the endpoint, the metrics and the MXBean share of this JVM. */
@NullMarked
package io.heapstats.internal.live;

import org.jspecify.annotations.NullMarked;
