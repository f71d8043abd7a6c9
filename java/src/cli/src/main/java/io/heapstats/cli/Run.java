package io.heapstats.cli;

import io.heapstats.HeapProfile;
import io.heapstats.Recording;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a file has of one JVM, oldest first. It has histograms or profiles, or both. */
final class Run {
  final Path path;
  final List<Histogram> histograms;
  final List<HeapProfile> profiles;

  /** Null for text, for a graph, and for several files. */
  final @Nullable Recording recording;

  Run(
      Path path,
      List<Histogram> histograms,
      List<HeapProfile> profiles,
      @Nullable Recording recording) {
    this.path = path;
    this.histograms = histograms;
    this.profiles = profiles;
    this.recording = recording;
  }

  /**
   * Several files as one series, with each kind that all of them have.
   *
   * @throws IOException if they have no kind in common, or not the one that {@code rows} ask for
   */
  static Run joined(List<Run> runs, Rows rows) throws IOException {
    requireComparable(runs, rows);
    return new Run(
        runs.get(0).path, joined(runs, it -> it.histograms), joined(runs, it -> it.profiles), null);
  }

  private static <T> List<T> joined(List<Run> runs, Function<Run, List<T>> kind) {
    List<Supplier<T>> all = new ArrayList<>();
    for (Run run : runs) {
      List<T> series = kind.apply(run);
      if (series.isEmpty()) {
        return Collections.emptyList();
      }
      IntStream.range(0, series.size()).forEach(i -> all.add(() -> series.get(i)));
    }
    return Messages.view(all, Supplier::get);
  }

  /** Throws unless all have a kind in common, and that is one which {@code rows} allow. */
  static void requireComparable(List<Run> runs, Rows rows) throws IOException {
    Optional<Run> byClass = runs.stream().filter(it -> it.profiles.isEmpty()).findFirst();
    Optional<Run> byHolder = runs.stream().filter(it -> it.histograms.isEmpty()).findFirst();
    if (byClass.isPresent() && byHolder.isPresent()) {
      throw new IOException(
          Text.format(
              "%s has a profile, which counts by holder, and %s counts by class and has no"
                  + " profile, so they cannot be compared. Give only profiles, or only snapshots"
                  + " and histograms.",
              byHolder.get().path, byClass.get().path));
    } else if (byClass.isPresent() && rows.needsHolders()) {
      throw new IOException(
          byClass.get().path
              + " has no profile, so it names no holders. Leave out --by holder, or take one with"
              + " heapstats profile PID -o FILE.");
    } else if (byHolder.isPresent() && !rows.allowsHolders()) {
      throw new IOException(
          byHolder.get().path
              + " has a profile and no snapshot, so it counts by holder alone. Leave out --by.");
    }
  }

  /** Why its monitor took no snapshots at its end; empty if it did. */
  String blindness() {
    return histograms.isEmpty() ? "" : histograms.get(histograms.size() - 1).blindness;
  }

  /** What tells it from the file's other runs. */
  String id() {
    if (histograms.isEmpty()) {
      return profiles.get(0).jvm().runId();
    }
    Histogram last = histograms.get(histograms.size() - 1);
    return last.snapshot == null ? last.source : last.snapshot.jvm().runId();
  }

  Histogram lastHistogram(Output output) {
    return last(histograms, "histograms", output);
  }

  HeapProfile lastProfile(Output output) {
    return last(profiles, "profiles", output);
  }

  private <T> T last(List<T> series, String kind, Output output) {
    if (series.size() > 1) {
      output.note(Text.format("%s has %,d %s. This is the last.", path, series.size(), kind));
    }
    return series.get(series.size() - 1);
  }
}
