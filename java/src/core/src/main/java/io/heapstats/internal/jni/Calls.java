package io.heapstats.internal.jni;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.calls.EngineName;
import io.heapstats.internal.calls.EngineSetting;
import io.heapstats.internal.calls.ListKind;
import io.heapstats.internal.calls.ListPage;
import io.heapstats.internal.calls.LogLevel;
import io.heapstats.internal.calls.Request;
import io.heapstats.internal.calls.Startup;
import io.heapstats.internal.calls.Target;
import io.heapstats.internal.calls.TargetKind;
import io.heapstats.internal.calls.WantedScope;
import io.heapstats.internal.settings.Settings;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/** Writes the arguments that cross JNI as tables of {@code calls.fbs}. */
final class Calls {
  /** The room that a builder starts with, which is enough for a request. */
  private static final int BYTES = 96;

  private Calls() {}

  static byte[] startup(Settings settings) {
    FlatBufferBuilder out = new FlatBufferBuilder(BYTES);
    int version = out.createString(System.getProperty("java.version"));
    int tmpdir = out.createString(UTF_8.encode(settings.tmpdir));
    int logFile = out.createString(UTF_8.encode(settings.logFile));
    return finish(
        out,
        Startup.createStartup(
            out, version, code(LogLevel.names, settings.logLevel), logFile, tmpdir));
  }

  /**
   * The table's bytes, eight in each word. A live snapshot counts its own request, and the manual
   * promises that this is one {@code long[]}, so that the much watched {@code byte[]} stays exact.
   */
  static long[] request(Settings settings, Wish wish) {
    FlatBufferBuilder out = new FlatBufferBuilder(BYTES);
    // The first engine has the number 0, which would otherwise be left out and read as no choice.
    out.forceDefaults(true);
    Request.startRequest(out);
    Request.addScope(out, code(WantedScope.names, wish.scope));
    Request.addReferences(out, wish.references);
    if (wish.engine != null) {
      Request.addEngine(out, code(EngineName.names, wish.engine));
    }
    Request.addEngineSetting(out, code(EngineSetting.names, settings.engine));
    Request.addHooks(out, settings.hooks);
    Request.addThreads(out, settings.threads);
    Request.addMemoryBudget(out, settings.memoryBudget);
    Request.addPauseDeadlineNanos(
        out, Math.min(settings.pauseDeadlineNanos, wish.longestPauseNanos));
    Request.addCycleDeadlineNanos(out, settings.cycleDeadlineNanos);
    Request.addMayCollect(out, wish.mayCollect());
    // A table that has 64-bit fields fills whole words.
    LongBuffer table =
        ByteBuffer.wrap(finish(out, Request.endRequest(out)))
            .order(ByteOrder.LITTLE_ENDIAN)
            .asLongBuffer();
    long[] words = new long[table.remaining()];
    table.get(words);
    return words;
  }

  static byte[] target(Subjects subjects) {
    FlatBufferBuilder out = new FlatBufferBuilder(BYTES);
    return finish(out, target(out, subjects));
  }

  private static int target(FlatBufferBuilder out, Subjects subjects) {
    int name = out.createString(UTF_8.encode(subjects.name));
    return Target.createTarget(out, code(TargetKind.names, subjects.kind), subjects.number, name);
  }

  static byte[] listing(Listing listing, long start, int count) {
    FlatBufferBuilder out = new FlatBufferBuilder(BYTES);
    int target = listing.instances == null ? 0 : target(out, listing.instances);
    int kind = code(ListKind.names, listing.kind);
    return finish(out, ListPage.createListPage(out, kind, listing.object, target, start, count));
  }

  /** The number of the schema's constant that has the same name. */
  static int code(String[] names, Enum<?> constant) {
    return Arrays.asList(names).indexOf(constant.name());
  }

  private static byte[] finish(FlatBufferBuilder out, int root) {
    out.finish(root);
    return out.sizedByteArray();
  }
}
