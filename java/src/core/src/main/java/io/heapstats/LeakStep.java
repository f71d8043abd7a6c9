package io.heapstats;

import io.heapstats.internal.trace.Step;
import java.util.Optional;

/** One step of a {@link LeakTrace}: a reference, and the object that it leads to. */
public final class LeakStep {
  private final Step step;

  LeakStep(Step step) {
    this.step = step;
  }

  /** The reference in words, such as {@code HashMap value} or {@code its class}. */
  public String via() {
    return step.via;
  }

  /**
   * The field with its declaring class, as {@code com.shop.Cache.orders}. For the value of a {@code
   * ThreadLocal} or {@code ClassValue}, it is the field that has that object.
   */
  public Optional<String> field() {
    return step.field.isEmpty() ? Optional.empty() : Optional.of(step.field);
  }

  /** The class of the object that it leads to, as in source code. */
  public String className() {
    return step.className();
  }

  @Override
  public String toString() {
    return step.toString();
  }
}
