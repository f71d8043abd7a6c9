package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.ClassInfo;
import io.heapstats.HeapSnapshot;
import io.heapstats.LoaderInfo;
import io.heapstats.Scope;
import io.heapstats.internal.growth.Growing;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the page is about: this JVM, or a recording. No method pauses, but those that say so. */
public abstract class Source implements AutoCloseable {
  Source() {}

  /** Oldest first. */
  abstract List<Moment> moments();

  /** The latest snapshot that has references. */
  abstract Optional<Moment> withReferences();

  /** Oldest first, and few enough to lay over one another. */
  abstract List<KeptProfile> profiles();

  /** The profiles to tell growth from, where no monitor does. */
  ProfileSeries profileSeries() {
    return new ProfileSeries(profiles());
  }

  /** Empty unless a monitor judges that. */
  abstract Optional<List<Growing>> growing();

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
  abstract Optional<String> blindness();

  /** How the run has ended, in words. Empty for this JVM. */
  Optional<String> ending() {
    return Optional.empty();
  }

  /** What a monitor's own history has taken, which is no growth of the application's. */
  abstract long ownBytes();

  /** 0 if it is unknown. */
  abstract long maxHeap();

  abstract List<Alert> alerts();

  /** Oldest first. */
  abstract List<IncidentFacts> incidents();

  /** Newest first. */
  abstract List<ClassInfo> unloaded();

  abstract Optional<Holdings> holdings();

  /** By the ids of the classes and loaders that have been traced, which never have the same. */
  abstract Map<Long, Traced> paths();

  /** What is missing, and why. */
  abstract List<String> limitations();

  /** Whether it is this JVM. */
  abstract boolean isLive();

  /** It pauses. */
  HeapSnapshot takeSnapshot(Scope scope, boolean references) {
    throw notLive();
  }

  /** It pauses, and gives the id of one more of the {@link #profiles}. */
  long takeProfile() {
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
    return new Refusal(409, "This is a recording, so there is no JVM to ask.");
  }

  @Override
  public void close() {}
}
