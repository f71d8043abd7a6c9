package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.array;
import static io.heapstats.web.internal.Json.object;

import io.heapstats.ClassDelta;
import io.heapstats.HeapProfile;
import io.heapstats.Holding;
import io.heapstats.Results;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.profile.Attribution;
import io.heapstats.internal.profile.Flame;
import io.heapstats.internal.profile.Pile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Profiles and their parts, as JSON trees. Each has a bounded size, whatever the heap's. */
final class ProfileViews {
  private static final int BARS = 600;
  private static final int HOLDINGS = 40;
  private static final int CLASSES = 5;
  private static final int CHARTED = 8;

  private ProfileViews() {}

  /** With an {@code earlier} one, its holdings are those that have changed most since then. */
  static Object profile(@Nullable KeptProfile earlier, KeptProfile kept) {
    Attribution paths =
        KeptProfile.compare(
            earlier == null ? Collections.singletonList(kept) : Arrays.asList(earlier, kept));
    HeapProfile profile = Results.of(kept.content());
    int since = earlier == null ? Pile.EVER : 0;
    List<Pile> piles = new ArrayList<>(earlier == null ? paths.largest() : paths.changedSince(0));
    piles.sort(Comparator.comparingLong(it -> -Math.abs(it.gain(since))));
    List<Pile> shown = Json.first(HOLDINGS, piles);
    List<String> warnings = earlier == null ? new ArrayList<>() : differences(earlier, kept);
    profile.blindSpots().ifPresent(warnings::add);

    return object(
        "id", kept.id,
        "since", earlier == null ? null : earlier.id,
        "takenAt", profile.takenAt(),
        "jvm", SnapshotViews.jvm(profile.jvm()),
        "engine", profile.engine(),
        "pauseMillis", profile.pause(),
        "totalInstances", profile.totalInstances(),
        "totalBytes", profile.totalBytes(),
        "unplacedBytes", profile.unplacedBytes(),
        "warnings", warnings,
        "omitted", piles.size() - shown.size(),
        "holdings", array(shown, pile -> holding(Results.of(pile, since))),
        "flame", bar(Flame.of(paths, BARS)));
  }

  private static List<String> differences(KeptProfile earlier, KeptProfile later) {
    List<String> warnings = later.content().warningsSince(earlier.content());
    if (!earlier.isAsFineAs(later)) {
      warnings.add(
          "One of the two is the monitor's, which has fewer paths, so some small holders only seem"
              + " to have changed.");
    }
    return warnings;
  }

  static Object holding(Holding holding) {
    List<ClassDelta> classes = new ArrayList<>(holding.classes());
    classes.sort(Comparator.comparingLong(row -> -Math.abs(row.bytes())));
    return object(
        "name", holding.name(),
        "field", holding.field().orElse(null),
        "bytes", holding.bytes(),
        "instances", holding.instances(),
        "classes", array(Json.first(CLASSES, classes), SnapshotViews::change),
        "trace", CauseViews.trace(holding.trace()),
        "allocationSites", array(holding.allocationSites(), CauseViews::site));
  }

  private static Object bar(Flame bar) {
    return object(
        "name", bar.name,
        "isField", bar.isField,
        "bytes", bar.bytes(),
        "bytesGained", bar.gain(),
        "children", array(bar.children(), ProfileViews::bar));
  }

  /** For the chart: the holders that are {@code growing}, and then the largest. */
  static Object series(List<KeptProfile> profiles, List<String> growing) {
    List<Pile> piles = new ArrayList<>();
    if (!profiles.isEmpty()) {
      piles.addAll(KeptProfile.compare(profiles).largest());
    }
    piles.sort(Comparator.comparing(pile -> !growing.contains(pile.name)));
    List<Pile> charted = Json.first(CHARTED, piles);
    return object(
        "holders",
        array(
            charted,
            pile ->
                object(
                    "name", pile.name,
                    "field", pile.field().orElse(null),
                    "isGrowing", growing.contains(pile.name))),
        "profiles",
        Messages.list(
            profiles.size(),
            i ->
                object(
                    "id", profiles.get(i).id,
                    "totalBytes", profiles.get(i).totalBytes,
                    "bytes", array(charted, pile -> pile.bytes(i)))));
  }
}
