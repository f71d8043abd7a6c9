package io.heapstats;

import io.heapstats.internal.schema.Via;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the hops of a path into steps that a person would name, such as a map's value. */
final class Folding {
  private static final Pattern COLLECTION =
      Pattern.compile(
          "java\\.util\\.(?:concurrent\\.)?(?:(?:\\w*Collections|Arrays|ScheduledThreadPoolExecutor)\\$)?"
              + "(\\w*(?:Map|List|Set|Queue|Deque|Vector|Hashtable|Properties|Collection))[N\\d]*(?:\\$.*)?");
  private static final Pattern KEY = Pattern.compile("key|k0?");
  private static final Pattern VALUE = Pattern.compile("value|val|v0?");
  private static final Pattern ELEMENT = Pattern.compile("item|element|e[01]");
  private static final String THREAD_LOCAL = "java.lang.ThreadLocal$ThreadLocalMap$Entry";
  private static final String CLASS_VALUE = "java.lang.ClassValue$Entry";

  private final List<Hop> hops;

  private Folding(List<Hop> hops) {
    this.hops = hops;
  }

  /** The root's hop is no step. */
  static List<LeakStep> fold(List<Hop> hops) {
    Folding folding = new Folding(hops);
    List<LeakStep> steps = new ArrayList<>();
    for (int at = 1; at < hops.size(); at += steps.get(steps.size() - 1).hops.size()) {
      steps.add(folding.step(at));
    }
    return steps;
  }

  static List<LeakStep> raw(List<Hop> hops) {
    Folding folding = new Folding(hops);
    List<LeakStep> steps = new ArrayList<>();
    for (int at = 1; at < hops.size(); at++) {
      steps.add(folding.single(at, hops.get(at).how(hops.get(at - 1))));
    }
    return steps;
  }

  private LeakStep step(int at) {
    Hop hop = hops.get(at);
    if (hop.field.matches("java\\.lang\\.Thread\\.(inheritableT|t)hreadLocals")) {
      return keyed(at, THREAD_LOCAL, LeakStep.Kind.THREAD_LOCAL, "ThreadLocal");
    } else if (hop.field.equals("java.lang.Class.classValueMap")) {
      return keyed(at, CLASS_VALUE, LeakStep.Kind.CLASS_VALUE, "ClassValue");
    } else if (hop.field.equals("java.lang.Class.classLoader")) {
      return single(at, "its loader");
    } else if (hop.field.equals("java.lang.ClassLoader.classes") && at + 2 < hops.size()) {
      return new LeakStep(LeakStep.Kind.PLAIN, "one of its classes", "", hops.subList(at, at + 3));
    } else if (hop.field.equals("java.lang.Thread.holder") && at + 1 < hops.size()) {
      Hop next = hops.get(at + 1);
      return new LeakStep(LeakStep.Kind.PLAIN, next.how(hop), next.field, hops.subList(at, at + 2));
    } else if (hop.field.equals("java.lang.VirtualThread.cont")) {
      return virtualStack(at);
    } else if (hop.isCapture()) {
      return single(at, capture(hop));
    } else if (isInCollection(hop)) {
      return collection(at);
    }
    return single(at, hop.how(hops.get(at - 1)));
  }

  private LeakStep single(int at, String how) {
    return new LeakStep(LeakStep.Kind.PLAIN, how, hops.get(at).field, hops.subList(at, at + 1));
  }

  private static String capture(Hop hop) {
    if (hop.name.startsWith("this$")) {
      return "its outer object, " + hop.name;
    }
    return "captured variable " + hop.name.substring(hop.name.indexOf('$') + 1);
  }

  /** From the field that has a table of weak entries, to the value of one. */
  private LeakStep keyed(int from, String entryClass, LeakStep.Kind kind, String noun) {
    for (int at = from + 1; at < hops.size() && !hops.get(at).isApplicationField(); at++) {
      if (hops.get(at).field.equals(entryClass + ".value")) {
        Hop entry = hops.get(at - 1);
        String which = entry.keyField.isEmpty() ? "of class " + entry.keyType : entry.keyField;
        String how = noun + " " + (entry.keyType.isEmpty() ? "that is itself gone" : which);
        return new LeakStep(kind, how, entry.keyField, hops.subList(from, at + 1));
      }
    }
    return single(from, hops.get(from).how(hops.get(from - 1)));
  }

  /** Through a virtual thread's continuation and the chunks of its stack, to what a frame holds. */
  private LeakStep virtualStack(int from) {
    int at = from + 1;
    while (at < hops.size() && hops.get(at).type.equals("jdk.internal.vm.StackChunk")) {
      at++;
    }
    if (at == hops.size() || hops.get(at).via != Via.JVM) {
      return single(from, hops.get(from).how(hops.get(from - 1)));
    }
    return new LeakStep(
        LeakStep.Kind.VIRTUAL_STACK,
        "a local variable of this virtual thread",
        "",
        hops.subList(from, at + 1));
  }

  private static boolean isInCollection(Hop hop) {
    return !hop.isStatic && COLLECTION.matcher(hop.owner).matches();
  }

  /** Through a collection of the JDK's and those that it is made of, to what it contains. */
  private LeakStep collection(int from) {
    String container = "";
    String role = "";
    int end = from;
    for (; role.isEmpty() && end < hops.size(); end++) {
      Hop hop = hops.get(end);
      Matcher owner = COLLECTION.matcher(hop.owner);
      if (hop.via == Via.ELEMENT) {
        role = hops.get(end - 1).type.matches("java\\.util\\..*\\$.*") ? "" : "element";
      } else if (isInCollection(hop) && owner.matches()) {
        // A wrapper is named after what it wraps.
        boolean isOpen =
            container.isEmpty() || container.matches("(Synchronized|Unmodifiable|Checked).*");
        container = isOpen ? owner.group(1) : container;
        role = role(hop.name);
      } else if (hop.via != Via.GAP) {
        break;
      }
    }
    if (role.isEmpty()) {
      return new LeakStep(
          LeakStep.Kind.COLLECTION_PART, container + " part", "", hops.subList(from, end));
    } else if (container.contains("Set")) {
      role = "element";
    } else if (container.endsWith("Map") && role.equals("element")) {
      role = "entry";
    }
    return new LeakStep(
        LeakStep.Kind.COLLECTION, container + " " + role, "", hops.subList(from, end));
  }

  private static String role(String field) {
    if (KEY.matcher(field).matches()) {
      return "key";
    }
    return VALUE.matcher(field).matches()
        ? "value"
        : ELEMENT.matcher(field).matches() ? "element" : "";
  }
}
