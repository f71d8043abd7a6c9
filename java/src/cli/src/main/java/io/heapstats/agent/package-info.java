/** What runs in a JVM that was given the jar as an agent. No API. */
@NullMarked
package io.heapstats.agent;

import org.jspecify.annotations.NullMarked;
