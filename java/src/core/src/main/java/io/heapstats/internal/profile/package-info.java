/** Decodes profiles, compares them, and finds the fields in which memory piles up. */
@NullMarked
package io.heapstats.internal.profile;

import org.jspecify.annotations.NullMarked;
