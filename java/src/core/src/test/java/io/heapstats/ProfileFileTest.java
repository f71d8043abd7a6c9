package io.heapstats;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.heapstats.internal.profile.ProfileContent;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProfileFileTest {
  private static final Path RELEASED = Path.of(System.getProperty("released"));
  private static final Path GOLDEN = RELEASED.resolve("profile-v1.heapstats");

  @TempDir Path folder;

  @Test
  void version1OpensWholeWithNoNativeLibrary() throws IOException {
    HeapProfile golden = HeapProfile.read(GOLDEN);
    Holding top = golden.holdings().get(0);

    assertThat(top.field()).contains("Golden.ORDERS");
    assertThat(top.bytes()).isEqualTo(golden.bytesUnder("Golden", "ORDERS")).isEqualTo(9264800);
    assertThat(top.classes())
        .anyMatch(it -> it.name().equals("Golden$Order") && it.instances() == 10_000);
    assertThat(top.trace().toString())
        .contains("static field Golden.ORDERS", "HashMap value: Golden$Order");
    assertThat(top.allocationSites().get(0).toString()).contains("Golden.main");
    assertThat(golden.holdings().get(1).name()).isEqualTo("Golden.BUFFER");
    assertThat(golden.jvm().collector() + golden.scope() + golden.engine())
        .isEqualTo("G1LIVEDIRECT");
    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("libheapstats");
  }

  @Test
  void aDifferenceSaysIfMuchHadNoHolderInOneProfile() throws IOException {
    HeapProfile whole = HeapProfile.read(GOLDEN);
    ByteBuffer message = ByteBuffer.wrap(whole.content.message.clone()).order(LITTLE_ENDIAN);
    int total =
        IntStream.range(0, message.limit() - 7)
            .filter(at -> message.getLong(at) == whole.totalBytes())
            .findFirst()
            .orElseThrow();
    message.putLong(total, whole.totalBytes() + (8 << 20));
    HeapProfile patchy = new HeapProfile(new ProfileContent(message.array()));

    assertThat(whole.since(whole).warnings()).isEmpty();
    assertThat(whole.since(patchy).toString()).contains("earlier profile has 8.0 MB", "gained");
    assertThat(patchy.since(whole).toString()).contains("later profile has 8.0 MB", "lost");
  }

  @Test
  void aSnapshotAndAProfileAreToldApart() {
    assertThatIOException()
        .isThrownBy(() -> HeapProfile.read(RELEASED.resolve("snapshot-v1.heapstats")))
        .withMessageContaining("holds a snapshot");
    assertThatIOException()
        .isThrownBy(() -> HeapSnapshot.read(GOLDEN))
        .withMessageContaining("holds a profile");
  }

  @Test
  void damageUnderAValidChecksumIsRefusedOrHarmless() throws IOException {
    byte[] whole = Files.readAllBytes(GOLDEN);
    HeapProfile golden = HeapProfile.read(GOLDEN);
    Path file = folder.resolve("damaged.heapstats");
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 400; round++) {
      byte[] damaged = whole.clone();
      for (int i = random.nextInt(3); i >= 0; i--) {
        damaged[20 + random.nextInt(damaged.length - 20)] = (byte) random.nextInt(256);
      }
      CRC32 crc = new CRC32();
      crc.update(damaged, 20, damaged.length - 20);
      Files.write(
          file,
          ByteBuffer.wrap(damaged).order(LITTLE_ENDIAN).putInt(16, (int) crc.getValue()).array());
      try {
        HeapProfile read = HeapProfile.read(file);
        assertThat(read + "" + read.jvm() + read.since(golden) + read.unplacedBytes()).isNotEmpty();
        assertThat(read.holdings())
            .allMatch(it -> !(it.trace() + "" + it.allocationSites()).isEmpty());
      } catch (IOException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(100, 399);
  }

  /** The numbers are those of the fields in pprof's profile.proto. */
  @Test
  void pprofsTopEntryIsTheLargestHolding() throws IOException {
    HeapProfile golden = HeapProfile.read(GOLDEN);
    Path file = folder.resolve("heap.pb.gz");
    golden.writePprof(file);
    UnknownFieldSet profile;
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      profile = UnknownFieldSet.parseFrom(in);
    }
    List<String> strings =
        profile.getField(6).getLengthDelimitedList().stream()
            .map(ByteString::toStringUtf8)
            .toList();
    Map<Long, String> functions = new HashMap<>();
    for (UnknownFieldSet function : messages(profile, 5)) {
      functions.put(number(function, 1, 0), strings.get((int) number(function, 2, 0)));
    }
    Map<Long, String> locations = new HashMap<>();
    for (UnknownFieldSet location : messages(profile, 4)) {
      locations.put(
          number(location, 1, 0), functions.get(number(messages(location, 4).get(0), 1, 0)));
    }
    Map<String, Long> flat = new HashMap<>();
    for (UnknownFieldSet sample : messages(profile, 2)) {
      flat.merge(locations.get(number(sample, 1, 0)), number(sample, 2, 1), Long::sum);
    }

    assertThat(messages(profile, 1))
        .map(type -> strings.get((int) number(type, 1, 0)))
        .containsExactly("inuse_objects", "inuse_space");
    assertThat(Collections.max(flat.entrySet(), Map.Entry.comparingByValue()))
        .isEqualTo(Map.entry("Golden.ORDERS", golden.holdings().get(0).bytes()));
    assertThat(flat.values().stream().mapToLong(it -> it).sum()).isEqualTo(golden.totalBytes());
  }

  private static long number(UnknownFieldSet message, int field, int position) {
    return message.getField(field).getVarintList().get(position);
  }

  private static List<UnknownFieldSet> messages(UnknownFieldSet message, int field)
      throws IOException {
    List<UnknownFieldSet> all = new ArrayList<>();
    for (ByteString bytes : message.getField(field).getLengthDelimitedList()) {
      all.add(UnknownFieldSet.parseFrom(bytes));
    }
    return all;
  }
}
