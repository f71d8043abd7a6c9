/** The Actuator endpoint {@code heapstats}, for Spring Boot 3 and 4. It needs no code. */
@NullMarked
package io.heapstats.spring;

import org.jspecify.annotations.NullMarked;
