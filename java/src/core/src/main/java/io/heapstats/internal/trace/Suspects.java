package io.heapstats.internal.trace;

import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** The suspects of one look at the heap, and what that look says as a whole. */
public final class Suspects {
  /** A suspect stands out if it has one part in so many of the live heap, and so many bytes. */
  private static final int OUTSTANDING_PART = 8;

  private static final long OUTSTANDING_BYTES = 5 << 20;

  private static final long MANY_CLASSES_BYTES = 32 << 20;

  /** Largest first. */
  public final List<Suspect> list;

  private final long totalBytes;

  /** What the loaded classes and the JVM keep, unless that is a suspect. */
  private long ofTheJvm;

  /** {@code found} are largest first, and {@code totalBytes} are those of the live heap. */
  public Suspects(List<Suspect> found, long totalBytes) {
    this.totalBytes = totalBytes;
    List<Suspect> kept = new ArrayList<>();
    for (Suspect suspect : found) {
      long bytes = suspect.trace.retainedBytes;
      // Every JVM has that, and no change of code makes it less, unless classes are made without
      // end.
      if (Objects.requireNonNull(suspect.trace.path.pile).isTheJvms()
          && bytes < Math.max(MANY_CLASSES_BYTES, totalBytes / 2)) {
        ofTheJvm += bytes;
      } else {
        kept.add(suspect);
      }
    }
    list = Collections.unmodifiableList(kept);
  }

  /** What one look at the heap can say. */
  public String verdict() {
    long largest = list.isEmpty() ? 0 : list.get(0).trace.retainedBytes;
    if (standsOut(largest)) {
      return Text.format(
          "This is where the live heap of %s is held now. Size alone does not tell whether it is"
              + " meant to be there, as in a cache.",
          Text.bytes(totalBytes));
    }
    return Text.format(
        "Nothing stands out in the live heap of %s: %s.",
        Text.bytes(totalBytes),
        largest == 0
            ? "memory piles up nowhere"
            : "no field or thread holds more than " + Text.bytes(largest));
  }

  private boolean standsOut(long bytes) {
    return bytes >= Math.max(OUTSTANDING_BYTES, totalBytes / OUTSTANDING_PART);
  }

  /** Every JVM has a few small tables of the JDK's among its suspects. Those get just one line. */
  public String textOf(Suspect suspect) {
    Trace trace = suspect.trace;
    boolean isRoutine =
        !standsOut(trace.retainedBytes)
            && !trace.cause().isPresent()
            && trace.path.field().filter(it -> !ClassNames.isApplications(it)).isPresent();
    return isRoutine ? trace.asSentence() : suspect.toString();
  }

  /** What they leave out. */
  public String remainder() {
    long held = list.stream().mapToLong(it -> it.trace.retainedBytes).sum();
    return Text.format(
        "These holders have %s of the live heap.%s The other %s is spread over smaller holders, is"
            + " shared among several, or is HeapStats' own.",
        Text.percent(held, totalBytes),
        ofTheJvm == 0
            ? ""
            : " The JVM, its loaded classes and their small static fields have "
                + Text.bytes(ofTheJvm)
                + ".",
        Text.bytes(totalBytes - held - ofTheJvm));
  }

  /** The verdict, each suspect, and the remainder. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner("\n\n").add(verdict());
    list.forEach(suspect -> text.add(textOf(suspect)));
    return text.add(remainder()).toString();
  }
}
