package io.heapstats.web.internal;

import io.heapstats.AllocationSite;
import io.heapstats.ClassDelta;
import io.heapstats.ClassInfo;
import io.heapstats.Growth;
import io.heapstats.LeakTrace;
import io.heapstats.Results;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.text.ClassNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A holder or a class that keeps growing, by a monitor's word or by a series of its kind. */
final class Rising {
  final String name;
  final boolean isHolder;
  final @Nullable String field;

  /** The class, or the one in the holder that says most. */
  final ClassInfo info;

  /** Those that have gained in a holder. */
  final List<ClassDelta> classes;

  final long bytesPerMinute;
  final long bytesGained;
  final Duration duration;
  final List<LeakTrace> traces;
  final List<String> holders;
  final List<AllocationSite> sites;

  Rising(Growing growing) {
    Growth growth = Results.of(growing);
    name = growth.name();
    isHolder = growing.holder != null;
    field = growth.field().orElse(null);
    info = growth.info();
    classes = isHolder ? growth.classes() : Collections.emptyList();
    bytesPerMinute = growth.bytesPerMinute();
    bytesGained = growth.bytesGained();
    duration = growth.duration();
    traces = growth.traces();
    holders = growth.holders();
    sites = growth.allocationSites();
  }

  Rising(ClassInfo info, Rise rise) {
    name = info.displayName();
    isHolder = false;
    field = null;
    this.info = info;
    classes = Collections.emptyList();
    bytesPerMinute = rise.perMinute;
    bytesGained = rise.gained;
    duration = Duration.ofMillis(rise.millis);
    traces = Collections.emptyList();
    holders = Collections.emptyList();
    sites = Collections.emptyList();
  }

  /** Of classes the application's own are first, as they say more than {@code byte[]} does. */
  static List<Rising> mostTellingFirst(List<Rising> rising) {
    List<Rising> sorted = new ArrayList<>(rising);
    sorted.sort(
        Comparator.comparing(
            it -> !it.isHolder && !ClassNames.isApplications(it.info.displayName())));
    return sorted;
  }
}
