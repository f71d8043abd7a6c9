package bench;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import scenarios.Scenario;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.Shop;
import scenarios.fixture.ThisJvm;

/** The heaps that {@code docs/performance.md} describes. */
final class Heaps {
  /** Each is five objects: a node, a string, its bytes, a value and its array. */
  private static final int ENTRIES = 4_000_000;

  private static final int ENTRIES_PER_MAP = 100_000;
  private static final int STACK_DEPTH = 200;

  private Heaps() {}

  static final class Value {
    long created;
    long updated;
    final int[] history = new int[24];
  }

  static final class Link {
    Link next;
  }

  static Object build(String name) throws Exception {
    switch (name) {
      case "entries":
        return entries(ENTRIES);
      case "small":
        return entries(ENTRIES / 20);
      case "large":
        return entries(10 * ENTRIES);
      case "shuffled":
        return shuffled();
      case "chain":
        return chain();
      case "threads":
        return Arrays.asList(entries(ENTRIES), threads());
      case "types":
        return types();
      case "real":
        return real();
      default:
        throw new IllegalArgumentException("There is no heap named " + name + ".");
    }
  }

  private static Object entries(int count) {
    List<Map<String, Value>> maps = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      put(maps, key(i), new Value());
    }
    return maps;
  }

  private static String key(int number) {
    return "customer/order/" + number;
  }

  private static void put(List<Map<String, Value>> maps, String key, Value value) {
    if (maps.isEmpty() || maps.get(maps.size() - 1).size() == ENTRIES_PER_MAP) {
      maps.add(new HashMap<>());
    }
    maps.get(maps.size() - 1).put(key, value);
  }

  /** Keys and values are old before they are linked, so no collection puts them back in order. */
  private static Object shuffled() {
    List<String> keys = new ArrayList<>();
    List<Value> values = new ArrayList<>();
    for (int i = 0; i < ENTRIES; i++) {
      keys.add(key(i));
      values.add(new Value());
    }
    System.gc();
    Collections.shuffle(keys, new Random(1));
    Collections.shuffle(values, new Random(2));
    List<Map<String, Value>> maps = new ArrayList<>();
    for (int i = 0; i < ENTRIES; i++) {
      put(maps, keys.get(i), values.get(i));
    }
    return maps;
  }

  private static Object chain() {
    Link head = null;
    for (int i = 0; i < 10_000_000; i++) {
      Link link = new Link();
      link.next = head;
      head = link;
    }
    Object[] shared = new Object[1000];
    Arrays.setAll(shared, i -> new Object());
    Object[] array = new Object[50_000_000];
    Arrays.setAll(array, i -> shared[i % shared.length]);
    return Arrays.asList(head, array);
  }

  private static Object threads() throws Exception {
    for (int i = 0; i < 20_000; i++) {
      LockSupport.unpark(Thread.currentThread());
      descend(STACK_DEPTH, new CountDownLatch(1));
    }
    int virtual = ThisJvm.RELEASE >= 21 ? 100_000 : 0;
    CountDownLatch parked = new CountDownLatch(500 + virtual);
    List<Object> threads = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      threads.add(Scenario.daemon(() -> descend(STACK_DEPTH, parked)));
    }
    for (int i = 0; i < virtual; i++) {
      Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
      threads.add(start.invoke(null, (Runnable) () -> descend(5, parked)));
    }
    parked.await();
    return threads;
  }

  /** Each frame holds an object. */
  private static int descend(int depth, CountDownLatch parked) {
    if (depth == 0) {
      parked.countDown();
      LockSupport.park();
      return 0;
    }
    int[] local = new int[1 + depth % 2];
    return descend(depth - 1, parked) + local[depth % local.length];
  }

  private static Object types() {
    List<Object> instances = new ArrayList<>();
    while (instances.size() < 100_000) {
      PluginLoader loader = new PluginLoader();
      for (int i = 0; i < 100; i++) {
        instances.add(PluginLoader.instantiate(loader.define("plugin.C" + instances.size())));
      }
    }
    return instances;
  }

  private static Object real() throws Exception {
    Shop shop = new Shop(1_000_000);
    return Scenario.daemon(
        () -> {
          while (true) {
            shop.serve();
            LockSupport.parkNanos(500_000);
          }
        });
  }
}
