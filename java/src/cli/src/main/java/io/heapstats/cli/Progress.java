package io.heapstats.cli;

import io.heapstats.internal.text.Text;
import java.nio.file.Path;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Says on stderr that long work goes on, until it is closed. Short work gets no word. */
final class Progress implements AutoCloseable {
  private static final long FIRST_MILLIS = 3000;
  private static final long NEXT_MILLIS = 10_000;

  private final Timer timer = new Timer("heapstats-progress", true);

  Progress(Path path, Consumer<String> note) {
    long start = System.nanoTime();
    TimerTask tell =
        new TimerTask() {
          @Override
          public void run() {
            long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
            note.accept("Still reading " + path + ", after " + Text.time(millis) + " ...");
          }
        };
    timer.schedule(tell, FIRST_MILLIS, NEXT_MILLIS);
  }

  @Override
  public void close() {
    timer.cancel();
  }
}
