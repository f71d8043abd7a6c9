package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.ClassInfo;
import io.heapstats.HeapSnapshot;
import io.heapstats.LoaderInfo;
import io.heapstats.Scope;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.live.Exploration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the page is about: this JVM, a recording or a graph. No method pauses, but those that say
 * so.
 */
public abstract class Source implements AutoCloseable {
  Source() {}

  /** Oldest first. */
  abstract List<Moment> moments();

  /** The latest snapshot that has references. */
  Optional<Moment> withReferences() {
    return Optional.empty();
  }

  /** Oldest first, and few enough to lay over one another. */
  abstract List<KeptProfile> profiles();

  /** The profiles to tell growth from, where no monitor does. */
  ProfileSeries profileSeries() {
    return new ProfileSeries(profiles());
  }

  /** Empty unless a monitor judges that. */
  Optional<List<Growing>> growing() {
    return Optional.empty();
  }

  /** Whether a running monitor sees the instances of some loader's classes keep growing. */
  boolean hasGrowingLoaders() {
    return false;
  }

  /** With those that {@link #moments} leaves out. */
  int snapshotCount() {
    return moments().size();
  }

  /** Null if the library cannot run. */
  abstract @Nullable String runId();

  /** All that the recording has. Empty for this JVM. */
  List<RunSummary> runs() {
    return Collections.emptyList();
  }

  /** Another of the {@link #runs}, or this one. */
  Optional<Source> run(String id) {
    return Optional.empty();
  }

  /** Why the monitor has stopped taking snapshots, if it has. */
  Optional<String> blindness() {
    return Optional.empty();
  }

  /** How the run has ended, in words. Empty for this JVM. */
  Optional<String> ending() {
    return Optional.empty();
  }

  /** What a monitor's own history has taken, which is no growth of the application's. */
  long ownBytes() {
    return 0;
  }

  /** 0 if it is unknown. */
  long maxHeap() {
    return 0;
  }

  List<Alert> alerts() {
    return Collections.emptyList();
  }

  /** Oldest first. */
  List<IncidentFacts> incidents() {
    return Collections.emptyList();
  }

  /** Newest first. */
  List<ClassInfo> unloaded() {
    return Collections.emptyList();
  }

  abstract Optional<Holdings> holdings();

  /** By the ids of the classes and loaders that have been traced, which never have the same. */
  Map<Long, Traced> paths() {
    return new HashMap<>();
  }

  /** The graph that can be explored. Asking for it does not put off its freeing. */
  Optional<Exploration> exploration() {
    return Optional.empty();
  }

  /** Asks that graph, if there is one. */
  <T> Optional<T> explore(Function<Exploration, T> question) {
    return exploration().map(question);
  }

  /** What is missing, and why. */
  abstract List<String> limitations();

  /** Whether it is this JVM. */
  boolean isLive() {
    return false;
  }

  /** It pauses. */
  HeapSnapshot takeSnapshot(Scope scope, boolean references) {
    throw notLive();
  }

  /** It pauses, and gives the id of one more of the {@link #profiles}. */
  long takeProfile() {
    throw notLive();
  }

  /** It pauses, for {@link #exploration}. */
  void takeGraph() {
    throw notLive();
  }

  /** It pauses, for {@link #holdings} and the paths to {@code classes}. */
  void findSuspects(List<ClassInfo> classes) {
    throw notLive();
  }

  /** It pauses, for {@link #paths}. */
  void findPaths(ClassInfo type) {
    throw notLive();
  }

  /** Likewise. */
  void findPaths(LoaderInfo loader) {
    throw notLive();
  }

  private static Refusal notLive() {
    return new Refusal(409, "This is a recording or a graph, so there is no JVM to ask.");
  }

  @Override
  public void close() {}
}
