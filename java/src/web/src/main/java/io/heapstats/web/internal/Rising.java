package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.AllocationSite;
import io.heapstats.ClassDelta;
import io.heapstats.ClassInfo;
import io.heapstats.Growth;
import io.heapstats.LeakTrace;
import io.heapstats.Results;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.text.ClassNames;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A holder or a class that keeps growing, by a monitor's word or by a series of its kind. */
public final class Rising {
  public final String name;
  public final Rise rise;

  /** What it has at the end. It is 0 for a class of a running monitor's. */
  public final long bytes;

  /** Null unless it is a holder. */
  public final @Nullable Growing holder;

  /** Null unless it is a holder, or a class by a monitor's word. */
  private final @Nullable Growing found;

  /** The class, or the one in the holder that says most. */
  final ClassInfo info;

  /** Those that have gained in a holder. */
  final List<ClassDelta> classes;

  final List<AllocationSite> sites;

  /** A class has these three only once some look at the heap has shown who has its gain. */
  @Nullable String field;

  List<LeakTrace> traces;
  List<String> holders;

  /** The time of that look. Null for a holder, which is as of the latest profile. */
  @Nullable Instant heldAt;

  Rising(Growing growing) {
    Growth growth = Results.of(growing);
    holder = growing.holder == null ? null : growing;
    found = growing;
    name = growth.name();
    rise = growing.rise;
    field = growth.field().orElse(null);
    info = growth.info();
    classes = holder != null ? growth.classes() : Collections.emptyList();
    traces = growth.traces();
    bytes = holder != null ? traces.get(0).retainedBytes() : 0;
    holders = growth.holders();
    sites = growth.allocationSites();
  }

  Rising(String name, ClassInfo info, Rise rise, long bytes) {
    this.name = name;
    this.info = info;
    this.rise = rise;
    this.bytes = bytes;
    holder = null;
    found = null;
    classes = Collections.emptyList();
    traces = Collections.emptyList();
    holders = Collections.emptyList();
    sites = Collections.emptyList();
  }

  /** Its trace says where it piles up, and does not call that a leak. */
  Rising neutral() {
    return found == null ? this : new Rising(found.neutral());
  }

  boolean isHolder() {
    return holder != null;
  }

  /** Of an alert of growth. Where either has no holder, nothing says otherwise. */
  boolean mayBeSubjectOf(Alert alert) {
    return !isHolder() || !alert.holder().isPresent() || alert.holder().get().equals(field);
  }

  /** The name of the class that has gained most. */
  String mainClass() {
    return classes.isEmpty() ? name : classes.get(0).info().displayName();
  }

  void heldBy(LeakTrace trace, Instant time) {
    heldBy(trace.field().orElse(null), trace.toString(), time);
    traces = Collections.singletonList(trace);
  }

  void heldBy(@Nullable String field, String evidence, Instant time) {
    this.field = field;
    holders = Collections.singletonList(evidence);
    heldAt = time;
  }

  /** Its holder, as a field or as a root in words; null if that is not known. */
  public @Nullable String holderName() {
    return isHolder()
        ? name
        : field != null || traces.isEmpty() ? field : traces.get(0).root().toString();
  }

  /** Of classes the application's own are first, as they say more than {@code byte[]} does. */
  static List<Rising> mostTellingFirst(List<Rising> rising) {
    List<Rising> sorted = new ArrayList<>(rising);
    sorted.sort(
        Comparator.comparing(
            it -> !it.isHolder() && !ClassNames.isApplications(it.info.displayName())));
    return sorted;
  }
}
