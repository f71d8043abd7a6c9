package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;

import io.heapstats.Leaks;
import io.heapstats.ThrowingRunnable;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import scenarios.fixture.Host;
import scenarios.plugins.JdkLeak;

/** What is mended passes as often as the argument says, while another thread allocates. */
public final class Steady {
  /** A check of growth takes as long as so many of a loader. */
  private static final int GROWTH_COST = 10;

  static Object garbage;

  private Steady() {}

  public static void main(String[] args) throws Exception {
    int runs = Integer.parseInt(args[0]);
    Host.warmUp();
    daemon(Steady::allocate);
    check("mended loaders are always collected", () -> loaders(runs));
    check("steady load is never growth", () -> growth(runs / GROWTH_COST));
  }

  private static void loaders(int runs) throws Exception {
    List<JdkLeak> leaks = new ArrayList<>(Arrays.asList(JdkLeak.values()));
    leaks.removeIf(leak -> !LoaderLeaks.isMendable(leak));
    for (int run = 0; run < runs; run++) {
      JdkLeak leak = leaks.get(run % leaks.size());
      WeakReference<ClassLoader> loader = Host.deploy(leak);
      Host.mend(leak, loader);
      Leaks.assertCollected(loader);
    }
  }

  private static void growth(int runs) {
    for (int run = 0; run < runs; run++) {
      List<ThrowingRunnable> actions = new ArrayList<>(Growth.nonLeaks().values());
      Leaks.assertNoGrowth(actions.get(run % actions.size()));
    }
  }

  /** Common classes, in a map that grows for a long time and is then dropped. */
  private static void allocate() throws InterruptedException {
    Random random = new Random(1);
    Map<String, Object> map = new HashMap<>();
    for (int i = 0; ; i++) {
      map.put("key " + i, i % 2 == 0 ? new byte[random.nextInt(100)] : new Object[3]);
      map = map.size() > 50_000 ? new HashMap<>() : map;
      if (i % 20 == 0) {
        garbage = new byte[100_000];
        Thread.sleep(1);
      }
    }
  }
}
