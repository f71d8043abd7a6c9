/** Threads that pull events from queues and give them to listeners. */
@NullMarked
package io.heapstats.internal.events;

import org.jspecify.annotations.NullMarked;
