/** Words, numbers and tables for people, and the forms of class names. */
@NullMarked
package io.heapstats.internal.text;

import org.jspecify.annotations.NullMarked;
