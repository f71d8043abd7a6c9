package io.heapstats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.Text;
import io.heapstats.internal.recording.Messages;
import io.heapstats.internal.schema.AlertRow;
import io.heapstats.internal.schema.Message;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something that a {@link HeapMonitor} wants a person to know. It comes once for each episode. */
public final class Alert {
  /** What it is about. Later releases may add constants. */
  public enum Kind {
    /** Live objects keep growing. */
    GROWTH,
    /** Direct or mapped buffers, metaspace, threads or other native memory keep growing. */
    GROWTH_OUTSIDE_HEAP,
    /** One class takes much of the heap. */
    CLASS_SHARE,
    /** The heap is nearly full of live objects. */
    HEAP_THRESHOLD,
    /** Metaspace is nearly full. */
    METASPACE_THRESHOLD,
    /** The container will soon reach its limit. */
    CONTAINER_LIMIT,
    /** A class loader is closed or stopped, yet stays alive. */
    STALE_LOADER,
    /** Threads wait for each other's locks. */
    DEADLOCK,
    /** In a recording, a kind of a later release. */
    OTHER
  }

  private final Kind kind;
  private final String runId;
  private final long atMillis;
  private final String message;

  Alert(Kind kind, String runId, long atMillis, String message) {
    this.kind = kind;
    this.runId = runId;
    this.atMillis = atMillis;
    this.message = Text.printableLines(message);
  }

  static Alert of(AlertRow row) {
    Kind kind = Messages.constant(Kind.class, row.kind());
    return new Alert(
        kind == null ? Kind.OTHER : kind, row.runId().intern(), row.atMillis(), row.message());
  }

  byte[] toMessage() {
    FlatBufferBuilder out = new FlatBufferBuilder();
    int row =
        AlertRow.createAlertRow(
            out,
            out.createString(runId),
            atMillis,
            out.createString(kind.name()),
            // The builder's own encoder refuses half of a surrogate pair.
            out.createString(UTF_8.encode(message)));
    return Messages.finish(out, Message::addAlert, row);
  }

  /** What it is about. */
  public Kind kind() {
    return kind;
  }

  /** When it was raised. */
  public Instant time() {
    return Instant.ofEpochMilli(atMillis);
  }

  /** As {@link JvmInfo#runId()}. */
  public String runId() {
    return runId;
  }

  /** All that is known, on one or more lines. It stands alone. */
  public String message() {
    return message;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof Alert)) {
      return false;
    }
    Alert that = (Alert) other;
    return kind == that.kind
        && atMillis == that.atMillis
        && runId.equals(that.runId)
        && message.equals(that.message);
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind, atMillis, runId, message);
  }

  /** Its message. */
  @Override
  public String toString() {
    return message;
  }
}
