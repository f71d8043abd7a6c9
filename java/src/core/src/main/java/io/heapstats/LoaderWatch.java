package io.heapstats;

import io.heapstats.internal.NativeMonitor;
import io.heapstats.internal.Text;
import io.heapstats.internal.monitor.PauseBudget.Need;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Alerts when a loader that is closed or stopped stays alive. */
final class LoaderWatch {
  private static final long GRACE_MILLIS = 10_000;
  private static final int TRACED = 3;
  private static final int MAX_SEARCHES = 10;

  /** Each takes Java heap, and so many are enough to name the holders of all. */
  private static final int MAX_FOLLOWED = 1000;

  /** With no graph, so many collections must have kept it. One may, for being young. */
  private static final int COLLECTIONS = 4;

  private final MonitorPauses pauses;
  private final Alarm alarm;
  private final Map<Long, Closed> closed = new ConcurrentHashMap<>();

  /** The holders that this episode's alerts have named. It lasts while a stale loader does. */
  private final Set<String> accused = new HashSet<>();

  private long snapshots;

  private static final class Closed {
    final long since;
    long due;
    int collections;
    boolean isStale;

    Closed(long since) {
      this.since = since;
      this.due = since + GRACE_MILLIS;
    }
  }

  LoaderWatch(MonitorPauses pauses, Alarm alarm) {
    this.pauses = pauses;
    this.alarm = alarm;
  }

  /** Any thread may call this. */
  void expectUnload(long loader, long now) {
    closed.putIfAbsent(loader, new Closed(now));
  }

  /** When a snapshot is wanted for the first look at a closed loader. */
  long nextDue() {
    return closed.values().stream()
        .filter(it -> it.due == it.since + GRACE_MILLIS)
        .mapToLong(it -> it.due)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** There has been a snapshot, perhaps from a collection. */
  void add(boolean isOfCollection, long now) {
    // Asking keeps a loader through a cycle that is under way, so every other one is left alone.
    if (snapshots++ % 2 == 0) {
      Arrays.stream(NativeMonitor.closedLoaders(ids()))
          .limit(Math.max(0, MAX_FOLLOWED - closed.size()))
          .forEach(id -> expectUnload(id, now));
    }
    // Those that were closed at about the same time share a graph and an alert.
    boolean isDue = closed.values().stream().anyMatch(it -> now >= it.due);
    Set<Long> listed = new HashSet<>();
    List<LoaderStats> overdue = new ArrayList<>();
    for (LoaderStats loader : Rows.of(NativeMonitor.loaders(ids())).loaderStats()) {
      Closed state = closed.get(loader.info().id());
      if (state != null) {
        listed.add(loader.info().id());
        state.collections += isOfCollection ? 1 : 0;
        if (now + GRACE_MILLIS / 3 >= state.due && isDue) {
          // A slow clean-up or a soft holder gets twice as long each time.
          state.due = now + Math.max(GRACE_MILLIS, now - state.since);
          overdue.add(loader);
        }
      }
    }
    // One that has just become known may be younger than the list.
    closed
        .entrySet()
        .removeIf(it -> !listed.contains(it.getKey()) && now >= it.getValue().since + GRACE_MILLIS);
    if (closed.values().stream().noneMatch(it -> it.isStale)) {
      accused.clear();
    }
    if (!overdue.isEmpty()) {
      judge(overdue);
    }
  }

  private long[] ids() {
    return closed.keySet().stream().mapToLong(id -> id).toArray();
  }

  private void judge(List<LoaderStats> overdue) {
    HeapGraph graph = pauses.graph(Need.ROUTINE);
    List<LoaderStats> stale = new ArrayList<>();
    List<String> traces = new ArrayList<>();
    // Each search goes through the heap, so the oldest stand for the rest until their turn.
    overdue.sort(Comparator.comparingLong(loader -> loader.info().id()));
    int searched = Math.min(overdue.size(), MAX_SEARCHES);
    for (LoaderStats loader : graph == null ? overdue : overdue.subList(0, searched)) {
      Closed state = Objects.requireNonNull(closed.get(loader.info().id()));
      List<LeakTrace> paths =
          graph == null ? Collections.emptyList() : graph.pathsTo(loader.info());
      if (graph != null && paths.isEmpty()) {
        // It is garbage that no collection has come to yet.
        state.due = Long.MAX_VALUE;
      } else if (graph == null ? state.collections >= COLLECTIONS : !paths.get(0).path.isSoft()) {
        state.due = Long.MAX_VALUE;
        state.isStale = true;
        stale.add(loader);
        if (accused.add(graph == null ? "" : paths.get(0).path.formUpToLeak())) {
          traces.add(
              graph == null ? " For a trace, raise heapstats.pause.limit." : "\n\n" + paths.get(0));
        }
      }
    }
    if (traces.isEmpty()) {
      return;
    }
    alarm.raise(
        Alert.Kind.STALE_LOADER,
        Text.format(
            "%s closed or stopped, yet still alive, with %s: %s.%s",
            stale.size() == 1 ? "A class loader is" : stale.size() + " class loaders are",
            Text.count(stale.stream().mapToLong(LoaderStats::classCount).sum(), "class"),
            stale.stream()
                .limit(TRACED)
                .map(it -> it.info().toString())
                .collect(Collectors.joining(", ")),
            traces.stream().limit(TRACED).collect(Collectors.joining())));
  }
}
