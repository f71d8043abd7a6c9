package io.heapstats.internal.trace;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.jni.NativeThreads;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Asks this JVM what a crowd of threads is called and where it waits, which no heap graph knows. It
 * asks only a sample, as each stack costs time and Java heap.
 */
public final class Threads {
  private static final Pattern NUMBER =
      Pattern.compile("(?<![^\\W_])(?=[a-fA-F]*\\d)\\p{XDigit}+(?![^\\W_])|\\d+");

  /** The stack of a platform thread takes a short pause, and that of a waiting virtual one none. */
  private static final int PLATFORM_SAMPLE = 16;

  private static final int VIRTUAL_SAMPLE = 512;

  /** A kind of thread is named if it is one part in so many of the sample. */
  private static final int TELLING_PART = 5;

  private Threads() {}

  /**
   * The name with N in place of each number. It is the rule by which the native core groups
   * threads.
   */
  static String likeName(String name) {
    return NUMBER.matcher(name).replaceAll("N");
  }

  /** The live platform threads. */
  public static List<Thread> platform() {
    ThreadGroup top = Thread.currentThread().getThreadGroup();
    while (top.getParent() != null) {
      top = top.getParent();
    }
    Thread[] threads = new Thread[2 * top.activeCount() + 1];
    return Arrays.asList(threads).subList(0, top.enumerate(threads));
  }

  /** As {@code 800 threads "evictor-N" that wait in Client.evict}, for the most frequent name. */
  public static String largestCrowd() {
    Map.Entry<String, Long> most =
        byFrequency(platform().stream().map(it -> likeName(it.getName()))).get(0);
    return Text.format(
        "%s \"%s\"%s", Text.count(most.getValue(), "thread"), most.getKey(), waitOf(most.getKey()));
  }

  /**
   * As {@code that wait in Client.evict} after a space, if most platform threads of that name do.
   */
  static String waitOf(String likeName) {
    List<String> waits =
        platform().stream()
            .filter(it -> likeName(it.getName()).equals(likeName))
            .limit(PLATFORM_SAMPLE)
            .map(Threads::waitOf)
            .collect(Collectors.toList());
    return byFrequency(waits.stream()).stream()
        .filter(it -> 2 * it.getValue() > waits.size())
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse("");
  }

  /** As {@code "request-N" that wait in Shop.handle} after a space. Empty if the JDK hides them. */
  static String ofVirtual() {
    List<String> kinds = new ArrayList<>();
    for (Thread thread : virtualSample()) {
      kinds.add(
          (thread.getName().isEmpty() ? "" : " \"" + likeName(thread.getName()) + "\"")
              + waitOf(thread));
    }
    List<Map.Entry<String, Long>> telling = byFrequency(kinds.stream());
    telling.removeIf(it -> it.getValue() * TELLING_PART < kinds.size());
    if (telling.size() == 1
        && telling.get(0).getValue() * TELLING_PART > (TELLING_PART - 1L) * kinds.size()) {
      return telling.get(0).getKey();
    }
    return telling.isEmpty()
        ? ""
        : telling.stream()
            .map(it -> "about " + Text.percent(it.getValue(), kinds.size()) + it.getKey())
            .collect(Collectors.joining("; ", " (", ")"));
  }

  private static List<Thread> virtualSample() {
    List<Thread> sample = new ArrayList<>();
    Random random = new Random(0);
    int[] seen = {0};
    NativeThreads.forEachVirtual(
        thread -> {
          int place = seen[0]++ < VIRTUAL_SAMPLE ? -1 : random.nextInt(seen[0]);
          if (place < 0) {
            sample.add(thread);
          } else if (place < VIRTUAL_SAMPLE) {
            sample.set(place, thread);
          }
        });
    return sample;
  }

  /** The application's innermost method says most. Empty for a thread that has ended. */
  private static String waitOf(Thread thread) {
    String verb = thread.getState() == Thread.State.RUNNABLE ? " that run in " : " that wait in ";
    List<String> methods =
        Messages.map(
            Arrays.asList(thread.getStackTrace()),
            it -> it.getClassName() + "." + it.getMethodName());
    return methods.stream()
        .filter(ClassNames::isApplications)
        .findFirst()
        .map(method -> verb + ClassNames.stable(method))
        .orElse("");
  }

  private static List<Map.Entry<String, Long>> byFrequency(Stream<String> texts) {
    Map<String, Long> counts =
        texts.collect(Collectors.groupingBy(it -> it, TreeMap::new, Collectors.counting()));
    List<Map.Entry<String, Long>> entries = new ArrayList<>(counts.entrySet());
    entries.sort(Map.Entry.<String, Long>comparingByValue().reversed());
    return entries;
  }
}
