package io.heapstats.web.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.heapstats.internal.format.Messages;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Trees of maps, lists, numbers and strings, as JSON. */
final class Json {
  private static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          // By default it leaves buffers in thread locals of the host's threads.
          .disable(JsonFactory.Feature.USE_THREAD_LOCAL_FOR_BUFFER_RECYCLING)
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .build();

  private Json() {}

  /** Of a name and its value in turn. */
  static Map<String, @Nullable Object> object(@Nullable Object... pairs) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      object.put(String.valueOf(pairs[i]), pairs[i + 1]);
    }
    return object;
  }

  /** Each element is made only while it is written. */
  static <T> List<Object> array(List<T> sources, Function<T, Object> element) {
    return Messages.view(sources, element);
  }

  /** A tree that keeps nothing of what {@code tree} was made from. */
  static Object copy(Object tree) {
    if (tree instanceof List) {
      return Messages.map((List<?>) tree, Json::copy);
    } else if (tree instanceof Map) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
      ((Map<?, ?>) tree)
          .forEach((name, value) -> copy.put(name, value == null ? null : copy(value)));
      return copy;
    }
    return tree;
  }

  static <T> List<T> first(int limit, List<T> all) {
    return all.subList(0, Math.min(limit, all.size()));
  }

  static byte[] bytes(Object tree) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
      write(out, tree);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return bytes.toByteArray();
  }

  private static void write(JsonGenerator out, @Nullable Object value) throws IOException {
    if (value instanceof Map) {
      out.writeStartObject();
      for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
        out.writeFieldName(String.valueOf(field.getKey()));
        write(out, field.getValue());
      }
      out.writeEndObject();
    } else if (value instanceof List) {
      out.writeStartArray();
      for (Object element : (List<?>) value) {
        write(out, element);
      }
      out.writeEndArray();
    } else if (value instanceof Duration) {
      out.writeNumber(((Duration) value).toNanos() / 1e6);
    } else if (value instanceof Enum || value instanceof Instant) {
      out.writeString(value.toString());
    } else {
      out.writeObject(value);
    }
  }
}
