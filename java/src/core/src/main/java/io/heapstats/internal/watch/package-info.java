/** Each watch looks at snapshots or figures, and decides when they are worth an alert. */
@NullMarked
package io.heapstats.internal.watch;

import org.jspecify.annotations.NullMarked;
