package io.heapstats.web.internal;

import io.heapstats.Incident;
import io.heapstats.Results;
import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.jni.NativeRecorder;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The incident of this JVM's latest exhaustion, which the native core keeps while it records. */
final class LatestExhaustion {
  /** The lengths of its message that are tried, as far as the heap has room to read them. */
  private static final int[] LENGTHS = {32 << 20, 8 << 20, 2 << 20, 1 << 20};

  private static final int ROOM_FOR_EACH_BYTE = 6;

  private @Nullable IncidentFacts latest;
  private boolean isWhole;

  /**
   * It has at most one. On a crowded heap that has only the error and its time, until there is
   * room.
   */
  synchronized List<IncidentFacts> get() {
    byte[] brief = NativeRecorder.latestExhaustion(0);
    if (brief == null) {
      return Collections.emptyList();
    }
    Incident words = Results.incidentIn(brief);
    if (latest == null || !latest.time.equals(words.time())) {
      latest = new IncidentFacts(words);
      isWhole = false;
    }
    for (int length : LENGTHS) {
      if (!isWhole && HeapRoom.fits((long) ROOM_FOR_EACH_BYTE * length)) {
        byte[] message = Objects.requireNonNull(NativeRecorder.latestExhaustion(length));
        isWhole = message.length > brief.length;
        latest = isWhole ? new IncidentFacts(Results.incidentIn(message)) : latest;
        break;
      }
    }
    return Collections.singletonList(latest);
  }
}
