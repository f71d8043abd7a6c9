/** What the JVM and the system say of this process without a pause. */
@NullMarked
package io.heapstats.internal.figures;

import org.jspecify.annotations.NullMarked;
