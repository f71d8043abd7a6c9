/** The only classes of the runnable jar that an application can see. No API. */
@NullMarked
package io.heapstats.launcher;

import org.jspecify.annotations.NullMarked;
