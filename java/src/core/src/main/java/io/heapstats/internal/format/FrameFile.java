package io.heapstats.internal.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.heapstats.internal.text.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the whole frames of a recording's file, whatever lies between or after them. */
public final class FrameFile implements Closeable {
  private static final int HEAD_BYTES = 8;

  /** Each message has it, after its first four bytes. */
  private static final byte[] IDENTIFIER = "HPST".getBytes(US_ASCII);

  private static final int IDENTIFIER_AT = HEAD_BYTES + 4;
  private static final int SEARCH_BYTES = 1 << 12;
  private static final int MAX_GAPS = 100;

  private final Path file;
  private final SeekableByteChannel channel;
  private final long size;

  /** Gets each whole frame. */
  public interface Visitor {
    void frame(long position, byte[] message) throws IOException;
  }

  public FrameFile(Path file) throws IOException {
    this.file = file;
    size = Files.size(file);
    if (!Files.isRegularFile(file)) {
      throw SnapshotFile.unreadable(file, "it is a device or a pipe, not a file");
    }
    channel = Files.newByteChannel(file);
  }

  /** Returns what it has skipped, in words. */
  public List<String> scan(Visitor visitor) throws IOException {
    SnapshotFile.checkHeader(
        file, numbers(read(0, SnapshotFile.LENGTH_AT)), SnapshotFile.LENGTH_AT);
    List<String> skipped = new ArrayList<>();
    int failures = 0;
    long gapStart = -1;
    for (long at = SnapshotFile.LENGTH_AT; gapStart >= 0 || at < size; ) {
      byte[] message = at < size ? messageAt(at) : null;
      if (gapStart >= 0 && (message != null || at >= size)) {
        String what = at < size ? "corrupted" : "cut short (truncated) or corrupted";
        skipped.add(Text.format("%,d bytes from %,d on are %s", at - gapStart, gapStart, what));
        gapStart = -1;
      }
      if (message != null) {
        visitor.frame(at, message);
        at += HEAD_BYTES + message.length;
      } else if (at < size) {
        gapStart = gapStart < 0 ? at : gapStart;
        at = ++failures < MAX_GAPS ? nextCandidate(at + 1) : size;
      }
    }
    return skipped;
  }

  /** Null unless a whole frame starts there. */
  public byte @Nullable [] messageAt(long position) throws IOException {
    byte[] start = read(position, IDENTIFIER_AT + IDENTIFIER.length);
    if (!hasIdentifier(start, 0)) {
      return null;
    }
    ByteBuffer head = numbers(start);
    long length = Integer.toUnsignedLong(head.getInt(0));
    if (length > Math.min(SnapshotFile.MAX_MESSAGE_BYTES, size - position - HEAD_BYTES)) {
      return null;
    }
    byte[] message = read(position + HEAD_BYTES, (int) length);
    return length > 0 && SnapshotFile.checksum(message) == head.getInt(4) ? message : null;
  }

  private long nextCandidate(long from) throws IOException {
    for (long start = from; start < size; start += SEARCH_BYTES) {
      byte[] window = read(start, SEARCH_BYTES + IDENTIFIER_AT + IDENTIFIER.length);
      for (int i = 0; i < SEARCH_BYTES; i++) {
        if (hasIdentifier(window, i)) {
          return start + i;
        }
      }
    }
    return size;
  }

  private static boolean hasIdentifier(byte[] bytes, int frame) {
    int at = frame + IDENTIFIER_AT;
    return at + IDENTIFIER.length <= bytes.length
        && bytes[at] == IDENTIFIER[0]
        && Arrays.equals(IDENTIFIER, Arrays.copyOfRange(bytes, at, at + IDENTIFIER.length));
  }

  /** Fewer bytes at the file's end. */
  private byte[] read(long position, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate((int) Math.max(0, Math.min(length, size - position)));
    channel.position(position);
    while (buffer.hasRemaining()) {
      if (channel.read(buffer) < 0) {
        throw SnapshotFile.unreadable(file, "it was cut short while it was read");
      }
    }
    return buffer.array();
  }

  private static ByteBuffer numbers(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
