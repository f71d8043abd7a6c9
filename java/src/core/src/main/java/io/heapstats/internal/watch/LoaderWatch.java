package io.heapstats.internal.watch;

import io.heapstats.internal.alert.LoaderNotice;
import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.snapshot.LoaderCount;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.trace.Trace;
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

/** Alerts when a loader that is closed or stopped stays alive. */
public final class LoaderWatch {
  private static final long GRACE_MILLIS = 10_000;
  private static final int MAX_SEARCHES = 10;

  /** Each takes Java heap, and so many are enough to name the holders of all. */
  private static final int MAX_FOLLOWED = 1000;

  /**
   * With no graph, a loader is stale once so many collections have kept it. A single one may keep
   * it only because it is young.
   */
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
  public void expectUnload(long loader, long now) {
    closed.putIfAbsent(loader, new Closed(now));
  }

  /** When a snapshot is wanted for the first look at a closed loader. */
  public long nextDue() {
    return closed.values().stream()
        .filter(it -> it.due == it.since + GRACE_MILLIS)
        .mapToLong(it -> it.due)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** There has been a snapshot, perhaps from a collection. */
  void add(boolean isOfCollection, long now) {
    // Asking whether a loader is closed keeps it alive through a cycle that is under way, so it
    // asks only at every other snapshot.
    if (snapshots++ % 2 == 0) {
      Arrays.stream(NativeMonitor.closedLoaders(ids()))
          .limit(Math.max(0, MAX_FOLLOWED - closed.size()))
          .forEach(id -> expectUnload(id, now));
    }
    // Those that were closed at about the same time share a graph and an alert.
    boolean isDue = closed.values().stream().anyMatch(it -> now >= it.due);
    Set<Long> listed = new HashSet<>();
    List<LoaderCount> overdue = new ArrayList<>();
    for (LoaderCount count : Rows.of(NativeMonitor.loaders(ids())).loaderCounts()) {
      Closed state = closed.get(count.loader.id);
      if (state != null) {
        listed.add(count.loader.id);
        state.collections += isOfCollection ? 1 : 0;
        if (now + GRACE_MILLIS / 3 >= state.due && isDue) {
          // A slow clean-up or a soft holder gets twice as long each time.
          state.due = now + Math.max(GRACE_MILLIS, now - state.since);
          overdue.add(count);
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

  private void judge(List<LoaderCount> overdue) {
    Graph graph = pauses.graph(Need.ROUTINE);
    List<LoaderCount> stale = new ArrayList<>();
    List<Trace> traces = new ArrayList<>();
    boolean isNews = false;
    // Each search goes through the heap, so the oldest stand for the rest until their turn.
    overdue.sort(Comparator.comparingLong(count -> count.loader.id));
    int searched = Math.min(overdue.size(), MAX_SEARCHES);
    for (LoaderCount count : graph == null ? overdue : overdue.subList(0, searched)) {
      Closed state = Objects.requireNonNull(closed.get(count.loader.id));
      List<Trace> paths =
          graph == null ? Collections.emptyList() : graph.holders(Subjects.loader(count.loader.id));
      if (graph != null && paths.isEmpty()) {
        // It is garbage that no collection has come to yet.
        state.due = Long.MAX_VALUE;
      } else if (graph == null ? state.collections >= COLLECTIONS : !paths.get(0).path.isSoft()) {
        state.due = Long.MAX_VALUE;
        state.isStale = true;
        stale.add(count);
        if (accused.add(graph == null ? "" : paths.get(0).path.formUpToLeak())) {
          isNews = true;
          paths.stream().findFirst().ifPresent(traces::add);
        }
      }
    }
    if (isNews) {
      alarm.raise(LoaderNotice.of(stale, traces), () -> !accused.isEmpty());
    }
  }
}
