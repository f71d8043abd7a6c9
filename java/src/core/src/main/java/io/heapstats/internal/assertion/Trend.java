package io.heapstats.internal.assertion;

import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * For each class, in how many intervals in a row it has grown. It keeps numbers alone, so that it
 * hides no growth of the classes that a snapshot is made of.
 */
final class Trend {
  private static final int SHOWN_ROWS = 10;

  /** In order. */
  private final long[] ids;

  private final long[] bytes;
  private final long[] gained;
  private final int[] streaks;
  final long totalBytes;
  final long totalGained;

  /** The start. */
  Trend(SnapshotContent now) {
    List<ClassCount> classes = new ArrayList<>(now.classes());
    classes.sort(Comparator.comparingLong(row -> row.type.id));
    ids = classes.stream().mapToLong(row -> row.type.id).toArray();
    bytes = classes.stream().mapToLong(row -> row.bytes).toArray();
    gained = new long[ids.length];
    streaks = new int[ids.length];
    totalBytes = now.totalBytes();
    totalGained = 0;
  }

  /** After an interval of {@code runs}. Less than half a byte for each is no growth. */
  Trend(Trend earlier, SnapshotContent now, long runs) {
    Trend start = new Trend(now);
    ids = start.ids;
    bytes = start.bytes;
    gained = start.gained;
    streaks = start.streaks;
    totalBytes = start.totalBytes;
    totalGained = totalBytes - earlier.totalBytes;
    for (int i = 0; i < ids.length; i++) {
      int before = Arrays.binarySearch(earlier.ids, ids[i]);
      gained[i] = bytes[i] - (before < 0 ? 0 : earlier.bytes[before]);
      streaks[i] = gained[i] <= runs / 2 ? 0 : 1 + (before < 0 ? 0 : earlier.streaks[before]);
    }
  }

  /** Of the class with that id. */
  long bytesOf(long id) {
    int position = Arrays.binarySearch(ids, id);
    return position < 0 ? 0 : bytes[position];
  }

  int longestStreak() {
    return Arrays.stream(streaks).max().orElse(0);
  }

  /** The ids of the classes that have grown in at least so many intervals. */
  long[] growing(int streak) {
    return IntStream.range(0, ids.length)
        .filter(i -> streaks[i] >= streak)
        .mapToLong(i -> ids[i])
        .toArray();
  }

  /** What those classes have gained in the last interval. {@code names} has them all. */
  String table(int streak, SnapshotContent names) {
    TextTable table = new TextTable(1, "bytes gained", "class");
    names.classes().stream()
        .filter(row -> position(row) >= 0 && streaks[position(row)] >= streak)
        .sorted(Comparator.comparingLong(row -> -gained[position(row)]))
        .limit(SHOWN_ROWS)
        .forEach(
            row -> table.row(Text.format("%,d", gained[position(row)]), row.type.displayName()));
    return table.toString();
  }

  private int position(ClassCount row) {
    return Arrays.binarySearch(ids, row.type.id);
  }
}
