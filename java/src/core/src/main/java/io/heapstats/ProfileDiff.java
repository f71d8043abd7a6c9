package io.heapstats;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.profile.Attribution;
import io.heapstats.internal.profile.Pile;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * What changed between two profiles. All its numbers are signed.
 *
 * <p>A change is put down to the field that has caused it. If there are more sessions, that is the
 * field with the sessions. If each session has a longer history, it is the field with the history.
 * The earlier profile is itself on the heap when the later is taken, and is in no holding here.
 */
public final class ProfileDiff {
  private final HeapProfile earlier;
  private final HeapProfile later;
  private final List<Pile> piles;

  ProfileDiff(HeapProfile earlier, HeapProfile later) {
    this.earlier = Objects.requireNonNull(earlier, "earlier");
    this.later = later;
    piles = Attribution.of(Arrays.asList(earlier.content, later.content)).changedSince(0);
  }

  /** Each holding that changed, from the most bytes gained to the most lost. */
  public List<Holding> holdings() {
    return Messages.map(piles, pile -> new Holding(pile, 0));
  }

  /** The change in {@link HeapProfile#bytesUnder}. */
  public long bytesUnder(String className, String field) {
    return later.bytesUnder(className, field) - earlier.bytesUnder(className, field);
  }

  /** The change in the bytes of all objects. */
  public long totalBytes() {
    return later.totalBytes() - earlier.totalBytes();
  }

  /** The change in their count. */
  public long totalInstances() {
    return later.totalInstances() - earlier.totalInstances();
  }

  /** The time from the earlier profile to the later. */
  public Duration duration() {
    return Duration.between(earlier.takenAt(), later.takenAt());
  }

  /**
   * Why the two profiles are not alike, if they differ in their engines, their object layouts or
   * much of what is {@link HeapProfile#unplacedBytes() unplaced}.
   */
  public List<String> warnings() {
    return Collections.unmodifiableList(later.content.warningsSince(earlier.content));
  }

  /** A table of the largest changes, after any warnings. */
  @Override
  public String toString() {
    TextTable table = new TextTable(2, "bytes", "instances", "holder", "mostly");
    holdings().stream()
        .sorted(Comparator.comparingLong(it -> -Math.abs(it.bytes())))
        .limit(HeapSnapshot.SHOWN_ROWS)
        .sorted(Comparator.comparingLong(it -> -it.bytes()))
        .forEachOrdered(
            it ->
                table.row(
                    Text.format("%+,d", it.bytes()),
                    Text.format("%+,d", it.instances()),
                    it.name(),
                    it.mainClass()));
    StringJoiner text = new StringJoiner("\n");
    text.add(
        Text.format(
            "%+,d instances, %+,d bytes, %s changed",
            totalInstances(), totalBytes(), Text.count(piles.size(), "holding")));
    warnings().forEach(warning -> text.add(Text.printable(warning)));
    return text.add(table.toString()) + Text.more(piles.size() - HeapSnapshot.SHOWN_ROWS);
  }
}
