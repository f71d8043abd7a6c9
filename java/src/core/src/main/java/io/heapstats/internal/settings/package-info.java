/** Reads and checks the {@code heapstats.*} settings. */
@NullMarked
package io.heapstats.internal.settings;

import org.jspecify.annotations.NullMarked;
