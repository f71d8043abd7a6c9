package io.heapstats.internal.monitor;

import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.figures.Gauges;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.recording.Recorder;
import io.heapstats.internal.snapshot.Digest;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the figures each second, and records them each minute. */
final class FigureLog {
  static final long READING_MILLIS = 1000;

  private static final long RECORDING_MILLIS = 60_000;

  private final Gauges gauges;
  private final Recorder recorder;

  /** Each is of the latest snapshot, and -1 before the first. */
  private long liveBytes = -1;

  private long loaderCount = -1;
  private long readingDue = Clock.now();
  private long recordingDue = Clock.now();

  FigureLog(Gauges gauges, Recorder recorder) {
    this.gauges = gauges;
    this.recorder = recorder;
  }

  long liveBytes() {
    return liveBytes;
  }

  void observe(Digest snapshot) {
    liveBytes = snapshot.head.totalBytes();
    loaderCount = snapshot.loaderCount();
  }

  /** Null unless a reading is due. */
  @Nullable Reading readIfDue() {
    if (Clock.now() < readingDue) {
      return null;
    }
    readingDue = Clock.now() + READING_MILLIS;
    Reading reading = read();
    if (Clock.now() >= recordingDue) {
      recordingDue = Clock.now() + RECORDING_MILLIS;
      recorder.add(reading.toMessage());
    }
    return reading;
  }

  void recordLast() {
    recorder.add(read().toMessage());
  }

  private Reading read() {
    Map<Gauge, Long> known = gauges.read();
    known.put(Gauge.HEAP_LIVE, liveBytes);
    known.put(Gauge.HEAP_MONITOR, 0L);
    known.put(Gauge.LOADERS, loaderCount);
    return new Reading(Core.start().runId(), System.currentTimeMillis(), known);
  }
}
