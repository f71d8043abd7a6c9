package io.heapstats.internal.recording;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.Packed;
import io.heapstats.internal.schema.Snapshot;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** A snapshot in the form that the history and recordings keep: deflated, and mostly a delta. */
public final class PackedSnapshot {
  /** No data deflates better than this. */
  private static final int MAX_RATIO = 1032;

  /** A delta must be so many times smaller than its base. */
  private static final int LEAST_SAVING = 3;

  /** With {@code packed} set. */
  public final byte[] message;

  public final @Nullable PackedSnapshot base;

  public PackedSnapshot(byte[] message, @Nullable PackedSnapshot base) {
    this.message = message;
    this.base = base;
  }

  /** Packs {@code snapshot}, which comes after {@code previous}. */
  public static PackedSnapshot of(byte[] snapshot, @Nullable PackedSnapshot previous) {
    Snapshot facts = Messages.of(snapshot).snapshot();
    long number = previous == null ? 1 : previous.row().number() + 1;
    if (previous != null && facts.referencesLength() == 0) {
      PackedSnapshot base = previous.base == null ? previous : previous.base;
      byte[] delta = Deltas.between(base.inflate(), snapshot);
      byte[] message = deflate(facts, number, base.row().number(), delta);
      if (LEAST_SAVING * message.length < base.message.length) {
        return new PackedSnapshot(message, base);
      }
    }
    return new PackedSnapshot(deflate(facts, number, 0, snapshot), null);
  }

  private static byte[] deflate(Snapshot facts, long number, long base, byte[] content) {
    ByteArrayOutputStream deflated = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(deflated)) {
      out.write(content);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    FlatBufferBuilder out = new FlatBufferBuilder(deflated.size() + 200);
    int packed =
        Packed.createPacked(
            out,
            out.createString(facts.jvm().runId()),
            facts.takenAtMillis(),
            number,
            base,
            out.createByteVector(deflated.toByteArray()),
            content.length);
    return Messages.finish(out, Message::addPacked, packed);
  }

  public long takenAtMillis() {
    return row().takenAtMillis();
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
