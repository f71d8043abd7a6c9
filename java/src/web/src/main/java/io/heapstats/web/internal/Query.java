package io.heapstats.web.internal;

import io.heapstats.Scope;
import io.heapstats.internal.jni.Grouping;
import io.heapstats.internal.jni.Listing;
import io.heapstats.internal.jni.Subjects;
import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parameters of a request. A bad one gives a {@link Refusal} that names it. */
final class Query {
  private static final int MAX_LIMIT = 10_000;

  private final Map<String, String> values = new HashMap<>();

  Query(String encoded, List<String> known) {
    for (String pair : encoded.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      String name = decode(parts[0]);
      // Some clients add an underscore, to get past caches.
      if (pair.isEmpty() || name.equals("_")) {
        continue;
      }
      if (!known.contains(name)) {
        String those = known.isEmpty() ? "none" : String.join(", ", known);
        throw new Refusal(400, "There is no parameter " + name + ". This route has " + those + ".");
      } else if (values.put(name, parts.length < 2 ? "" : decode(parts[1])) != null) {
        throw new Refusal(400, "Give " + name + " once.");
      }
    }
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, "UTF-8");
    } catch (UnsupportedEncodingException | IllegalArgumentException e) {
      throw new Refusal(400, "The query has a bad percent sign.");
    }
  }

  @Nullable Long optionalNumber(String name) {
    return values.containsKey(name) ? Long.valueOf(number(name)) : null;
  }

  long number(String name) {
    String value = values.getOrDefault(name, "");
    if (!value.matches("\\d{1,18}")) {
      throw refused(name, "a whole number");
    }
    return Long.parseLong(value);
  }

  /** Empty if it is missing. */
  String text(String name) {
    return values.getOrDefault(name, "");
  }

  /** Whether it is about a loader, and not a class. */
  boolean hasLoader() {
    if (values.containsKey("loader") && values.containsKey("class")) {
      throw new Refusal(400, "Give class or loader, and not both.");
    }
    return values.containsKey("loader");
  }

  int limit() {
    long limit = values.containsKey("limit") ? number("limit") : 500;
    if (limit < 1 || limit > MAX_LIMIT) {
      throw refused("limit", "from 1 to " + MAX_LIMIT);
    }
    return (int) limit;
  }

  Scope scope() {
    return Scope.valueOf(oneOf("scope", "live", "all", "marked").toUpperCase(Locale.ROOT));
  }

  /** It must be there. */
  String name(String name) {
    if (text(name).trim().isEmpty()) {
      throw refused(name, "a name");
    }
    return text(name);
  }

  @Nullable Long graph() {
    return optionalNumber("graph");
  }

  long start() {
    return values.containsKey("start") ? number("start") : 0;
  }

  /** The object that a {@link #listing} is about; 0 for none. */
  long subject() {
    return values.containsKey("object") ? number("object") : 0;
  }

  Listing listing() {
    String list = oneOf("list", "retained", "references", "referrers");
    if (values.containsKey("class")
        && (values.containsKey("object") || values.containsKey("list"))) {
      throw new Refusal(400, "Give class, or object and list, and not both.");
    } else if (values.containsKey("class")) {
      return Listing.of(Subjects.named(name("class"), 0));
    } else if (list.equals("retained")) {
      return Listing.of(Listing.Kind.DOMINATED, subject());
    } else if (subject() == 0) {
      throw refused("object", "the id of one");
    }
    return Listing.of(Listing.Kind.valueOf(list.toUpperCase(Locale.ROOT)), subject());
  }

  Grouping grouping() {
    return Grouping.valueOf(
        oneOf("by", "class", "package", "loader", "thread").toUpperCase(Locale.ROOT));
  }

  boolean isPprof() {
    return oneOf("format", "heapstats", "pprof").equals("pprof");
  }

  boolean flag(String name) {
    return oneOf(name, "false", "true").equals("true");
  }

  /** The first is the default. */
  private String oneOf(String name, String... choices) {
    String value = values.getOrDefault(name, choices[0]).toLowerCase(Locale.ROOT);
    if (!Arrays.asList(choices).contains(value)) {
      throw refused(name, "one of " + String.join(", ", choices));
    }
    return value;
  }

  private Refusal refused(String name, String expected) {
    String is = values.containsKey(name) ? "\"" + values.get(name) + "\"" : "missing";
    return new Refusal(400, name + " is " + is + ", but must be " + expected + ".");
  }
}
