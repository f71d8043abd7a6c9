package io.heapstats.internal.format;

import io.heapstats.internal.schema.ClassList;
import io.heapstats.internal.schema.ClassRow;
import io.heapstats.internal.schema.Collection;
import io.heapstats.internal.schema.Engine;
import io.heapstats.internal.schema.FieldRow;
import io.heapstats.internal.schema.Findings;
import io.heapstats.internal.schema.HopRow;
import io.heapstats.internal.schema.Jvm;
import io.heapstats.internal.schema.LoaderRow;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.ReferenceRow;
import io.heapstats.internal.schema.Scope;
import io.heapstats.internal.schema.Snapshot;
import io.heapstats.internal.schema.TraceRow;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Reads every field of a snapshot from a file once, so that no later use of it can fail.
 * flatbuffers-java has no verifier.
 */
public final class SnapshotCheck {
  /** The least that a row takes: its place in a list, its header, and its name's. */
  private static final int ROW_BYTES = 16;

  private static final int MAX_TRACES = 100;
  private static final int MAX_HOPS = 256;

  /**
   * What the parts read so far have left of the message. Offsets could all point at one large part,
   * and so make a small file decode into a huge snapshot.
   */
  private long unspent;

  private SnapshotCheck(int size) {
    unspent = size;
  }

  /** What is wrong with {@code message}, if anything. */
  public static @Nullable String faultIn(byte[] message) {
    try {
      Message root = rootOf(message);
      Snapshot snapshot = root.snapshot();
      if (snapshot == null) {
        return root.profile() == null
            ? "it holds something other than a snapshot"
            : "it holds a profile, and no snapshot. Use HeapProfile.read";
      }
      if (snapshot.scope() >= Scope.names.length || snapshot.engine() >= Engine.names.length) {
        return "it has a scope or engine of a newer release. Upgrade HeapStats";
      }
      new SnapshotCheck(message.length).check(snapshot);
      return null;
    } catch (RuntimeException outOfBoundsOrMissing) {
      return "it is corrupted, as its content is no valid snapshot";
    }
  }

  /** Throws a {@code RuntimeException} unless {@code message} has the schema's identifier. */
  static Message rootOf(byte[] message) {
    ByteBuffer buffer = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
    require(Message.MessageBufferHasIdentifier(buffer));
    return Message.getRootAsMessage(buffer);
  }

  private void check(Snapshot snapshot) {
    Jvm jvm = snapshot.jvm();
    spend(jvm.runId().length() + jvm.version().length());
    spend(jvm.collector().length() + jvm.layout().length());
    require(snapshot.takenAtMillis() >= 0 && snapshot.pauseNanos() >= 0);

    Collection collection = snapshot.collection();
    if (collection != null) {
      spend(collection.collector().length() + collection.cause().length());
      require(collection.id() >= 0);
    }

    ClassList list = snapshot.classList();
    check(list);
    int classes = list.classesLength();
    long instances = 0;
    long bytes = 0;
    for (int i = 0; i < classes; i++) {
      ClassRow row = list.classes(i);
      instances = Math.addExact(instances, row.instances());
      bytes = Math.addExact(bytes, row.bytes());
    }
    require(instances == snapshot.totalInstances() && bytes == snapshot.totalBytes());

    spend((long) snapshot.referencesLength() * ROW_BYTES);
    for (int i = 0; i < snapshot.referencesLength(); i++) {
      ReferenceRow row = snapshot.references(i);
      require(isBelow(row.from(), classes) && isBelow(row.to(), classes));
      require(row.count() >= 0 && row.bytes() >= 0);
    }
  }

  /** Throws a {@code RuntimeException} unless {@code list} is valid and fits in {@code bytes}. */
  public static void requireValid(ClassList list, int bytes) {
    new SnapshotCheck(bytes).check(list);
  }

  /** Likewise for a message with {@code findings} set, as far as its size is concerned. */
  public static void requireValidFindings(byte[] message) {
    Findings findings = Messages.of(message).findings();
    requireValid(findings.classList(), message.length);
    Messages.SharedTexts texts = new Messages.SharedTexts(message);
    require(findings.tracesLength() <= MAX_TRACES);
    for (int i = 0; i < findings.tracesLength(); i++) {
      TraceRow trace = findings.traces(i);
      require(trace.hopsLength() <= MAX_HOPS && trace.contentsLength() <= MAX_HOPS);
      texts.of(trace.thread() + trace.method());
      for (int at = 0; at < trace.hopsLength(); at++) {
        HopRow hop = trace.hops(at);
        FieldRow key = hop.key() == null ? null : hop.key().field();
        texts.of((hop.field() == null ? "" : hop.field().name()) + (key == null ? "" : key.name()));
      }
    }
  }

  private void check(ClassList list) {
    spend((long) list.classesLength() * ROW_BYTES);
    spend((long) list.loadersLength() * ROW_BYTES);
    for (int i = 0; i < list.loadersLength(); i++) {
      check(list.loaders(i));
    }
    for (int i = 0; i < list.classesLength(); i++) {
      check(list.classes(i), list.classesLength(), list.loadersLength());
    }
  }

  private void check(LoaderRow row) {
    spend(row.className().length() + row.name().length());
    require(row.id() >= 0 && row.parent() >= -1 && row.firstSeenMillis() >= 0);
    require(row.classCount() >= 0 && row.unloadedClassCount() >= 0);
  }

  private void check(ClassRow row, int classes, int loaders) {
    spend(row.name().length());
    require(row.id() >= 0 && row.instances() >= 0 && row.bytes() >= 0);
    require(isBelow(row.loader(), loaders) && isBelow(row.element() + 1, classes + 1));
    spend((long) row.supertypesLength() * Integer.BYTES);
    for (int i = 0; i < row.supertypesLength(); i++) {
      require(isBelow(row.supertypes(i), classes));
    }
  }

  private void spend(long bytes) {
    unspent -= bytes;
    require(bytes >= 0 && unspent >= 0);
  }

  private static boolean isBelow(int position, int length) {
    return position >= 0 && position < length;
  }

  public static void require(boolean holds) {
    if (!holds) {
      throw new IllegalArgumentException();
    }
  }
}
