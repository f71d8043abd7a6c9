package io.heapstats.internal.trace;

import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Lays a path out on indented lines, and folds what its reader need not see. */
final class PathText {
  private static final int STEPS_AT_AN_END = 10;

  /** Plumbing is folded if it has more steps than this. */
  private static final int LEAST_FOLDED = 3;

  /** So many steps before a pile's field may be shown, to reach the code that uses it. */
  private static final int MOST_LEADING = 5;

  private static final int NAMED_PACKAGES = 3;

  private PathText() {}

  /** The step at the position {@code marked} gets those {@code words}. */
  static String of(LeakPath path, int marked, String words) {
    List<Step> steps = path.steps;
    int plumbing = path.pile == null ? 0 : endOfPlumbing(steps, path.pile.named);
    List<String> lines = new ArrayList<>();
    boolean isOfAllClasses =
        path.pile != null && path.root.kind == RootKind.CLASS && steps.isEmpty();
    lines.add(
        "  "
            + (isOfAllClasses ? "all loaded classes" : path.root)
            + mark(LeakPath.ROOT, marked, words));
    List<Step> hidden = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      boolean isNearAnEnd = i < plumbing + STEPS_AT_AN_END || i >= steps.size() - STEPS_AT_AN_END;
      boolean isLong = steps.size() - plumbing > 2 * STEPS_AT_AN_END + 1;
      boolean isPlumbing = i < plumbing && (i > 0 || !steps.get(0).end().isStatic);
      boolean isFolded = isPlumbing || (isLong && !isNearAnEnd && Math.abs(i - marked) > 1);
      if (isFolded && steps.get(i).labels().isEmpty()) {
        hidden.add(steps.get(i));
        continue;
      }
      if (!hidden.isEmpty()) {
        lines.add("  ... " + summary(hidden));
      }
      hidden.clear();
      lines.add("  -> " + steps.get(i) + mark(i, marked, words));
    }
    return String.join("\n", lines);
  }

  /**
   * How a framework gets to an application's object tells nothing of why that object's field is
   * full. Where the field is a library's, the code that uses the library comes shortly before it.
   */
  private static int endOfPlumbing(List<Step> steps, int named) {
    int first = named - 1;
    String library = named < 0 ? "" : organization(steps.get(named).field);
    for (int i = named - 1; i >= Math.max(0, named - MOST_LEADING); i--) {
      String field = steps.get(i).field;
      if (!field.isEmpty()
          && ClassNames.isApplications(field)
          && !organization(field).equals(library)) {
        first = i;
        break;
      }
    }
    return first > LEAST_FOLDED ? first : 0;
  }

  /** {@code org.apache} for a field of a class in {@code org.apache.catalina}. */
  private static String organization(String field) {
    return ClassNames.packageOf(ClassNames.ownerOf(field), 2);
  }

  private static String summary(List<Step> hidden) {
    long references =
        hidden.stream().flatMap(step -> step.hops.stream()).mapToLong(hop -> hop.repeats).sum();
    String packages =
        hidden.stream()
            .map(step -> step.field)
            .filter(ClassNames::isApplications)
            .map(field -> ClassNames.packageOf(ClassNames.ownerOf(field), 3))
            .filter(name -> !name.isEmpty())
            .distinct()
            .limit(NAMED_PACKAGES)
            .collect(Collectors.joining(", "));
    return Text.count(references, "more reference")
        + (packages.isEmpty() ? "" : ", through " + Text.printable(packages));
  }

  private static String mark(int position, int marked, String words) {
    return position == marked ? "   <- " + words : "";
  }
}
