package io.heapstats.cli;

import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.NativeGraphFile;
import io.heapstats.internal.text.Text;
import java.nio.file.Path;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Says on stderr that long work goes on, until it is closed. Short work gets no word. */
final class Progress implements AutoCloseable {
  private static final long FIRST_MILLIS = 3000;
  private static final long NEXT_MILLIS = 10_000;

  private final Timer timer = new Timer("heapstats-progress", true);

  Progress(Path path, Consumer<String> note) {
    this(() -> "reading " + path, note);
  }

  /** The native core knows how far it has got with a graph. */
  static Progress ofGraph(Path path, Consumer<String> note) {
    return new Progress(
        () ->
            "reading "
                + path
                + (Core.isStarted() ? ", at " + NativeGraphFile.percentRead() + " %" : ""),
        note);
  }

  static Progress ofAnalysis(Path path, Consumer<String> note) {
    return new Progress(() -> "searching the graph of " + path, note);
  }

  private Progress(Supplier<String> work, Consumer<String> note) {
    long start = System.nanoTime();
    TimerTask tell =
        new TimerTask() {
          @Override
          public void run() {
            long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
            note.accept("Still " + work.get() + ", after " + Text.time(millis) + " ...");
          }
        };
    timer.schedule(tell, FIRST_MILLIS, NEXT_MILLIS);
  }

  @Override
  public void close() {
    timer.cancel();
  }
}
