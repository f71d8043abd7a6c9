/** Loads the native core, and declares its entry points. */
@NullMarked
package io.heapstats.internal.jni;

import org.jspecify.annotations.NullMarked;
