package io.heapstats.internal.growth;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.profile.Pile;
import io.heapstats.internal.profile.Site;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.trace.OwnObjects;
import io.heapstats.internal.trace.Trace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that keeps growing: a holder, or where no profile has named one, a class. */
public final class Growing {
  private static final int KEPT_CLASSES = 8;

  /** The field, or the root in words. Null if it is about a class. */
  public final @Nullable String holder;

  /** The application's class that has gained most, or else the JDK's. */
  public final HeapClass type;

  public final Rise rise;

  /** What each has gained, most first. */
  public final List<ClassCount> classes;

  /** At most one. */
  public final List<Trace> traces;

  /** The traces in words, or else what else is known of the holders. */
  public final List<String> texts;

  public final List<Site> sites;

  private Growing(
      @Nullable String holder,
      Rise rise,
      List<ClassCount> classes,
      List<Trace> traces,
      List<String> texts,
      List<Site> sites) {
    this.holder = holder;
    this.rise = rise;
    this.classes = Messages.list(Math.min(KEPT_CLASSES, classes.size()), classes::get);
    this.traces = traces;
    this.texts = texts;
    this.sites = sites;
    type = Collections.min(classes, Comparator.comparing(row -> !row.type.isApplications())).type;
  }

  /** It keeps nothing of the pile's tree. Null if none of its classes is known to have gained. */
  static @Nullable Growing ofHolder(Pile pile, Rise rise, int since) {
    List<ClassCount> classes = new ArrayList<>(pile.classes(since));
    classes.removeIf(row -> row.bytes <= 0);
    Trace trace = pile.trace(since);
    return classes.isEmpty() || OwnObjects.areBehind(trace.path)
        ? null
        : new Growing(
            pile.name,
            rise,
            classes,
            singletonList(trace),
            singletonList(trace.toString()),
            pile.sites());
  }

  /** {@code chain} is a {@link ClassChain}, which stands in where there is no {@code trace}. */
  public static Growing ofClass(
      HeapClass type, Rise rise, @Nullable Trace trace, @Nullable String chain, List<Site> sites) {
    String text = trace != null ? trace.toString() : chain;
    return new Growing(
        null,
        rise,
        singletonList(new ClassCount(type, 0, rise.gained)),
        trace == null ? emptyList() : singletonList(trace),
        text == null ? emptyList() : singletonList(text),
        sites);
  }

  /** A copy whose traces do not speak of a leak. */
  public Growing neutral() {
    List<Trace> plain = Messages.map(traces, Trace::neutral);
    return new Growing(
        holder,
        rise,
        classes,
        plain,
        plain.isEmpty() ? texts : Messages.map(plain, Trace::toString),
        sites);
  }

  /** The rate of one of its {@link #classes}. */
  public long perMinute(ClassCount gained) {
    return (long) ((double) rise.perMinute * gained.bytes / Math.max(gained.bytes, rise.gained));
  }
}
