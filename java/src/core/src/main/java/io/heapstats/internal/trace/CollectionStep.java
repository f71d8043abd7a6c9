package io.heapstats.internal.trace;

import io.heapstats.internal.jdk.Jdk;
import io.heapstats.internal.schema.Via;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Folds the hops through a collection of the JDK's, and through those that it is made of, into one
 * step.
 */
final class CollectionStep {
  /**
   * Its group is the collection's simple name, such as {@code HashMap} for {@code HashMap$Node}.
   */
  private static final Pattern COLLECTION =
      Pattern.compile(
          anyOf(Jdk.COLLECTION_PACKAGES)
              + "(?:"
              + anyOf(Jdk.COLLECTION_HOSTS)
              + "\\$)?"
              + "(\\w*"
              + anyOf(Jdk.COLLECTION_ENDINGS)
              + ")[N\\d]*(?:\\$.*)?");

  /** What the collection has the object as. */
  private enum Role {
    KEY,
    VALUE,
    ELEMENT,
    ENTRY
  }

  private CollectionStep() {}

  private static String anyOf(List<String> texts) {
    return texts.stream().map(Pattern::quote).collect(Collectors.joining("|", "(?:", ")"));
  }

  static boolean startsAt(Hop hop) {
    return !hop.isStatic && COLLECTION.matcher(hop.owner).matches();
  }

  /**
   * The step that begins at that position, and ends at what the collection contains or at a part of
   * it.
   */
  static Step from(List<Hop> hops, int from) {
    String container = "";
    Role role = null;
    int end = from;
    for (; role == null && end < hops.size(); end++) {
      Hop hop = hops.get(end);
      Matcher owner = COLLECTION.matcher(hop.owner);
      if (hop.via == Via.ELEMENT) {
        role = isArrayOfNodes(hops.get(end - 1).type) ? null : Role.ELEMENT;
      } else if (!hop.isStatic && owner.matches()) {
        // A wrapper is named after what it wraps.
        boolean isOpen =
            container.isEmpty() || Jdk.WRAPPER_BEGINNINGS.stream().anyMatch(container::startsWith);
        container = isOpen ? owner.group(1) : container;
        role = roleOf(hop.name);
      } else if (hop.via != Via.GAP) {
        break;
      }
    }
    return role == null
        ? new Step(Step.Kind.COLLECTION_PART, container + " part", "", hops.subList(from, end))
        : toContent(container, role, hops.subList(from, end));
  }

  private static Step toContent(String container, Role inside, List<Hop> hops) {
    // A set keeps its elements as the keys of a map, and some maps keep keys and values in one
    // array.
    Role role =
        container.contains("Set")
            ? Role.ELEMENT
            : container.endsWith("Map") && inside == Role.ELEMENT ? Role.ENTRY : inside;
    boolean isQueued =
        role == Role.ELEMENT && Jdk.QUEUE_ENDINGS.stream().anyMatch(container::endsWith);
    Step.Kind kind =
        role == Role.KEY ? Step.Kind.KEY : isQueued ? Step.Kind.QUEUED : Step.Kind.CONTENT;
    return new Step(kind, container + " " + role.name().toLowerCase(Locale.ROOT), "", hops);
  }

  /** Its elements are parts of the collection, and not yet what that contains. */
  private static boolean isArrayOfNodes(String arrayType) {
    return Jdk.COLLECTION_PACKAGES.stream().anyMatch(arrayType::startsWith)
        && arrayType.contains("$");
  }

  /** Null if the field leads to another part of the collection. */
  private static @Nullable Role roleOf(String field) {
    if (Jdk.KEY_FIELDS.contains(field)) {
      return Role.KEY;
    } else if (Jdk.VALUE_FIELDS.contains(field)) {
      return Role.VALUE;
    }
    return Jdk.ELEMENT_FIELDS.contains(field) ? Role.ELEMENT : null;
  }
}
