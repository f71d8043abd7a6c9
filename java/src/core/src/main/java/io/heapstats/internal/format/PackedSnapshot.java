package io.heapstats.internal.format;

import io.heapstats.internal.schema.Packed;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** A snapshot in the form that the history and recordings keep: deflated, and mostly a delta. */
public final class PackedSnapshot {
  /** No data deflates better than this. */
  private static final int MAX_RATIO = 1032;

  /** With {@code packed} set. */
  private final byte[] message;

  private final @Nullable PackedSnapshot base;

  public PackedSnapshot(byte[] message, @Nullable PackedSnapshot base) {
    this.message = message;
    this.base = base;
  }

  private Packed row() {
    return Messages.of(message).packed();
  }

  private byte[] inflate() {
    Packed row = row();
    byte[] deflated = Messages.copy(row.deflatedAsByteBuffer());
    long most = Math.min(SnapshotFile.MAX_MESSAGE_BYTES, (long) MAX_RATIO * deflated.length);
    SnapshotCheck.require(row.inflatedLength() <= most);
    byte[] content = new byte[row.inflatedLength()];
    try (DataInputStream in =
        new DataInputStream(new InflaterInputStream(new ByteArrayInputStream(deflated)))) {
      in.readFully(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return content;
  }

  /** A valid message with {@code snapshot} set, or else a {@code RuntimeException}. */
  public byte[] unpack() {
    byte[] snapshot = base == null ? inflate() : Deltas.apply(base.unpack(), inflate());
    String fault = SnapshotCheck.faultIn(snapshot);
    if (fault != null) {
      throw new IllegalArgumentException(fault);
    }
    return snapshot;
  }
}
