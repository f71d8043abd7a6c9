package io.heapstats.internal.profile;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import io.heapstats.internal.trace.LeakPath;
import io.heapstats.internal.trace.Suspect;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The holders to look at when a heap is in trouble. What has grown goes before what is large. */
public final class Suspicion {
  private static final int MOST_SUSPECTS = 5;

  /** A holder is large if it has one part in so many of the heap. */
  private static final int LARGE_PART = 20;

  /** A gain counts if it is one part in so many of the heap, and of the largest gain. */
  private static final int TELLING_PART_OF_HEAP = 200;

  private static final int TELLING_PART_OF_GAIN = 8;
  private static final int FAR_AHEAD = 3;
  private static final long LEAST_GAIN = 256 << 10;

  /** Most gained first. */
  public final List<Suspect> gaining = new ArrayList<>();

  /** Largest first, without those that are gaining. */
  public final List<Suspect> largest = new ArrayList<>();

  private long millis;

  /**
   * @param ofGraph the suspects of a graph, which know what each holder retains
   * @param isExhausted whether the heap or its classes have run out of room, which is evidence of a
   *     leak
   */
  public Suspicion(
      @Nullable ProfileContent earlier,
      @Nullable ProfileContent profile,
      @Nullable List<Suspect> ofGraph,
      boolean isExhausted) {
    if (earlier != null && profile != null) {
      millis = profile.takenAtMillis() - earlier.takenAtMillis();
      addGains(Attribution.of(Arrays.asList(earlier, profile)), profile.totalBytes());
    }
    if (ofGraph != null) {
      largest.addAll(ofGraph);
    } else if (profile != null) {
      Attribution.of(Collections.singletonList(profile)).largest().stream()
          .filter(pile -> pile.bytes(0) >= profile.totalBytes() / LARGE_PART)
          .filter(pile -> !pile.isOwn(Pile.EVER))
          .limit(MOST_SUSPECTS)
          .forEach(pile -> largest.add(pile.suspect(Pile.EVER)));
    }
    largest.removeIf(
        it -> gaining.stream().anyMatch(grown -> holderOf(grown).equals(holderOf(it))));
    if (!isExhausted) {
      gaining.replaceAll(Suspect::neutral);
    } else if (gaining.isEmpty() && isFarAhead(largest)) {
      largest.set(0, largest.get(0).asLeak());
    }
  }

  /** With no growth to go by, a holder is to blame only if it dwarfs all the others together. */
  private static boolean isFarAhead(List<Suspect> largest) {
    long others = largest.stream().skip(1).mapToLong(it -> it.trace.retainedBytes).sum();
    return !largest.isEmpty() && largest.get(0).trace.retainedBytes > FAR_AHEAD * others;
  }

  private void addGains(Attribution both, long totalBytes) {
    ToLongFunction<Pile> gain = pile -> pile.strongGain(0);
    long least = Math.max(LEAST_GAIN, totalBytes / TELLING_PART_OF_HEAP);
    List<Pile> piles =
        both.all().stream()
            .filter(pile -> gain.applyAsLong(pile) >= least && !pile.isOwn(0))
            .sorted(Comparator.comparingLong(gain).reversed())
            .limit(MOST_SUSPECTS)
            .collect(Collectors.toList());
    for (Pile pile : piles) {
      if (gain.applyAsLong(pile) >= gain.applyAsLong(piles.get(0)) / TELLING_PART_OF_GAIN) {
        gaining.add(pile.suspect(0));
      }
    }
  }

  private static String holderOf(Suspect suspect) {
    LeakPath path = suspect.trace.path;
    return path.field().orElse(path.root.kind + " " + path.root.method);
  }

  /** Beside what has grown, a holder that is merely large gets one line and no blame. */
  public List<String> paragraphs() {
    if (gaining.isEmpty()) {
      return Messages.map(largest, Suspect::toString);
    }
    List<String> paragraphs = new ArrayList<>();
    gaining.forEach(it -> paragraphs.add(Text.format("In %s, %s", Text.time(millis), it)));
    if (!largest.isEmpty()) {
      TextTable table = new TextTable(1, "bytes", "large, but with little or no gain");
      for (Suspect suspect : largest) {
        LeakPath path = suspect.trace.path;
        table.row(
            Text.format("%,d", suspect.trace.retainedBytes),
            path.field().orElse(path.root.toString()));
      }
      paragraphs.add(table.toString());
    }
    return paragraphs;
  }
}
