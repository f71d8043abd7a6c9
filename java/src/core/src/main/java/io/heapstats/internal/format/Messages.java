package io.heapstats.internal.format;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.schema.Message;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Between bytes and the root of the schema. */
public final class Messages {
  private Messages() {}

  public static Message of(byte[] bytes) {
    return Message.getRootAsMessage(ByteBuffer.wrap(bytes));
  }

  /** A message whose one field, which {@code field} adds, is at {@code offset}. */
  public static byte[] finish(
      FlatBufferBuilder out, ObjIntConsumer<FlatBufferBuilder> field, int offset) {
    Message.startMessage(out);
    field.accept(out, offset);
    Message.finishMessageBuffer(out, Message.endMessage(out));
    return out.sizedByteArray();
  }

  public static byte[] copy(ByteBuffer vector) {
    byte[] bytes = new byte[vector.remaining()];
    vector.get(bytes);
    return bytes;
  }

  /** The elements of a vector, as an unmodifiable list. */
  public static <T> List<T> list(int length, IntFunction<T> element) {
    List<T> list = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      list.add(element.apply(i));
    }
    return Collections.unmodifiableList(list);
  }

  /** An unmodifiable copy, with each element converted. */
  public static <S, T> List<T> map(List<S> sources, Function<S, T> convert) {
    return list(sources.size(), i -> convert.apply(sources.get(i)));
  }

  /** An unmodifiable list that decodes each element on access. */
  public static <S, T> List<T> view(List<S> sources, Function<S, T> decode) {
    return view(sources.size(), index -> decode.apply(sources.get(index)));
  }

  /** Likewise for the elements of a vector. */
  public static <T> List<T> view(int length, IntFunction<T> element) {
    return new AbstractList<T>() {
      @Override
      public T get(int index) {
        if (index < 0 || index >= length) {
          throw new IndexOutOfBoundsException(
              "There is no element " + index + " among " + length + ".");
        }
        return element.apply(index);
      }

      @Override
      public int size() {
        return length;
      }
    };
  }

  /** Null if {@code name} is a constant of a later release. */
  public static <E extends Enum<E>> @Nullable E constant(Class<E> type, String name) {
    return EnumSet.allOf(type).stream().filter(it -> it.name().equals(name)).findAny().orElse(null);
  }

  /**
   * Strings that many parts of one message may point at. Each is kept once, and a small message
   * cannot decode into a huge one.
   */
  public static final class SharedTexts {
    private static final int MAX_EXPANSION = 200;

    private final Map<String, String> known = new HashMap<>();
    private long unspent;

    public SharedTexts(byte[] message) {
      unspent = (long) MAX_EXPANSION * message.length;
    }

    public String of(String text) {
      // So that there are no more uses than offsets would fit in the message.
      unspent -= Math.max(MAX_EXPANSION, text.length());
      SnapshotCheck.require(unspent >= 0);
      return known.computeIfAbsent(text, same -> same);
    }

    public List<String> list(int length, IntFunction<String> element) {
      return Messages.list(length, i -> of(element.apply(i)));
    }
  }
}
