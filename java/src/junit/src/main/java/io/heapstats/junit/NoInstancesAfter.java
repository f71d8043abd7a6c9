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
 * Fails a test if an instance of these types or of their subtypes is alive after its {@code
 * AfterEach} methods, whoever made it. On a class it holds for each test, nested ones too. No other
 * test runs in parallel.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(HeapStatsExtension.class)
@ResourceLock(Resources.GLOBAL)
public @interface NoInstancesAfter {
  /** Classes or interfaces. */
  Class<?>[] value();
}
