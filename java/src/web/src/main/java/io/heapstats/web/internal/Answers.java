package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.array;
import static io.heapstats.web.internal.Json.object;

import io.heapstats.Capabilities;
import io.heapstats.ClassInfo;
import io.heapstats.ClassStats;
import io.heapstats.Feature;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.LoaderInfo;
import io.heapstats.LoaderStats;
import io.heapstats.SnapshotDiff;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.live.OnDemand;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The content of each route. They are made one at a time, so that many clients need no more of the
 * application's heap and processors than one does.
 */
final class Answers {
  private static final int TRACED_CLASSES = 3;

  final Source source;
  final ProfileAnswers profiles = new ProfileAnswers(this);
  final ExplorerAnswers explorer = new ExplorerAnswers(this);
  private final Series series;

  /** Clients that fetch one snapshot together share its JSON. */
  private WeakReference<byte[]> sharedJson = new WeakReference<>(new byte[0]);

  private Object sharedKey = "";

  Answers(Source source) {
    this.source = source;
    series = new Series(source, Measure.USUAL);
  }

  synchronized byte[] status() {
    List<Moment> moments = source.moments();
    List<KeptProfile> kept = source.profiles();
    return Json.bytes(
        object(
            "live",
            source.isLive(),
            "runId",
            source.runId(),
            "runs",
            array(source.runs(), RunSummary::view),
            "latest",
            moments.isEmpty() ? null : moments.get(moments.size() - 1).id,
            "latestProfile",
            kept.isEmpty() ? null : kept.get(kept.size() - 1).id,
            "maxHeapBytes",
            source.maxHeap(),
            "hasGraph",
            source.holdings().isPresent(),
            "graphTakenAt",
            source.holdings().map(it -> it.takenAt).orElse(null),
            "explorer",
            explorer.facts(),
            "hasReferences",
            source.withReferences().isPresent(),
            "tracedClasses",
            traced(false),
            "tracedLoaders",
            traced(true),
            "expectedPauseMillis",
            expectedPauses(),
            "limitations",
            source.limitations(),
            "verdict",
            new Verdict(source, series.trend()).view()));
  }

  private List<Long> traced(boolean isOfLoader) {
    Map<Long, Traced> all = source.paths();
    all.values().removeIf(it -> it.isOfLoader != isOfLoader);
    return new ArrayList<>(all.keySet());
  }

  private @Nullable Object expectedPauses() {
    try {
      OnDemand pauses = source.isLive() ? OnDemand.get() : null;
      return pauses == null
          ? null
          : object(
              "snapshot",
              pauses.expectedPause(false),
              "references",
              pauses.expectedPause(true),
              "profile",
              pauses.expectedProfilePause(),
              "graph",
              pauses.expectedGraphPause());
    } catch (Failure amongTheLimitations) {
      return null;
    }
  }

  byte[] capabilities() {
    if (!source.isLive()) {
      throw new Refusal(404, "A recording has no capabilities.");
    }
    Capabilities all = HeapStats.capabilities();
    Function<Feature, Object> view =
        it -> object("name", it, "on", all.has(it), "whyNot", all.whyNot(it).orElse(null));
    return Json.bytes(object("features", array(Arrays.asList(Feature.values()), view)));
  }

  synchronized byte[] history() {
    return Json.bytes(series.classes.view(series.trend().rising));
  }

  synchronized byte[] growth() {
    return Json.bytes(object("growing", array(series.trend().rising, CauseViews::rising)));
  }

  /** Those that are worth a search of the graph each. */
  synchronized List<ClassInfo> growingClasses() {
    return Rising.mostTellingFirst(series.trend().rising).stream()
        .map(it -> it.info)
        .distinct()
        .limit(TRACED_CLASSES)
        .collect(Collectors.toList());
  }

  /** Where only classes are known to grow, those are the fields that have lately gained them. */
  synchronized List<String> growingHolders() {
    return series.trend().rising.stream()
        .map(it -> it.isHolder() ? it.name : it.field)
        .filter(Objects::nonNull)
        .collect(Collectors.toList());
  }

  synchronized byte[] alerts() {
    return Json.bytes(
        object(
            "alerts", array(source.alerts(), CauseViews::alert),
            "incidents", array(source.incidents(), CauseViews::incident)));
  }

  /** A null {@code id} is the latest, here and below. */
  synchronized byte[] snapshot(@Nullable Long id) {
    Moment moment = find(id);
    return shared(moment.id, moment.snapshot);
  }

  synchronized byte[] json(HeapSnapshot snapshot) {
    // One cycle of the collector can serve several scopes.
    return shared(Arrays.asList(snapshot.takenAt(), snapshot.scope()), () -> snapshot);
  }

  private byte[] shared(Object key, Supplier<HeapSnapshot> snapshot) {
    byte[] json = sharedKey.equals(key) ? sharedJson.get() : null;
    if (json == null) {
      json = Json.bytes(SnapshotViews.snapshot(snapshot.get()));
      sharedJson = new WeakReference<>(json);
      sharedKey = key;
    }
    return json;
  }

  synchronized Response download(@Nullable Long id) {
    Moment moment = find(id);
    byte[] file = SnapshotFile.content(Messages.copy(moment.snapshot.get().toByteBuffer()));
    return new Response(200, "application/octet-stream", file)
        .savedAs("snapshot-" + moment.id + ".heapstats");
  }

  synchronized byte[] diff(long from, long to, int limit) {
    SnapshotDiff diff = find(to).snapshot.get().since(find(from).snapshot.get());
    return Json.bytes(SnapshotViews.diff(diff, limit));
  }

  synchronized byte[] references(long classId) {
    HeapSnapshot snapshot =
        source
            .withReferences()
            .orElseThrow(() -> missing("No snapshot has references"))
            .snapshot
            .get();
    return Json.bytes(SnapshotViews.references(snapshot, snapshot.references(), classId));
  }

  synchronized byte[] loaders(@Nullable Long id, String search, int limit) {
    return Json.bytes(SnapshotViews.loaders(find(id).snapshot.get(), search, limit));
  }

  synchronized byte[] unloaded() {
    return Json.bytes(object("classes", array(source.unloaded(), SnapshotViews::type)));
  }

  synchronized byte[] suspects() {
    return Json.bytes(
        CauseViews.holdings(source.holdings().orElseThrow(() -> missing("There is no graph"))));
  }

  /** {@code id} is a class's or a loader's. */
  synchronized byte[] paths(long id) {
    Traced paths =
        Optional.ofNullable(source.paths().get(id))
            .orElseThrow(() -> missing("There are no paths to that"));
    return Json.bytes(
        object("takenAt", paths.takenAt, "traces", array(paths.traces, CauseViews::trace)));
  }

  /** A loader of the latest snapshot. */
  synchronized LoaderInfo loaderOf(long id) {
    return find(null).snapshot.get().loaders().stream()
        .map(LoaderStats::info)
        .filter(info -> info.id() == id && id != 0)
        .findFirst()
        .orElseThrow(
            () ->
                new Refusal(
                    404, "The latest snapshot has no such loader. It may have been collected."));
  }

  /** A class of the latest snapshot. */
  synchronized ClassInfo classOf(long id) {
    Moment latest = find(null);
    // A large class is found without the room that a whole snapshot takes.
    return Stream.<Supplier<HeapSnapshot>>of(
            () -> Moment.kept(latest.largest.get()), latest.snapshot)
        .flatMap(snapshot -> snapshot.get().classes().stream())
        .map(ClassStats::info)
        .filter(info -> info.id() == id)
        .findFirst()
        .orElseThrow(() -> new Refusal(404, "The latest snapshot has no instance of that class."));
  }

  private Moment find(@Nullable Long id) {
    Optional<Moment> found =
        source.moments().stream()
            .filter(moment -> id == null || moment.id == id)
            .reduce((earlier, later) -> later);
    return id == null
        ? found.orElseThrow(() -> missing("There is no snapshot"))
        : Moment.kept(found.orElse(null));
  }

  Refusal missing(String what) {
    return new Refusal(
        404,
        what
            + (source.isLive()
                ? " yet."
                : source instanceof GraphSource ? " in this file." : " in this recording."));
  }
}
