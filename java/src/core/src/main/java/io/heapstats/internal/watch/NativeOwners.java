package io.heapstats.internal.watch;

import io.heapstats.internal.alert.Owners;
import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.history.History;
import io.heapstats.internal.jdk.Jdk;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.trace.OwnObjects;
import io.heapstats.internal.trace.Trace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the class whose instances grow in number with native memory, and who holds those. An owner
 * of a megabyte outside the heap takes a few bytes on it, so it shows in no rise of the heap.
 */
final class NativeOwners {
  /** A few more instances of anything come and go. */
  static final int LEAST_GAINED = 16;

  /** Of a class that is not known to own native memory, it takes more to be named. */
  private static final int LEAST_GAINED_OF_UNKNOWN = 200;

  /** With less for each buffer, the growth may as well be the stacks of the buffers' threads. */
  private static final int LEAST_BYTES_OF_BUFFER = 256 << 10;

  private final MonitorPauses pauses;
  private final HolderWatch holders;

  NativeOwners(MonitorPauses pauses, HolderWatch holders) {
    this.pauses = pauses;
    this.holders = holders;
  }

  /**
   * Empty if there is no room or budget to look, or no owner. The JVM has counted {@code buffers}
   * more direct buffers during the rise.
   */
  Optional<Owners> during(Rise rise, long buffers) {
    long began = System.currentTimeMillis() - rise.millis;
    List<History.Entry> entries = pauses.history.entries();
    Optional<History.Entry> first =
        entries.stream().filter(it -> it.takenAtMillis <= began).reduce((earlier, later) -> later);
    SnapshotContent after = entries.isEmpty() ? null : pauses.wholeSnapshot(false, Need.URGENT);
    SnapshotContent before = after == null ? null : first.orElse(entries.get(0)).snapshot();
    if (after == null || before == null) {
      return Optional.empty();
    }
    Map<HeapClass, Long> gains = new HashMap<>();
    after.classes().forEach(row -> gains.put(row.type, row.instances));
    before.classes().forEach(row -> gains.merge(row.type, -row.instances, Long::sum));
    long between = Math.max(1, after.takenAtMillis() - before.takenAtMillis());
    return mostGained(gains, it -> ownerOf(it).isPresent(), LEAST_GAINED)
        .map(type -> known(type, gains, between))
        .map(Optional::of)
        .orElseGet(() -> cachedBuffers(gains, rise.gained, buffers, between))
        .map(Optional::of)
        .orElseGet(
            () ->
                mostGained(
                        gains,
                        it ->
                            it.isApplications() && !it.isArray() && !OwnObjects.isLibrarys(it.name),
                        LEAST_GAINED_OF_UNKNOWN)
                    .map(
                        type ->
                            new Owners(
                                type.name,
                                gains.getOrDefault(type, 0L),
                                between,
                                Owners.State.GUESSED,
                                holderOf(type))));
  }

  /**
   * JDK 25 does not count the direct buffers that it keeps for each thread's I/O, so those show
   * only as native memory.
   */
  private Optional<Owners> cachedBuffers(
      Map<HeapClass, Long> gains, long bytes, long counted, long millis) {
    HeapClass type =
        mostGained(gains, it -> it.name.equals(OutsideWatch.DIRECT_BUFFER), counted + LEAST_GAINED)
            .orElse(null);
    long gained = type == null ? 0 : gains.getOrDefault(type, 0L) - counted;
    if (type == null || bytes / gained < LEAST_BYTES_OF_BUFFER) {
      return Optional.empty();
    }
    return Optional.ofNullable(holderOf(type))
        .filter(it -> it.path.field().filter(Jdk.BUFFER_CACHE_FIELDS::contains).isPresent())
        .map(it -> new Owners(type.name, gained, millis, Owners.State.CACHED, it));
  }

  /** An owner that is gone leaves a part behind, which has the memory until it is cleaned up. */
  private Owners known(HeapClass part, Map<HeapClass, Long> gains, long millis) {
    String name = ownerOf(part).get();
    long gained = gains.getOrDefault(part, 0L);
    Optional<HeapClass> owner = mostGained(gains, it -> it.name.equals(name), gained / 2);
    return owner.isPresent()
        ? new Owners(
            name,
            gains.getOrDefault(owner.get(), 0L),
            millis,
            Owners.State.HELD,
            holderOf(owner.get()))
        : new Owners(name, gained, millis, Owners.State.DROPPED, null);
  }

  private static Optional<String> ownerOf(HeapClass type) {
    return Jdk.NATIVE_OWNERS.stream()
        .filter(it -> type.name.equals(it) || type.name.startsWith(it + "$"))
        .findFirst();
  }

  private static Optional<HeapClass> mostGained(
      Map<HeapClass, Long> gains, Predicate<HeapClass> test, long least) {
    return gains.entrySet().stream()
        .filter(it -> it.getValue() >= least && test.test(it.getKey()))
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey);
  }

  /** A graph finds the holder of the smallest objects. A profile may have left their path out. */
  private @Nullable Trace holderOf(HeapClass type) {
    Graph graph = pauses.graph(Need.URGENT);
    return graph != null
        ? graph.paths(Subjects.instancesOf(type.id)).stream().findFirst().orElse(null)
        : holders.gainerOfInstances(type.name).orElse(null);
  }
}
