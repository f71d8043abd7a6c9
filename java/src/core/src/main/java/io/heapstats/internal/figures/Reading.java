package io.heapstats.internal.figures;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.FigureList;
import io.heapstats.internal.schema.FigureRow;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Each {@link Gauge} that was known at one moment. */
public final class Reading {
  private static final long UNKNOWN = -1;

  public final String runId;
  public final long atMillis;
  private final long[] values;

  public Reading(String runId, long atMillis, Map<Gauge, Long> known) {
    this.runId = runId;
    this.atMillis = atMillis;
    values = Stream.of(Gauge.values()).mapToLong(it -> known.getOrDefault(it, UNKNOWN)).toArray();
  }

  /** It leaves out the figures of later releases. */
  public static Reading of(FigureList list) {
    Map<Gauge, Long> known = new EnumMap<>(Gauge.class);
    for (int i = 0; i < Math.min(list.rowsLength(), Byte.MAX_VALUE); i++) {
      FigureRow row = list.rows(i);
      Gauge figure = Messages.constant(Gauge.class, row.name());
      if (figure != null) {
        known.put(figure, row.value());
      }
    }
    return new Reading(list.runId().intern(), list.atMillis(), known);
  }

  public byte[] toMessage() {
    FlatBufferBuilder out = new FlatBufferBuilder();
    int[] rows =
        known()
            .mapToInt(it -> FigureRow.createFigureRow(out, out.createString(it.name()), or(it, 0)))
            .toArray();
    int list =
        FigureList.createFigureList(
            out, out.createString(runId), atMillis, FigureList.createRowsVector(out, rows));
    return Messages.finish(out, Message::addFigures, list);
  }

  /** Empty if it was not known. */
  @SuppressWarnings("EnumOrdinal") // A recording has many of these, and an array is compact.
  public OptionalLong get(Gauge figure) {
    long value = values[figure.ordinal()];
    return value < 0 ? OptionalLong.empty() : OptionalLong.of(value);
  }

  public long or(Gauge figure, long fallback) {
    return get(figure).orElse(fallback);
  }

  private Stream<Gauge> known() {
    return Arrays.stream(Gauge.values()).filter(it -> get(it).isPresent());
  }

  @Override
  public String toString() {
    TextTable table = new TextTable(1, "value", "figure at " + Instant.ofEpochMilli(atMillis));
    known().forEach(it -> table.row(Text.format("%,d", or(it, 0)), it.name()));
    return table.toString();
  }
}
