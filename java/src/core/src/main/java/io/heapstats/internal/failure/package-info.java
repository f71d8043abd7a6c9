/** How the packages below the public API fail. */
@NullMarked
package io.heapstats.internal.failure;

import org.jspecify.annotations.NullMarked;
