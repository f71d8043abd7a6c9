/** The bytes of messages and files: it checks, packs and unpacks them, and loads no native code. */
@NullMarked
package io.heapstats.internal.format;

import org.jspecify.annotations.NullMarked;
