package io.heapstats.web.internal;

import io.heapstats.AllocationSite;
import io.heapstats.ClassInfo;
import io.heapstats.Growth;
import io.heapstats.LeakTrace;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.text.ClassNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** A class that keeps growing, by a monitor's word or by a series of snapshots. */
final class Rising {
  final ClassInfo info;
  final long bytesPerMinute;
  final long bytesGained;
  final Duration duration;
  final List<LeakTrace> traces;
  final List<String> holders;
  final List<AllocationSite> sites;

  Rising(Growth growth) {
    info = growth.info();
    bytesPerMinute = growth.bytesPerMinute();
    bytesGained = growth.bytesGained();
    duration = growth.duration();
    traces = growth.traces();
    holders = growth.holders();
    sites = growth.allocationSites();
  }

  Rising(ClassInfo info, Rise rise) {
    this.info = info;
    bytesPerMinute = rise.perMinute;
    bytesGained = rise.gained;
    duration = Duration.ofMillis(rise.millis);
    traces = Collections.emptyList();
    holders = Collections.emptyList();
    sites = Collections.emptyList();
  }

  /** The application's own classes first, as they say more than {@code byte[]} does. */
  static List<Rising> mostTellingFirst(List<Rising> rising) {
    List<Rising> sorted = new ArrayList<>(rising);
    sorted.sort(Comparator.comparing(it -> !ClassNames.isApplications(it.info.displayName())));
    return sorted;
  }
}
