package io.heapstats;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.schema.ClassList;
import io.heapstats.internal.schema.ClassRow;
import io.heapstats.internal.schema.Jvm;
import io.heapstats.internal.schema.LoaderRow;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.Snapshot;
import io.heapstats.internal.snapshot.SnapshotContent;
import java.util.ArrayList;
import java.util.List;

/** Builds a snapshot with no JVM behind it. Every instance has 16 bytes. */
final class Snapshots {
  private final FlatBufferBuilder out = new FlatBufferBuilder();
  private final List<Integer> rows = new ArrayList<>();
  private long instances;

  String run = "run";
  String layout = "narrow";
  int scope;
  long millis;

  Snapshots add(long id, String name, long count) {
    rows.add(ClassRow.createClassRow(out, id, out.createString(name), 0, count, 16 * count, 0, -1));
    instances += count;
    return this;
  }

  /** Lists the last row again and again, which costs the file four bytes each time. */
  Snapshots repeatLast(int times) {
    for (int i = 0; i < times; i++) {
      rows.add(rows.get(rows.size() - 1));
    }
    return this;
  }

  HeapSnapshot build() {
    int loader = LoaderRow.createLoaderRow(out, 0, text(""), text("bootstrap"), -1, 0, 1, 0);
    int list =
        ClassList.createClassList(
            out,
            ClassList.createLoadersVector(out, new int[] {loader}),
            ClassList.createClassesVector(out, rows.stream().mapToInt(row -> row).toArray()));
    int jvm = Jvm.createJvm(out, text(run), text("17"), text("G1"), text(layout));
    int snapshot =
        Snapshot.createSnapshot(
            out, scope, 1, millis, 1_500_000, jvm, list, 0, instances, 16 * instances, 0);
    Message.startMessage(out);
    Message.addSnapshot(out, snapshot);
    Message.finishMessageBuffer(out, Message.endMessage(out));
    return new HeapSnapshot(new SnapshotContent(out.sizedByteArray()));
  }

  private int text(String text) {
    return out.createString(text);
  }
}
