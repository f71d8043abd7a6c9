package io.heapstats.internal.trace;

import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.text.ClassNames;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where on a path memory piles up. */
public final class Place {
  /** The position of the hop to the collection, or to the objects that are many. */
  final int hop;

  /** How many of those there are. */
  final long count;

  /** If those are threads or their local variables, how many threads they are; else 0. */
  final long threads;

  /** The field that it is known by, which is empty for a root. Null if the path must tell. */
  final @Nullable String field;

  /** The classes of what piles up, most bytes first. */
  final List<ClassCount> contents;

  public Place(
      int hop, long count, long threads, @Nullable String field, List<ClassCount> contents) {
    this.hop = hop;
    this.count = count;
    this.threads = threads;
    this.field = field;
    this.contents = contents;
  }

  /** How many instances it has of a class, by the name that a {@link Hop} has for that. */
  long instancesOf(String type) {
    return contents.stream()
        .filter(row -> nameOf(row).equals(type))
        .mapToLong(row -> row.instances)
        .sum();
  }

  static String nameOf(ClassCount row) {
    return ClassNames.stable(row.type.displayName());
  }
}
