package io.heapstats;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.Text;
import io.heapstats.internal.TextTable;
import io.heapstats.internal.recording.Messages;
import io.heapstats.internal.schema.FigureList;
import io.heapstats.internal.schema.FigureRow;
import io.heapstats.internal.schema.Message;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Each {@link Figure} that was known at one moment. */
public final class Figures {
  private static final long UNKNOWN = -1;

  private final String runId;
  private final long atMillis;
  private final long[] values;

  Figures(String runId, long atMillis, Map<Figure, Long> known) {
    this.runId = runId;
    this.atMillis = atMillis;
    values = Stream.of(Figure.values()).mapToLong(it -> known.getOrDefault(it, UNKNOWN)).toArray();
  }

  /** It leaves out the figures of later releases. */
  static Figures of(FigureList list) {
    Map<Figure, Long> known = new EnumMap<>(Figure.class);
    for (int i = 0; i < Math.min(list.rowsLength(), Byte.MAX_VALUE); i++) {
      FigureRow row = list.rows(i);
      Figure figure = Messages.constant(Figure.class, row.name());
      if (figure != null) {
        known.put(figure, row.value());
      }
    }
    return new Figures(list.runId().intern(), list.atMillis(), known);
  }

  byte[] toMessage() {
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

  /** When. */
  public Instant at() {
    return Instant.ofEpochMilli(atMillis);
  }

  /** As {@link JvmInfo#runId()}. */
  public String runId() {
    return runId;
  }

  /** Empty if it was not known. */
  @SuppressWarnings("EnumOrdinal") // A recording has many of these, and an array is compact.
  public OptionalLong get(Figure figure) {
    long value = values[figure.ordinal()];
    return value < 0 ? OptionalLong.empty() : OptionalLong.of(value);
  }

  long or(Figure figure, long fallback) {
    return get(figure).orElse(fallback);
  }

  private Stream<Figure> known() {
    return Arrays.stream(Figure.values()).filter(it -> get(it).isPresent());
  }

  /** A table. */
  @Override
  public String toString() {
    TextTable table = new TextTable(1, "value", "figure at " + at());
    known().forEach(it -> table.row(Text.format("%,d", or(it, 0)), it.name()));
    return table.toString();
  }
}
