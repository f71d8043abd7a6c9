package io.heapstats.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/**
 * Repeats a test's method, and fails it if the heap keeps growing; see {@link
 * io.heapstats.Leaks#assertNoGrowth}. All runs share one instance and its arguments, and {@code
 * BeforeEach} and {@code AfterEach} methods run once. On a class it holds for each test, nested
 * ones too. No other test runs in parallel.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(HeapStatsExtension.class)
@ResourceLock(Resources.GLOBAL)
public @interface NoGrowth {
  /** See {@link io.heapstats.LeakOptions#warmUp}; -1 leaves it as it is. */
  int warmUp() default -1;

  /** See {@link io.heapstats.LeakOptions#runs}; -1 leaves it as it is. */
  int runs() default -1;
}
