package scenarios.oracle;

import io.heapstats.HeapSnapshot;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** Instances and bytes by class name, from the JVM's {@code GC.class_histogram} or a snapshot. */
public final class Histogram {
  private static final Pattern ROW = Pattern.compile("(?m)^ *\\d+: +(\\d+) +(\\d+) +(\\S+)");
  private static final List<Long> NONE = Arrays.asList(0L, 0L);

  private final Map<String, List<Long>> rows = new TreeMap<>();

  public Histogram(String output) {
    for (Matcher row = ROW.matcher(output); row.find(); ) {
      // The collector's padding, which a snapshot leaves out.
      if (!row.group(3).contains("jdk.internal.vm.Filler")) {
        add(rows, row.group(3), Long.parseLong(row.group(1)), Long.parseLong(row.group(2)));
      }
    }
    if (rows.isEmpty()) {
      throw new IllegalArgumentException("not a histogram: " + output);
    }
  }

  public Histogram(HeapSnapshot snapshot) {
    snapshot.classes().forEach(row -> add(rows, row.name(), row.instances(), row.bytes()));
  }

  /** Runs a diagnostic command in this JVM, such as {@code gcClassHistogram}. */
  public static String command(String name, String... arguments) throws JMException {
    return (String)
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                name,
                new Object[] {arguments},
                new String[] {String[].class.getName()});
  }

  private static void add(Map<String, List<Long>> rows, String name, long instances, long bytes) {
    List<Long> sum = rows.getOrDefault(name, NONE);
    rows.put(name, Arrays.asList(sum.get(0) + instances, sum.get(1) + bytes));
  }

  /** Instances, then bytes. */
  public List<Long> of(String name) {
    return rows.getOrDefault(name, NONE);
  }

  /** For each class that differs, how many more instances and bytes this one has. */
  public Map<String, List<Long>> minus(Histogram other) {
    Map<String, List<Long>> difference = new TreeMap<>(rows);
    for (String name : other.rows.keySet()) {
      add(difference, name, -other.of(name).get(0), -other.of(name).get(1));
    }
    difference.values().removeIf(NONE::equals);
    return difference;
  }
}
