package io.heapstats;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotFileTest {
  private static final Path GOLDEN =
      Path.of(System.getProperty("released"), "snapshot-v1.heapstats");

  @TempDir Path folder;
  private Path file;
  private byte[] small;

  @BeforeEach
  void writeASmallFile() throws IOException {
    file = folder.resolve("a.heapstats");
    new Snapshots().add(1, "[B", 3).add(2, "Größe", 1).build().writeTo(file);
    small = Files.readAllBytes(file);
  }

  private void refuses(byte[] content, String cause) throws IOException {
    Files.write(file, content);
    assertThatIOException()
        .isThrownBy(() -> HeapSnapshot.read(file))
        .withMessageContainingAll(file.toString(), cause);
  }

  private static byte[] withInt(byte[] content, int offset, int value) {
    return ByteBuffer.wrap(content.clone()).order(LITTLE_ENDIAN).putInt(offset, value).array();
  }

  @Test
  void version1OpensWholeWithNoNativeLibrary() throws IOException {
    HeapSnapshot golden = HeapSnapshot.read(GOLDEN);

    assertThat(golden.instancesOf("Golden$Order")).isEqualTo(1000);
    assertThat(golden.bytesOf("Golden$Order")).isEqualTo(16_000);
    assertThat(golden.instancesOfSubtypes(Runnable.class)).isGreaterThan(1000);
    assertThat(golden.references())
        .anyMatch(row -> row.from().name().equals("[LGolden$Order;") && row.count() == 1000);
    assertThat(golden.loaders())
        .anyMatch(loader -> loader.info().name().equals("shop v12") && loader.instances() == 1013);
    assertThat(golden.jvm().collector() + golden.scope() + golden.engine())
        .isEqualTo("G1LIVEDIRECT");
    assertThat(golden.pause()).isPositive();
    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("libheapstats");

    golden.writeTo(file);
    assertThat(HeapSnapshot.read(file)).isEqualTo(golden);
    try (var files = Files.list(folder)) {
      assertThat(files).containsExactly(file);
    }
  }

  @Test
  void eachKindOfBadFileIsNamed() throws IOException {
    refuses(new byte[0], "empty");
    refuses("JAVA PROFILE 1.0.2\0 and so on".getBytes(UTF_8), "a graph or a heap dump");
    refuses("Some notes, and so on".getBytes(UTF_8), "not a HeapStats file");
    refuses(withInt(small, 8, 2), "format version 2");
    refuses(withInt(small, 12, -1), "4,294,967,295");
    refuses(withInt(small, 12, 200 << 20), "cut short");
    refuses(Arrays.copyOf(small, small.length + 1), "more than one snapshot");
    assertThatIOException()
        .isThrownBy(() -> HeapSnapshot.read(folder))
        .withMessageContaining("folder");
  }

  @Test
  void aCutAtAnyByteIsNamed() throws IOException {
    for (int length = 1; length < small.length; length++) {
      refuses(Arrays.copyOf(small, length), "cut short");
    }
  }

  @Test
  void aFlipOfAnyBitIsNoticed() throws IOException {
    for (int bit = 0; bit < small.length * 8; bit++) {
      byte[] flipped = small.clone();
      flipped[bit / 8] ^= (byte) (1 << (bit % 8));
      refuses(flipped, bit < 16 * 8 ? "Cannot read" : "checksum");
    }
  }

  @Test
  void damageUnderAValidChecksumIsRefusedOrHarmless() throws IOException {
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
      byte[] damaged = small.clone();
      for (int i = random.nextInt(3); i >= 0; i--) {
        damaged[20 + random.nextInt(damaged.length - 20)] = (byte) random.nextInt(256);
      }
      CRC32 crc = new CRC32();
      crc.update(damaged, 20, damaged.length - 20);
      Files.write(file, withInt(damaged, 16, (int) crc.getValue()));
      try {
        HeapSnapshot read = HeapSnapshot.read(file);
        assertThat(read + "" + read.loaders() + read.references() + read.jvm() + read.since(read))
            .isNotEmpty();
        assertThat(read.instancesOfSubtypes(Map.class)).isZero();
      } catch (IOException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1000, 2999);
  }

  @Test
  void aSmallFileCannotDecodeIntoAHugeSnapshot() throws IOException {
    new Snapshots().add(1, "x".repeat(60_000), 0).repeatLast(100_000).build().writeTo(file);
    refuses(Files.readAllBytes(file), "no valid snapshot");
  }

  @Test
  void aScopeOfANewerReleaseIsNamed() throws IOException {
    Snapshots newer = new Snapshots();
    newer.scope = 99;
    newer.build().writeTo(file);
    refuses(Files.readAllBytes(file), "newer release");
  }

  @Test
  void writingToNoFileIsRefused() throws IOException {
    HeapSnapshot snapshot = HeapSnapshot.read(file);
    assertThatIOException()
        .isThrownBy(() -> snapshot.writeTo(folder))
        .withMessageContaining("folder");
    assertThatIOException()
        .isThrownBy(() -> snapshot.writeTo(folder.resolve("no/a")))
        .withMessageContaining("does not exist");
  }
}
