package io.heapstats.internal.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heapstats.internal.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/**
 * Writes a profile in the format of pprof, which is a protocol buffer in gzip. A sample's stack is
 * the fields of its path as far as the one in which it piles up, and its label is its class.
 */
public final class Pprof {
  // The numbers of the fields in pprof's profile.proto.
  private static final int SAMPLE_TYPE = 1;
  private static final int SAMPLE = 2;
  private static final int LOCATION = 4;
  private static final int FUNCTION = 5;
  private static final int STRING_TABLE = 6;
  private static final int TIME_NANOS = 9;
  private static final int DEFAULT_SAMPLE_TYPE = 14;
  private static final int LOCATIONS_OF_SAMPLE = 1;
  private static final int VALUES_OF_SAMPLE = 2;
  private static final int LABEL_OF_SAMPLE = 3;
  private static final int LINE_OF_LOCATION = 4;

  private static final String LIGHT_PATHS = "other paths";

  private final Table profile = new Table();
  private final Map<String, Long> strings = new LinkedHashMap<>();
  private final Map<String, Long> functions = new HashMap<>();

  /** One message of a protocol buffer. */
  private static final class Table {
    private static final int WITH_LENGTH = 2;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    /** A message whose first fields are these numbers. */
    static Table of(long... numbers) {
      Table table = new Table();
      IntStream.range(0, numbers.length).forEach(i -> table.add(i + 1, numbers[i]));
      return table;
    }

    Table add(int field, long number) {
      varint((long) field << 3);
      varint(number);
      return this;
    }

    Table add(int field, Table inner) {
      return add(field, inner.out.toByteArray());
    }

    Table add(int field, byte[] bytes) {
      varint((long) field << 3 | WITH_LENGTH);
      varint(bytes.length);
      out.write(bytes, 0, bytes.length);
      return this;
    }

    private void varint(long number) {
      long left = number;
      for (; (left & ~0x7fL) != 0; left >>>= 7) {
        out.write((int) left | 0x80);
      }
      out.write((int) left);
    }
  }

  private Pprof() {
    string("");
  }

  /** The bytes of the file. {@code attribution} is that of {@code content} alone. */
  public static byte[] of(ProfileContent content, Attribution attribution) throws IOException {
    Pprof pprof = new Pprof();
    pprof.write(content, attribution);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(file)) {
      pprof.profile.out.writeTo(out);
    }
    return file.toByteArray();
  }

  private void write(ProfileContent content, Attribution attribution) {
    profile.add(SAMPLE_TYPE, Table.of(string("inuse_objects"), string("count")));
    profile.add(SAMPLE_TYPE, Table.of(string("inuse_space"), string("bytes")));
    profile.add(DEFAULT_SAMPLE_TYPE, string("inuse_space"));
    profile.add(TIME_NANOS, TimeUnit.MILLISECONDS.toNanos(content.takenAtMillis()));
    PathTree tree = attribution.tree;
    for (PathNode node : tree.nodes()) {
      List<String> stack = new ArrayList<>();
      for (PathNode at = attribution.startOf(node); at != null; at = at.parent) {
        if (at.parent == null || attribution.fieldOf(at) != null) {
          stack.add(attribution.nameOf(at));
        }
      }
      sample(stack, node.hop.type, node.ownInstances(0), node.ownBytes(0));
      sample(
          stack,
          LIGHT_PATHS,
          node.instances(0) - node.ownInstances(0),
          node.bytes(0) - node.ownBytes(0));
    }
    sample(
        Collections.singletonList(LIGHT_PATHS),
        LIGHT_PATHS,
        tree.restInstances(0),
        tree.restBytes(0));
    strings.keySet().forEach(text -> profile.add(STRING_TABLE, text.getBytes(UTF_8)));
  }

  /** {@code stack} is innermost first. */
  private void sample(List<String> stack, String type, long instances, long bytes) {
    if (bytes > 0) {
      Table sample = new Table();
      stack.forEach(name -> sample.add(LOCATIONS_OF_SAMPLE, location(name)));
      sample.add(VALUES_OF_SAMPLE, instances).add(VALUES_OF_SAMPLE, bytes);
      profile.add(SAMPLE, sample.add(LABEL_OF_SAMPLE, Table.of(string("class"), string(type))));
    }
  }

  /** Each name has one function and one location, both with the same id. */
  private long location(String name) {
    return functions.computeIfAbsent(
        name,
        key -> {
          long id = functions.size() + 1L;
          profile.add(FUNCTION, Table.of(id, string(name)));
          profile.add(LOCATION, Table.of(id).add(LINE_OF_LOCATION, Table.of(id)));
          return id;
        });
  }

  private long string(String text) {
    return strings.computeIfAbsent(Text.printable(text), key -> (long) strings.size());
  }
}
