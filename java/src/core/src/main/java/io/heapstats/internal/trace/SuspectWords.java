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

/** Gives a suspect of a graph its headline. */
final class SuspectWords {
  private SuspectWords() {}

  /** {@code holders} are the suspect and its further holders. */
  static Suspect of(List<Found> holders, long totalBytes, boolean isOfThisJvm, String caveat) {
    List<LeakPath> paths = Messages.map(holders, Found::pathThroughPile);
    TraceRow row = holders.get(0).row;
    PileWords words = new PileWords(paths.get(0));
    Optional<String> threads = isOfThisJvm ? words.threads() : Optional.empty();
    Set<String> names = new LinkedHashSet<>();
    names.add(
        threads
            .map(it -> Text.format("%,d %s", words.threadCount(row.entries()), it))
            .orElse(words.holder()));
    // A thread that ends leaves whatever else has it, such as the queue of a lock.
    if (!threads.isPresent()) {
      paths.stream().skip(1).forEach(path -> names.add(new PileWords(path).holder()));
      if (row.hasMoreHolders()) {
        names.add("others");
      }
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
            words.contents(row.entries()));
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
}
