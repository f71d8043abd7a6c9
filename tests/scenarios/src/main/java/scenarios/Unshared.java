package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;

import io.heapstats.HeapStats;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.openjdk.jol.info.GraphLayout;

/** What shares nothing retains all that it reaches. The oracle is JOL. */
public final class Unshared {
  private Unshared() {}

  @SuppressWarnings("JdkObsolete") // Users have linked lists.
  public static void main(String[] args) throws Exception {
    // JOL is to use no agent, and remarks on that.
    for (String way : Arrays.asList("Install", "Dynamic", "HotspotSA")) {
      System.setProperty("jol.skip" + way + "Attach", "true");
    }
    System.setOut(new PrintStream(new ByteArrayOutputStream()));
    compare("a hash map", () -> filled(new HashMap<>()));
    compare("a tree map", () -> filled(new TreeMap<>()));
    compare("a concurrent map", () -> filled(new ConcurrentHashMap<>()));
    compare("a linked list", () -> new LinkedList<>(filled(new HashMap<>()).keySet()));
    compare("an array of arrays", () -> new long[300][77]);
  }

  private static void compare(String name, Supplier<Object> make) throws Exception {
    Object root = make.get();
    long retained = HeapStats.retainedBytes(root);
    check(name, () -> equal("retained", retained, GraphLayout.parseInstance(root).totalSize()));
  }

  private static Map<String, List<Object>> filled(Map<String, List<Object>> map) {
    for (int i = 0; i < 5_000; i++) {
      map.put("key " + i, new ArrayList<>(Arrays.asList(new byte[i % 50], i + 0.5)));
    }
    return map;
  }
}
