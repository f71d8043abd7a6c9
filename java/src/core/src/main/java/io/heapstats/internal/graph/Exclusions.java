package io.heapstats.internal.graph;

import static java.util.Collections.emptyList;

import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.LeakPath;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The holders that the paths of a graph are not to go through. Each method returns a changed copy.
 */
public final class Exclusions {
  public static final Exclusions NONE =
      new Exclusions(emptyList(), emptyList(), emptyList(), false);

  /** A class's name and a field's in turn. */
  final List<String> fields;

  final List<Pattern> threads;
  final List<Reference<?>> objects;
  final boolean soft;

  private Exclusions(
      List<String> fields, List<Pattern> threads, List<Reference<?>> objects, boolean soft) {
    this.fields = fields;
    this.threads = threads;
    this.objects = objects;
    this.soft = soft;
  }

  public Exclusions withField(String className, String field) {
    return new Exclusions(with(with(fields, className), field), threads, objects, soft);
  }

  public Exclusions withThreads(Pattern name) {
    return new Exclusions(fields, with(threads, name), objects, soft);
  }

  /** It does not keep {@code holder} alive. */
  public Exclusions withObject(Object holder) {
    return new Exclusions(fields, threads, with(objects, new WeakReference<>(holder)), soft);
  }

  public Exclusions withSoftReferences() {
    return new Exclusions(fields, threads, objects, true);
  }

  /** Whether the path goes through an excluded field, thread or soft reference. */
  public boolean covers(LeakPath path) {
    String thread = path.root.thread;
    return (soft && path.isSoft())
        || (thread != null && threads.stream().anyMatch(it -> it.matcher(thread).matches()))
        || IntStream.range(0, fields.size() / 2)
            .anyMatch(i -> path.goesThrough(fields.get(2 * i), fields.get(2 * i + 1)));
  }

  public boolean isEmpty() {
    return !soft && fields.isEmpty() && threads.isEmpty() && objects.isEmpty();
  }

  private static <T> List<T> with(List<T> list, T more) {
    List<T> all = new ArrayList<>(list);
    all.add(more);
    return all;
  }

  @Override
  public String toString() {
    return Text.format(
        "fields %s, threads %s, %s%s",
        fields, threads, Text.count(objects.size(), "object"), soft ? " and soft references" : "");
  }
}
