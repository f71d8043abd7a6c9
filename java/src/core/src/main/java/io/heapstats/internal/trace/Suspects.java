package io.heapstats.internal.trace;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.TraceRow;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Words the suspects of a graph, one by one and as a whole. */
public final class Suspects {
  /** A suspect stands out if it has one part in so many of the live heap, and so many bytes. */
  private static final int OUTSTANDING_PART = 8;

  private static final long OUTSTANDING_BYTES = 5 << 20;

  private Suspects() {}

  /** {@code holders} are the suspect and its further holders. */
  static Suspect of(List<Found> holders, long totalBytes, boolean isOfThisJvm, String caveat) {
    List<LeakPath> paths = Messages.map(holders, Found::pathThroughPile);
    TraceRow row = holders.get(0).row;
    PileWords words = new PileWords(paths.get(0));
    Optional<String> threads = isOfThisJvm ? words.threads() : Optional.empty();
    Set<String> names = new LinkedHashSet<>();
    names.add(
        threads
            .map(it -> Text.format("%,d %s", Math.max(row.count(), row.entries()), it))
            .orElse(words.holder()));
    paths.stream().skip(1).forEach(path -> names.add(new PileWords(path).holder()));
    if (row.hasMoreHolders()) {
      names.add("others");
    }
    String headline =
        Text.format(
            "%s %s %s%s, %s of the live heap%s:",
            enumeration(
                new ArrayList<>(names),
                !paths.get(0).field().isPresent()
                    || !words.holder().equals(paths.get(0).field().get())),
            names.size() > 1
                ? "together hold"
                : threads.isPresent() || words.isPlural() ? "hold" : "holds",
            Text.bytes(row.retainedBytes()),
            paths.get(0).isSoft() ? " softly" : "",
            Text.percent(row.retainedBytes(), totalBytes),
            threads.isPresent() ? "" : words.contents(row.entries()));
    List<Trace> others = new ArrayList<>();
    for (int i = 1; i < holders.size(); i++) {
      others.add(
          trace(headline, holders.get(i).row, paths.get(i), Collections.emptyList(), caveat));
    }
    return new Suspect(
        trace(headline, row, paths.get(0), others, caveat).neutral(), holders.get(0).contents);
  }

  private static Trace trace(
      String headline, TraceRow row, LeakPath path, List<Trace> others, String caveat) {
    return new Trace(headline, path, row.count(), row.bytes(), row.retainedBytes(), others, caveat);
  }

  /** The name of a field keeps its first letter, and a word begins the sentence. */
  private static String enumeration(List<String> names, boolean beginsWithWord) {
    String last = names.remove(names.size() - 1);
    String all = names.isEmpty() ? last : String.join(", ", names) + " and " + last;
    return beginsWithWord ? Character.toUpperCase(all.charAt(0)) + all.substring(1) : all;
  }

  /** What one look at the heap can say. {@code suspects} are largest first. */
  public static String verdict(List<Suspect> suspects, long totalBytes) {
    long largest = suspects.isEmpty() ? 0 : suspects.get(0).trace.retainedBytes;
    if (largest >= Math.max(OUTSTANDING_BYTES, totalBytes / OUTSTANDING_PART)) {
      return Text.format(
          "This is where the live heap of %s is held. One look cannot tell whether it is meant to"
              + " be there, as in a cache. A monitor can, as it sees what keeps growing.",
          Text.bytes(totalBytes));
    }
    return Text.format(
        "Nothing stands out in the live heap of %s: %s.",
        Text.bytes(totalBytes),
        suspects.isEmpty()
            ? "memory piles up nowhere"
            : "the largest holder has " + Text.bytes(largest));
  }

  /** What they leave out. */
  public static String remainder(List<Suspect> suspects, long totalBytes) {
    long held = suspects.stream().mapToLong(it -> it.trace.retainedBytes).sum();
    return Text.format(
        "These holders account for %s of the live heap. The other %s is spread over smaller"
            + " holders, is shared among several, or is what HeapStats keeps for itself.",
        Text.percent(held, totalBytes), Text.bytes(totalBytes - held));
  }
}
