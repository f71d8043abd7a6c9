package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.ClassInfo;
import io.heapstats.HeapGraph;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.LeakTrace;
import io.heapstats.LoaderInfo;
import io.heapstats.Results;
import io.heapstats.Scope;
import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.history.History;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.live.Exploration;
import io.heapstats.internal.live.KeptGraph;
import io.heapstats.internal.live.OnDemand;
import io.heapstats.internal.monitor.Monitor;
import io.heapstats.internal.monitor.RunningMonitors;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.snapshot.SnapshotContent;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** This JVM: what the running monitor has found, and what was asked for here. */
public final class LiveSource extends Source {
  private static final int KEPT_UNLOADS = 500;
  private static final int KEPT_PATHS = 20;
  private static final int TRACED_CLASSES = 16;

  private final Deque<ClassInfo> unloaded = new ArrayDeque<>();
  private final Map<Long, Traced> paths = new LinkedHashMap<>();
  private final List<String> failures = new ArrayList<>();
  private final KeptGraph kept = new KeptGraph();
  private final LatestExhaustion exhaustion = new LatestExhaustion();

  /** Null if the library cannot run. */
  private @Nullable History history;

  /** 0 if the library cannot run. */
  private long unloadQueue;

  private long lastKept;
  private History.@Nullable Entry withReferences;
  private volatile @Nullable Holdings holdings;

  /** It runs the engines' self-checks now, so that no GET has to. */
  public LiveSource() {
    try {
      HeapStats.capabilities();
      OnDemand.get();
      history = new History();
      unloadQueue = Native.openQueue(this, false);
      Native.limitQueue(unloadQueue, KEPT_UNLOADS);
    } catch (Failure e) {
      failures.add(String.valueOf(e.getMessage()));
    }
  }

  private static Optional<Monitor> monitor() {
    return RunningMonitors.current();
  }

  @Override
  synchronized List<Moment> moments() {
    Map<Long, Moment> all = new TreeMap<>();
    Consumer<History.Entry> add = it -> all.put(it.takenAtMillis, Moment.of(it));
    monitor().ifPresent(it -> it.history().entries().forEach(add));
    if (history != null) {
      // The application may have taken one for itself.
      long latest = Native.latestMillis();
      Digest offered = latest > lastKept && !all.containsKey(latest) ? history.offerLatest() : null;
      if (offered != null) {
        keep(offered, offered.hasReferences());
      }
      history.entries().forEach(add);
    }
    return new ArrayList<>(all.values());
  }

  private synchronized void keep(Digest offered, boolean hasReferences) {
    long id = offered.head.takenAtMillis();
    if (id > lastKept || (id == lastKept && hasReferences && !isKeptWithReferences(id))) {
      lastKept = id;
      History.Entry entry = Objects.requireNonNull(history).keep(id, offered);
      if (hasReferences) {
        withReferences = entry;
        history.spare(entry);
      }
    }
  }

  private boolean isKeptWithReferences(long id) {
    return withReferences != null && withReferences.takenAtMillis == id;
  }

  @Override
  synchronized Optional<Moment> withReferences() {
    return Optional.ofNullable(withReferences).map(Moment::of);
  }

  @Override
  List<KeptProfile> profiles() {
    Map<Long, KeptProfile> all = new TreeMap<>();
    Consumer<KeptProfile> add = it -> all.put(it.id, it);
    monitor().ifPresent(it -> it.profiles().entries().stream().map(KeptProfile::of).forEach(add));
    if (failures.isEmpty()) {
      OnDemand.get().askedProfiles().stream().map(KeptProfile::of).forEach(add);
    }
    return new ArrayList<>(all.values());
  }

  @Override
  Optional<List<Growing>> growing() {
    return monitor().map(Monitor::growing);
  }

  @Override
  boolean hasGrowingLoaders() {
    return monitor().map(it -> !it.growingLoaders().isEmpty()).orElse(false);
  }

  @Override
  @Nullable String runId() {
    return failures.isEmpty() ? Core.start().runId() : null;
  }

  @Override
  Optional<String> blindness() {
    return monitor().flatMap(Monitor::blindness);
  }

  @Override
  long maxHeap() {
    return Runtime.getRuntime().maxMemory();
  }

  @Override
  List<Alert> alerts() {
    return monitor()
        .map(it -> Messages.<RaisedAlert, Alert>map(it.alerts(), Results::of))
        .orElse(Collections.emptyList());
  }

  @Override
  List<IncidentFacts> incidents() {
    return failures.isEmpty() ? exhaustion.get() : Collections.emptyList();
  }

  @Override
  synchronized List<ClassInfo> unloaded() {
    if (unloadQueue != 0) {
      Rows.of(Native.drain(unloadQueue))
          .classes
          .forEach(type -> unloaded.addFirst(Results.of(type)));
    }
    while (unloaded.size() > KEPT_UNLOADS) {
      unloaded.removeLast();
    }
    return new ArrayList<>(unloaded);
  }

  @Override
  Optional<Holdings> holdings() {
    return Optional.ofNullable(holdings);
  }

  @Override
  synchronized Map<Long, Traced> paths() {
    return new HashMap<>(paths);
  }

  @Override
  List<String> limitations() {
    List<String> all = new ArrayList<>(failures);
    all.addAll(
        monitor()
            .map(Monitor::limitations)
            .orElse(
                Collections.singletonList(
                    "No monitor is running, so there are only the snapshots and profiles that"
                        + " somebody takes.")));
    return all;
  }

  @Override
  boolean isLive() {
    return true;
  }

  @Override
  HeapSnapshot takeSnapshot(Scope scope, boolean references) {
    SnapshotContent snapshot = OnDemand.get().snapshot(ScopeKind.valueOf(scope.name()), references);
    synchronized (this) {
      keep(Objects.requireNonNull(history).offer(snapshot), references);
    }
    return Results.of(snapshot);
  }

  @Override
  long takeProfile() {
    return OnDemand.get().profile().takenAtMillis;
  }

  @Override
  Optional<Exploration> exploration() {
    return kept.peek();
  }

  @Override
  <T> Optional<T> explore(Function<Exploration, T> question) {
    return kept.use(question);
  }

  @Override
  void takeGraph() {
    kept.renew();
    kept.use(it -> holdings = new Holdings(Results.of(it.explorer.graph)));
  }

  @Override
  void findSuspects(List<ClassInfo> classes) {
    OnDemand.get()
        .ask(
            this,
            graph -> {
              classes.forEach(type -> trace(Results.of(graph), type));
              holdings = new Holdings(Results.of(graph));
            });
  }

  @Override
  void findPaths(ClassInfo type) {
    OnDemand.get().ask(Arrays.asList(this, type.id()), graph -> trace(Results.of(graph), type));
  }

  @Override
  void findPaths(LoaderInfo loader) {
    OnDemand.get()
        .ask(
            Arrays.asList(this, loader.id()),
            graph -> keepPaths(loader.id(), Results.of(graph).pathsTo(loader), true));
  }

  private void trace(HeapGraph graph, ClassInfo type) {
    keepPaths(type.id(), graph.pathsTo(type), false);
  }

  private synchronized void keepPaths(long id, List<LeakTrace> found, boolean isOfLoader) {
    paths.remove(id);
    paths.put(
        id, new Traced(Instant.now(), new ArrayList<>(Json.first(KEPT_PATHS, found)), isOfLoader));
    if (paths.size() > TRACED_CLASSES) {
      paths.remove(paths.keySet().iterator().next());
    }
  }

  @Override
  public synchronized void close() {
    kept.close();
    if (unloadQueue != 0) {
      Native.closeQueue(unloadQueue);
    }
    unloadQueue = 0;
  }
}
