package io.heapstats.internal.format;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import io.heapstats.internal.text.Text;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A header and one frame, as {@code docs/format.md} describes them. */
public final class SnapshotFile {
  private static final byte[] MAGIC = "HEAPSTAT".getBytes(US_ASCII);
  private static final int VERSION = 1;
  private static final int VERSION_AT = 8;
  static final int LENGTH_AT = 12;
  private static final int CHECKSUM_AT = 16;
  private static final int MESSAGE_AT = 20;

  /** A million classes take about 150 MB. */
  static final int MAX_MESSAGE_BYTES = 256 << 20;

  /** Each write waits for the disk. */
  private static final int COPIED_AT_ONCE = 256 << 10;

  private SnapshotFile() {}

  public static void write(Path file, byte[] message) throws IOException {
    if (message.length > MAX_MESSAGE_BYTES) {
      throw new IOException("Cannot write " + file + ": it would be over the limit of 256 MB.");
    }
    replace(file, header(), frame(message));
  }

  /** Makes {@code parts} the content of {@code file}, in one step or not at all. */
  public static void replace(Path file, byte[]... parts) throws IOException {
    List<InputStream> all = Messages.list(parts.length, i -> new ByteArrayInputStream(parts[i]));
    replace(file, new SequenceInputStream(Collections.enumeration(all)));
  }

  /** The file that a write to {@code file} replaces. It throws if none can be written there. */
  public static Path requirePlace(Path file) throws IOException {
    Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    if (Files.exists(target) && !Files.isRegularFile(target)) {
      throw new IOException("Cannot write " + file + ": it is a folder or a device, not a file.");
    }
    if (!Files.isDirectory(target.resolveSibling("."))) {
      throw new NoSuchFileException(file.toString(), null, "its folder does not exist");
    }
    return target;
  }

  /** Makes the rest of {@code content} that of {@code file}, in one step or not at all. */
  public static void replace(Path file, InputStream content) throws IOException {
    Path target = requirePlace(file);
    long unique = ThreadLocalRandom.current().nextLong();
    Path draft = target.resolveSibling(Text.format(".heapstats-%016x.tmp", unique));
    try {
      try (OutputStream out = Files.newOutputStream(draft, CREATE_NEW, WRITE, SYNC)) {
        byte[] buffer = new byte[COPIED_AT_ONCE];
        for (int length = content.read(buffer); length >= 0; length = content.read(buffer)) {
          out.write(buffer, 0, length);
        }
      }
      Files.move(draft, target, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** What {@link #write} would put into a file. */
  public static byte[] content(byte[] message) {
    byte[] frame = frame(message);
    return ByteBuffer.allocate(LENGTH_AT + frame.length).put(header()).put(frame).array();
  }

  private static byte[] header() {
    ByteBuffer header = ByteBuffer.allocate(LENGTH_AT).order(ByteOrder.LITTLE_ENDIAN);
    return header.put(MAGIC).putInt(VERSION).array();
  }

  private static byte[] frame(byte[] message) {
    ByteBuffer frame = ByteBuffer.allocate(MESSAGE_AT - LENGTH_AT + message.length);
    frame.order(ByteOrder.LITTLE_ENDIAN).putInt(message.length).putInt(checksum(message));
    return frame.put(message).array();
  }

  /** The file's message, which has passed {@link SnapshotCheck}. */
  public static byte[] read(Path file) throws IOException {
    return read(file, SnapshotCheck::faultIn);
  }

  /** The file's message, which has passed {@link ProfileCheck}. */
  public static byte[] readProfile(Path file) throws IOException {
    return read(file, ProfileCheck::faultIn);
  }

  private static byte[] read(Path file, Function<byte[], @Nullable String> faultIn)
      throws IOException {
    long size = Files.size(file);
    if (!Files.isRegularFile(file)) {
      throw unreadable(file, "it is a folder or a device, not a file");
    }
    try (DataInputStream in = new DataInputStream(Files.newInputStream(file))) {
      byte[] start = new byte[(int) Math.min(size, MESSAGE_AT)];
      in.readFully(start);
      ByteBuffer head = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
      checkHeader(file, head, MESSAGE_AT);
      byte[] message = new byte[messageLength(file, head, size - MESSAGE_AT)];
      in.readFully(message);
      if (checksum(message) != head.getInt(CHECKSUM_AT)) {
        throw unreadable(file, "it is corrupted, as its checksum does not match");
      }
      String fault = faultIn.apply(message);
      if (fault != null) {
        throw unreadable(file, fault);
      }
      return message;
    }
  }

  static void checkHeader(Path file, ByteBuffer head, int needed) throws IOException {
    int size = head.capacity();
    if (size == 0) {
      throw unreadable(file, "it is empty");
    }
    byte[] magic = new byte[Math.min(size, MAGIC.length)];
    head.get(magic);
    if (!Arrays.equals(magic, Arrays.copyOf(MAGIC, magic.length))) {
      boolean isGraph = new String(magic, US_ASCII).matches("HEAPGRPH|JAVA PRO");
      throw unreadable(
          file,
          isGraph
              ? "it is a graph or a heap dump. Open it with HeapGraph.read, or give it to leaks,"
                  + " explore or view"
              : "it is not a HeapStats file");
    }
    long version = size < LENGTH_AT ? VERSION : Integer.toUnsignedLong(head.getInt(VERSION_AT));
    if (version > VERSION) {
      throw unreadable(
          file,
          Text.format(
              "it has format version %d, which is newer than this release's %d. Upgrade HeapStats",
              version, VERSION));
    }
    if (version == 0) {
      throw unreadable(file, "it is corrupted, as there is no format version 0");
    }
    if (size < needed) {
      throw unreadable(file, "it is cut short (truncated) inside its header");
    }
  }

  private static int messageLength(Path file, ByteBuffer head, long present) throws IOException {
    long claimed = Integer.toUnsignedLong(head.getInt(LENGTH_AT));
    String lengths = Text.format("it claims a length of %,d bytes and has %,d", claimed, present);
    if (claimed > MAX_MESSAGE_BYTES) {
      throw unreadable(file, lengths + ", and the limit is 256 MB, so it is corrupted");
    }
    if (claimed > present) {
      throw unreadable(file, lengths + ", so it is cut short (truncated)");
    }
    if (claimed < present) {
      throw unreadable(
          file,
          lengths
              + ", so it is corrupted or holds more than one snapshot or profile. For a recording,"
              + " use Recording.read");
    }
    return (int) claimed;
  }

  static int checksum(byte[] message) {
    CRC32 crc = new CRC32();
    crc.update(message, 0, message.length);
    return (int) crc.getValue();
  }

  public static IOException unreadable(Path file, String why) {
    return new IOException("Cannot read " + Text.printable(file.toString()) + ": " + why + ".");
  }
}
