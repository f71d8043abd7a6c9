package io.heapstats.junit;

import io.heapstats.LeakOptions;
import io.heapstats.Leaks;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one test expects of its objects. {@link HeapStatsExtension} passes it to the test's method,
 * and the same one to its {@code BeforeEach} and {@code AfterEach} methods.
 */
public final class LeakWatch {
  private final List<Reference<?>> doomed = new ArrayList<>();
  private final List<Runnable> limits = new ArrayList<>();
  private LeakOptions options = LeakOptions.defaults();
  private boolean isRepeating;

  LeakWatch() {}

  /**
   * Fails the test if {@code object} is alive after its {@code AfterEach} methods. This does not
   * keep it alive.
   *
   * @return {@code object}
   */
  public synchronized <T> T expectCollected(T object) {
    Objects.requireNonNull(object, "object");
    if (!isRepeating) {
      doomed.add(new WeakReference<>(object));
    }
    return object;
  }

  /**
   * Fails the test if {@code object} retains more than {@code bytes} when its method has returned.
   * This keeps it alive until then.
   *
   * @return {@code object}
   */
  public synchronized <T> T expectRetainsAtMost(T object, long bytes) {
    Objects.requireNonNull(object, "object");
    if (!isRepeating) {
      limits.add(() -> Leaks.assertRetainsAtMost(object, bytes));
    }
    return object;
  }

  /** Sets the timeout and the holders to ignore for this test, and for its annotations too. */
  public synchronized void use(LeakOptions options) {
    this.options = Objects.requireNonNull(options, "options");
  }

  synchronized LeakOptions options() {
    return options;
  }

  /** What {@link NoGrowth} repeats expects nothing new, or these lists would be what grows. */
  synchronized void setRepeating(boolean isRepeating) {
    this.isRepeating = isRepeating;
  }

  synchronized List<Reference<?>> doomed() {
    return new ArrayList<>(doomed);
  }

  /** Hands over one check of a size, and with it the object. */
  synchronized @Nullable Runnable takeLimit() {
    return limits.isEmpty() ? null : limits.remove(limits.size() - 1);
  }
}
