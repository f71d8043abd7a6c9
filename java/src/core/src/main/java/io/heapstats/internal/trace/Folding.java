package io.heapstats.internal.trace;

import io.heapstats.internal.jdk.Jdk;
import io.heapstats.internal.schema.Via;
import java.util.ArrayList;
import java.util.List;

/** Turns the hops of a path into steps that a person would name, such as a map's value. */
final class Folding {
  private final List<Hop> hops;

  private Folding(List<Hop> hops) {
    this.hops = hops;
  }

  /** The first hop leads to the root itself, so it is part of no step. */
  static List<Step> fold(List<Hop> hops) {
    Folding folding = new Folding(hops);
    List<Step> steps = new ArrayList<>();
    for (int at = 1; at < hops.size(); at += steps.get(steps.size() - 1).hops.size()) {
      steps.add(folding.step(at));
    }
    return steps;
  }

  static List<Step> raw(List<Hop> hops) {
    Folding folding = new Folding(hops);
    List<Step> steps = new ArrayList<>();
    for (int at = 1; at < hops.size(); at++) {
      steps.add(folding.single(at, hops.get(at).how(hops.get(at - 1))));
    }
    return steps;
  }

  private Step step(int at) {
    Hop hop = hops.get(at);
    if (leadsToThreadLocals(at)) {
      return keyed(at, Jdk.THREAD_LOCAL_VALUE_FIELDS, Step.Kind.THREAD_LOCAL, "ThreadLocal");
    } else if (Jdk.CLASS_VALUE_MAP_FIELDS.contains(hop.field)) {
      return keyed(at, Jdk.CLASS_VALUE_VALUE_FIELDS, Step.Kind.CLASS_VALUE, "ClassValue");
    } else if (Jdk.LOADER_OF_CLASS_FIELDS.contains(hop.field)) {
      return single(at, "its loader");
    } else if (Jdk.CLASSES_OF_LOADER_FIELDS.contains(hop.field) && at + 2 < hops.size()) {
      return new Step(Step.Kind.PLAIN, "one of its classes", "", hops.subList(at, at + 3));
    } else if (Jdk.THREAD_PART_FIELDS.contains(hop.field) && at + 1 < hops.size()) {
      Hop next = hops.get(at + 1);
      return new Step(Step.Kind.PLAIN, next.how(hop), next.field, hops.subList(at, at + 2));
    } else if (Jdk.VIRTUAL_STACK_FIELDS.contains(hop.field)) {
      return virtualStack(at);
    } else if (hop.isCapture()) {
      return single(at, capture(hop));
    } else if (CollectionStep.startsAt(hop)) {
      return CollectionStep.from(hops, at);
    }
    return single(at, hop.how(hops.get(at - 1)));
  }

  /** From JDK 25 on, a thread has the map of the JDK's own ThreadLocals in a part of itself. */
  private boolean leadsToThreadLocals(int at) {
    boolean entersPart =
        Jdk.THREAD_PART_FIELDS.contains(hops.get(at).field) && at + 1 < hops.size();
    return Jdk.THREAD_LOCAL_MAP_FIELDS.contains(hops.get(entersPart ? at + 1 : at).field);
  }

  private Step single(int at, String how) {
    return new Step(Step.Kind.PLAIN, how, hops.get(at).field, hops.subList(at, at + 1));
  }

  private static String capture(Hop hop) {
    if (hop.name.startsWith("this$")) {
      return "its outer object, " + hop.name;
    }
    return "captured variable " + hop.name.substring(hop.name.indexOf('$') + 1);
  }

  /** From the field that has a table of weak entries, to the value of one. */
  private Step keyed(int from, List<String> valueFields, Step.Kind kind, String noun) {
    for (int at = from + 1; at < hops.size() && !hops.get(at).isApplicationField(); at++) {
      if (valueFields.contains(hops.get(at).field)) {
        Hop entry = hops.get(at - 1);
        String unnamed =
            entry.isKeyGone
                ? " that is itself gone"
                : entry.keyType.isEmpty() ? "" : " of class " + entry.keyType;
        String how = noun + (entry.keyField.isEmpty() ? unnamed : " " + entry.keyField);
        return new Step(kind, how, entry.keyField, hops.subList(from, at + 1));
      }
    }
    return single(from, hops.get(from).how(hops.get(from - 1)));
  }

  /** Through a virtual thread's continuation and the chunks of its stack, to what a frame holds. */
  private Step virtualStack(int from) {
    int at = from + 1;
    while (at < hops.size() && Jdk.STACK_CHUNKS.contains(hops.get(at).type)) {
      at++;
    }
    if (at == hops.size() || hops.get(at).via != Via.JVM) {
      return single(from, hops.get(from).how(hops.get(from - 1)));
    }
    return new Step(
        Step.Kind.VIRTUAL_STACK,
        "a local variable of this virtual thread",
        "",
        hops.subList(from, at + 1));
  }
}
