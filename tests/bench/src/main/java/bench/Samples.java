package bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/** Measurements of one thing. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
    Collections.sort(values);
  }

  /** Adds the milliseconds that {@code work} takes, and returns its result. */
  Object time(Callable<?> work) throws Exception {
    long start = System.nanoTime();
    Object result = work.call();
    add((System.nanoTime() - start) / 1e6);
    return result;
  }

  boolean isEmpty() {
    return values.isEmpty();
  }

  double median() {
    return values.get(values.size() / 2);
  }

  /** The ratio of the medians. */
  String over(Samples other) {
    return String.format(Locale.ROOT, "%.2fx", median() / other.median());
  }

  /** The median, with the least and the greatest. */
  @Override
  public String toString() {
    String format = median() < 20 ? "%.1f (%.1f-%.1f)" : "%.0f (%.0f-%.0f)";
    return String.format(Locale.ROOT, format, median(), values.get(0), Collections.max(values));
  }
}
