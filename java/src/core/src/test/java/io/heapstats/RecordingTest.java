package io.heapstats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.heapstats.internal.format.FrameFile;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.history.History;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.recording.Recorder;
import io.heapstats.internal.settings.MonitorSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordingTest {

  @TempDir Path folder;

  /** Classes come and go, and a few change each time. */
  private static List<HeapSnapshot> series(int length, int classes) {
    Random random = new Random(1);
    long[] counts = random.longs(classes, 0, 50).toArray();
    List<HeapSnapshot> series = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      Snapshots next = new Snapshots();
      next.run = Core.start().runId();
      next.millis = 1000L * i;
      random.ints(3, 0, classes).forEach(id -> counts[id] = random.nextInt(3) * 1000L);
      IntStream.range(0, classes)
          .filter(id -> counts[id] > 0)
          .forEach(
              id ->
                  next.add(
                      id, "shop.Größe" + Long.toHexString(id * 0x9e3779b97f4a7c15L), counts[id]));
      series.add(next.build());
    }
    return series;
  }

  private List<Path> record(List<HeapSnapshot> series, long limit) throws IOException {
    Map<String, String> settings =
        Map.of("heapstats.record.to", folder.toString(), "heapstats.record.limit", "" + limit);
    Recorder recorder = new Recorder(new MonitorSettings(settings::get));
    History history = new History();
    for (HeapSnapshot snapshot : series) {
      long millis = snapshot.takenAt().toEpochMilli();
      recorder.add(history.keep(millis, history.offer(snapshot.content)), millis);
    }
    recorder.close();
    assertThat(Messages.map(history.copy(), HeapSnapshot::new))
        .isSubsetOf(series)
        .endsWith(series.get(series.size() - 1));
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".heapstats")).sorted().toList();
    }
  }

  @Test
  void snapshotsReadBackEqualAcrossFilesAndTakeLittleRoom() throws IOException {
    List<HeapSnapshot> series = series(200, 500);
    List<Path> files = record(series, 800_000);

    Recording recording = Recording.read(folder);
    assertThat(files).hasSizeGreaterThan(1);
    assertThat(recording.snapshots()).containsExactlyElementsOf(series);
    assertThat(recording.runs()).map(JvmInfo::runId).containsExactly(series.get(0).jvm().runId());
    assertThat(recording.endOf(recording.runs().get(0)).kind()).isEqualTo(RunEnd.Kind.CLEAN);
    assertThat(Recording.read(files.get(1)).warnings()).isEmpty();
    assertThat(bytesIn(folder)).isLessThan(200L * series.get(0).content.message.length / 10);
  }

  private static long bytesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  @Test
  void theOldestFilesGoAndNobodyElses() throws IOException {
    List<HeapSnapshot> series = series(300, 200);
    Path notes = Files.writeString(folder.resolve("heapstats-notes.txt"), "mine");
    record(series, 66_000);

    List<HeapSnapshot> kept = Recording.read(folder).snapshots();
    assertThat(bytesIn(folder)).isBetween(40_000L, 66_004L);
    assertThat(kept).isSubsetOf(series).endsWith(series.get(299)).doesNotContain(series.get(1));
    assertThat(notes).hasContent("mine");
  }

  @Test
  void aFileCutAnywhereGivesEachWholeFrame() throws IOException {
    List<HeapSnapshot> series = series(4, 60);
    Path file = record(series, 1 << 20).get(0);
    byte[] whole = Files.readAllBytes(file);
    int frames = 0;
    int end = 12;
    for (int length = end; length <= whole.length; length++) {
      if (end < whole.length && length == end + frameLength(whole, end)) {
        end = length;
        frames++;
      }
      Recording cut = Recording.read(Files.write(file, Arrays.copyOf(whole, length)));

      // The first frame and the last say what has become of the run.
      assertThat(cut.snapshots())
          .containsExactlyElementsOf(series.subList(0, Math.max(0, Math.min(4, frames - 1))));
      assertThat(cut.runs())
          .map(run -> cut.endOf(run).kind())
          .isEqualTo(
              frames == 0
                  ? List.of()
                  : List.of(frames < 6 ? RunEnd.Kind.ABRUPT : RunEnd.Kind.CLEAN));
      assertThat(cut.warnings()).hasSize(length == end ? 0 : 1);
    }
    assertThat(frames).isEqualTo(6);
  }

  private static int frameLength(byte[] file, int at) {
    return 8 + Integer.reverseBytes(ByteBuffer.wrap(file).getInt(at));
  }

  @Test
  void aCorruptedFrameCostsItselfAlone() throws IOException {
    List<HeapSnapshot> series = series(4, 300);
    Path file = record(series, 1 << 20).get(0);
    byte[] whole = Files.readAllBytes(file);
    int first = 12 + frameLength(whole, 12);
    int second = first + frameLength(whole, first);
    for (int at = second; at < second + frameLength(whole, second); at++) {
      byte[] damaged = whole.clone();
      damaged[at] ^= 0x41;
      Recording recording = Recording.read(Files.write(file, damaged));

      assertThat(recording.snapshots())
          .containsExactly(series.get(0), series.get(2), series.get(3));
      assertThat(recording.warnings()).singleElement().asString().contains("corrupted");
    }
  }

  @Test
  void aSnapshotFileIsARecording() throws IOException {
    HeapSnapshot snapshot = series(1, 10).get(0);
    snapshot.writeTo(folder.resolve("one"));

    assertThat(Recording.read(folder.resolve("one")).snapshots()).containsExactly(snapshot);
  }

  @Test
  void whatIsNoRecordingIsNamed() throws IOException {
    assertThatIOException()
        .isThrownBy(() -> Recording.read(folder))
        .withMessageContaining("no *.heapstats");
    Path file = Files.writeString(folder.resolve("a.heapstats"), "a page of text");
    assertThatIOException()
        .isThrownBy(() -> Recording.read(file))
        .withMessageContaining("not a HeapStats file");
    assertThatIOException()
        .isThrownBy(() -> Recording.read(folder))
        .withMessageContaining("not a HeapStats file");
  }

  @Test
  void theReleasedRecordingOpensWhole() throws IOException {
    Recording recording =
        Recording.read(Path.of(System.getProperty("released"), "recording-v1.heapstats"));

    assertThat(recording.warnings()).isEmpty();
    assertThat(recording.snapshots())
        .hasSizeGreaterThan(5)
        .last()
        .satisfies(
            last -> assertThat(last.instancesOf("scenarios.Exhaustion$Block")).isGreaterThan(5000));
    assertThat(recording.alerts())
        .map(Alert::kind)
        .contains(Alert.Kind.GROWTH, Alert.Kind.HEAP_THRESHOLD);
    assertThat(recording.alerts())
        .allSatisfy(alert -> assertThat(alert.headline()).doesNotContain("\\u000a").endsWith("."))
        .anySatisfy(alert -> assertThat(alert.evidence()).contains("Exhaustion.HOARD"));
    assertThat(recording.figures().get(0).get(Figure.HEAP_MAX)).hasValue(64 << 20);
    Incident last = recording.incidents().get(recording.incidents().size() - 1);
    assertThat(recording.endOf(last.jvm()).kind()).isEqualTo(RunEnd.Kind.UNKNOWN);
    assertThat(last.isProvisional()).isFalse();
    assertThat(last.toString()).contains("Exhaustion.HOARD", "Exhaustion.exhaust", "-Xmx64m");
  }

  /** With a right checksum, any content must give a result or be left out. */
  @Test
  void framesWithRandomDamageAreReadOrLeftOut() throws IOException {
    List<byte[]> frames = new ArrayList<>();
    try (FrameFile file =
        new FrameFile(Path.of(System.getProperty("released"), "recording-v1.heapstats"))) {
      file.scan((position, message) -> frames.add(message));
    }
    try (FrameFile file = new FrameFile(record(series(1, 10), 1 << 20).get(0))) {
      file.scan((position, message) -> frames.add(message));
    }
    Random random = new Random(1);
    int leftOut = 0;
    for (int round = 0; round < 60 * Integer.getInteger("fuzz"); round++) {
      Path part = folder.resolve("" + round);
      try (OutputStream out = Files.newOutputStream(part)) {
        out.write(SnapshotFile.content(frames.get(0)));
        for (byte[] frame : frames) {
          byte[] damaged = frame.clone();
          damaged[8 + random.nextInt(Math.min(frame.length - 8, 1 << random.nextInt(18)))] =
              (byte) random.nextInt();
          byte[] file = SnapshotFile.content(random.nextBoolean() ? damaged : frame);
          out.write(file, 12, file.length - 12);
        }
      }
      Recording recording = Recording.read(part);
      assertThat(recording.incidents()).allMatch(incident -> !incident.toString().isEmpty());
      leftOut += recording.warnings().size();
    }
    assertThat(leftOut).isPositive();
  }
}
