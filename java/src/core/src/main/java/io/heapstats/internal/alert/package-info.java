/** Alerts as data, and the one place where each kind is put into words. */
@NullMarked
package io.heapstats.internal.alert;

import org.jspecify.annotations.NullMarked;
