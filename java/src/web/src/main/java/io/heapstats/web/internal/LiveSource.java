package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.ClassInfo;
import io.heapstats.Growth;
import io.heapstats.HeapGraph;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.Incident;
import io.heapstats.LeakTrace;
import io.heapstats.Scope;
import io.heapstats.internal.Decoding;
import io.heapstats.internal.Native;
import io.heapstats.internal.live.OnDemand;
import io.heapstats.internal.live.Running;
import io.heapstats.internal.monitor.Digest;
import io.heapstats.internal.monitor.History;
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
import org.jspecify.annotations.Nullable;

/** This JVM: what the running monitor has found, and what was asked for here. */
public final class LiveSource extends Source {
  private static final int KEPT_UNLOADS = 500;
  private static final int KEPT_PATHS = 20;
  private static final int TRACED_CLASSES = 16;

  private final Deque<ClassInfo> unloaded = new ArrayDeque<>();
  private final Map<Long, List<LeakTrace>> paths = new LinkedHashMap<>();
  private final List<String> failures = new ArrayList<>();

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
    } catch (HeapStatsException e) {
      failures.add(String.valueOf(e.getMessage()));
    }
  }

  private static Optional<HeapMonitor> monitor() {
    return Running.current().map(it -> it.monitor);
  }

  @Override
  synchronized List<Moment> moments() {
    Map<Long, Moment> all = new TreeMap<>();
    Consumer<History.Entry> add = it -> all.put(it.takenAtMillis, Moment.of(it));
    Running.current().ifPresent(it -> it.history.entries().forEach(add));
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
    long id = Moment.idOf(offered.head);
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
  Optional<List<Growth>> growing() {
    return monitor().map(HeapMonitor::growing);
  }

  @Override
  boolean isLeaking() {
    return Running.current().map(it -> it.isLeaking.getAsBoolean()).orElse(false);
  }

  @Override
  Optional<String> blindness() {
    return Running.current().map(it -> it.sight.blindness());
  }

  @Override
  long ownBytes() {
    return 0;
  }

  @Override
  long maxHeap() {
    return Runtime.getRuntime().maxMemory();
  }

  @Override
  List<Alert> alerts() {
    return monitor().map(HeapMonitor::alerts).orElse(Collections.emptyList());
  }

  @Override
  List<Incident> incidents() {
    return Collections.emptyList();
  }

  @Override
  synchronized List<ClassInfo> unloaded() {
    if (unloadQueue != 0) {
      Decoding.classList(Native.drain(unloadQueue)).forEach(unloaded::addFirst);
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
  synchronized Map<Long, List<LeakTrace>> paths() {
    return new HashMap<>(paths);
  }

  @Override
  List<String> limitations() {
    List<String> all = new ArrayList<>(failures);
    all.addAll(
        monitor()
            .map(HeapMonitor::limitations)
            .orElse(
                Collections.singletonList(
                    "No monitor is running, so there are only the snapshots that somebody"
                        + " takes.")));
    return all;
  }

  @Override
  boolean isLive() {
    return true;
  }

  @Override
  HeapSnapshot takeSnapshot(Scope scope, boolean references) {
    HeapSnapshot snapshot = OnDemand.get().snapshot(scope, references);
    synchronized (this) {
      keep(Objects.requireNonNull(history).offer(snapshot), references);
    }
    return snapshot;
  }

  @Override
  void findSuspects(List<ClassInfo> classes) {
    OnDemand.get()
        .ask(
            this,
            graph -> {
              classes.forEach(type -> trace(graph, type));
              holdings = new Holdings(graph);
            });
  }

  @Override
  void findPaths(ClassInfo type) {
    OnDemand.get().ask(Arrays.asList(this, type.id()), graph -> trace(graph, type));
  }

  private void trace(HeapGraph graph, ClassInfo type) {
    List<LeakTrace> found = new ArrayList<>(Json.first(KEPT_PATHS, graph.pathsTo(type)));
    synchronized (this) {
      paths.remove(type.id());
      paths.put(type.id(), found);
      if (paths.size() > TRACED_CLASSES) {
        paths.remove(paths.keySet().iterator().next());
      }
    }
  }

  @Override
  public synchronized void close() {
    if (unloadQueue != 0) {
      Native.closeQueue(unloadQueue);
    }
    unloadQueue = 0;
  }
}
