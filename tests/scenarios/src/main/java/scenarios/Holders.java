package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.failureOf;
import static scenarios.oracle.Traces.says;
import static scenarios.oracle.Traces.shown;

import io.heapstats.LeakOptions;
import io.heapstats.LeakRoot;
import io.heapstats.LeakTrace;
import io.heapstats.Leaks;
import io.heapstats.ObjectTracker;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import scenarios.fixture.ThisJvm;

/** What a trace says of single objects. */
public final class Holders {
  private static final LeakOptions AT_ONCE = LeakOptions.defaults().within(Duration.ZERO);

  private static final ThreadLocal<Object> PROGRESS = new ThreadLocal<>();
  static Object first;
  static Object second;

  private Holders() {}

  static class Base {
    Object inherited;
  }

  static final class Cart extends Base {
    final class Line {
      Object cart() {
        return Cart.this;
      }
    }
  }

  static final class Order {}

  public static void main(String[] args) throws Exception {
    check("an inherited field is named", Holders::inheritedField);
    check("a collection is one step", Holders::collections);
    check("captured variables are named", Holders::captures);
    check("each holder is named, and an ignored one hides none", Holders::severalHolders);
    check("another holder does not go through the marked link", Holders::sharedPath);
    check("a stack root has its thread and method", Holders::frame);
    check("the caller's frame is named when nothing else holds", Holders::caller);
    check("weak and phantom references hold nothing", Holders::weakReferences);
    check("a soft reference holds for a while", Holders::softReference);
    check("clean-up on another thread is waited for", Holders::lateCleanUp);
    check("instances of subtypes are found", Holders::instances);
    check("a tracker explains its reachable objects", Holders::tracker);
    if (ThisJvm.RELEASE >= 21) {
      check("a virtual thread can be the caller", () -> startVirtual(Holders::caller).get());
      check("a parked virtual thread is a holder", Holders::virtualFrame);
    }
  }

  /** An order that only what {@code holder} makes of it holds. */
  private static WeakReference<Order> heldBy(Function<Order, Object> holder) {
    Order order = new Order();
    first = holder.apply(order);
    return new WeakReference<>(order);
  }

  private static String explain(Reference<?> reference) throws Exception {
    return shown(Leaks.explain(reference).get());
  }

  private static void inheritedField() throws Exception {
    WeakReference<Order> order =
        heldBy(
            it -> {
              Cart cart = new Cart();
              cart.inherited = it;
              return cart;
            });
    says(explain(order), "static field scenarios.Holders.first", "Holders$Base.inherited");
    LeakTrace trace = Leaks.explain(order).get();
    equal(trace, trace.root().kind(), LeakRoot.Kind.CLASS);
    equal(trace, trace.steps().size(), 2);
    equal(trace, trace.otherHolders(), Collections.emptyList());
  }

  @SuppressWarnings("JdkObsolete") // Users have linked lists.
  private static void collections() throws Exception {
    Map<String, Function<Order, Object>> holders = new LinkedHashMap<>();
    holders.put("HashMap value", it -> new HashMap<>(Collections.singletonMap(1, it)));
    holders.put("TreeMap value", it -> new TreeMap<>(Collections.singletonMap(1, it)));
    holders.put(
        "ConcurrentHashMap key", it -> new ConcurrentHashMap<>(Collections.singletonMap(it, 1)));
    holders.put("HashSet element", it -> new HashSet<>(Arrays.asList(it)));
    holders.put("ArrayList element", it -> Collections.synchronizedList(new ArrayList<>(amid(it))));
    holders.put("LinkedList element", it -> new LinkedList<>(amid(it)));
    holders.put("LinkedBlockingQueue element", it -> new LinkedBlockingQueue<>(amid(it)));
    for (Map.Entry<String, Function<Order, Object>> holder : holders.entrySet()) {
      LeakTrace trace = Leaks.explain(heldBy(holder.getValue())).get();
      equal(shown(trace), trace.steps().size(), 2);
      equal(trace, trace.steps().get(1).via(), holder.getKey());
      holds(trace.rawSteps().size() > 2, trace.rawSteps());
    }
  }

  private static List<Object> amid(Order order) {
    List<Object> list = new ArrayList<>(Collections.nCopies(10_000, ""));
    list.set(5_000, order);
    return list;
  }

  private static void captures() throws Exception {
    says(explain(heldBy(it -> (Supplier<Object>) () -> it)), "a lambda in scenarios.Holders");
    says(explain(heldBy(Holders::anonymous)), "captured variable order");
    says(explain(cartOfALine()), "its outer object");
  }

  private static Object anonymous(Order order) {
    return new Object() {
      @Override
      public String toString() {
        return "for " + order.hashCode();
      }
    };
  }

  private static Reference<?> cartOfALine() {
    Cart.Line line = new Cart().new Line();
    first = line;
    return new WeakReference<>(line.cart());
  }

  private static void severalHolders() throws Exception {
    WeakReference<Order> order = heldBy(it -> second = it);
    says(explain(order), "Holders.first", "Holders.second", "1 other holder");
    LeakOptions one = AT_ONCE.ignoreField(Holders.class.getName(), "first");
    String rest = failureOf(() -> Leaks.assertCollected(order, one));
    holds(rest.contains("Holders.second") && !rest.contains("Holders.first"), rest);
    Leaks.assertCollected(order, one.ignoreField(Holders.class.getName(), "second"));
    second = null;
  }

  /** A thread's value and a longer path both lead to one call, which has the order twice. */
  private static WeakReference<Order> inOneCall() {
    return heldBy(
        order -> {
          Base call = new Base();
          call.inherited = new Object[] {new Object[] {order}, new AtomicReference<>(order)};
          PROGRESS.set(call);
          Object far = call;
          for (int i = 0; i < 8; i++) {
            far = new Object[] {far};
          }
          return new HashMap<>(Collections.singletonMap("call", far));
        });
  }

  private static void sharedPath() throws Exception {
    WeakReference<Order> order = inOneCall();
    LeakTrace trace = Leaks.explain(order).get();
    PROGRESS.remove();
    first = null;
    equal(shown(trace), trace.field(), Optional.of("scenarios.Holders.PROGRESS"));
    equal(trace, trace.otherHolders().size(), 1);
    says(trace.otherHolders().get(0).toString(), "Holders.first");
    Leaks.assertCollected(order);
  }

  private static void frame() throws Exception {
    AtomicReference<Reference<?>> order = new AtomicReference<>();
    CountDownLatch done = new CountDownLatch(1);
    Thread thread = Scenario.daemon(() -> keepUntil(done, order));
    thread.setName("packer");
    await(() -> thread.getState() == Thread.State.WAITING && order.get() != null);
    says(explain(order.get()), "thread \"packer\"", "scenarios.Holders.keepUntil");
    Leaks.assertCollected(order.get(), AT_ONCE.ignoreThread("pack.*"));
    done.countDown();
    Leaks.assertCollected(order.get());
  }

  private static Future<?> startVirtual(Scenario.Action action) throws Exception {
    FutureTask<?> task =
        new FutureTask<>(
            () -> {
              action.run();
              return null;
            });
    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    return task;
  }

  private static void virtualFrame() throws Exception {
    AtomicReference<Reference<?>> order = new AtomicReference<>();
    AtomicReference<Thread> thread = new AtomicReference<>();
    CountDownLatch done = new CountDownLatch(1);
    Future<?> task =
        startVirtual(
            () -> {
              thread.set(Thread.currentThread());
              keepUntil(done, order);
            });
    await(() -> order.get() != null && thread.get().getState() == Thread.State.WAITING);
    says(explain(order.get()), "a local variable", "virtual thread", "keeps it.");
    done.countDown();
    task.get();
    Leaks.assertCollected(order.get());
  }

  private static void keepUntil(CountDownLatch done, AtomicReference<Reference<?>> reference)
      throws InterruptedException {
    Order order = new Order();
    reference.set(new WeakReference<>(order));
    done.await();
    equal("order", order.hashCode(), System.identityHashCode(order));
  }

  private static void caller() throws Exception {
    Order order = new Order();
    WeakReference<Order> reference = new WeakReference<>(order);
    says(explain(reference), "the caller's own frame", "scenarios.Holders.caller");
    first = order;
    holds(!explain(reference).contains("caller"), "the caller shows beside another holder");
    equal("order", reference.get(), order);
  }

  private static void weakReferences() throws Exception {
    holds(!Leaks.explain(heldBy(WeakReference::new)).isPresent(), "a weak one holds");
    Leaks.assertCollected(heldBy(it -> new PhantomReference<>(it, new ReferenceQueue<>())));
    Reference<?> phantom = new PhantomReference<>(heldBy(it -> it).get(), new ReferenceQueue<>());
    says(explain(phantom), "Holders.first");
    first = null;
    Leaks.assertCollected(phantom);
  }

  private static void softReference() throws Exception {
    WeakReference<Order> order = heldBy(SoftReference::new);
    says(failureOf(() -> Leaks.assertCollected(order, AT_ONCE)), "for a while", "allowSoft()");
    Leaks.assertCollected(order, AT_ONCE.allowSoft());
  }

  private static void lateCleanUp() throws Exception {
    WeakReference<Order> order = heldBy(it -> it);
    Scenario.daemon(
        () -> {
          Thread.sleep(200);
          first = null;
        });
    Leaks.assertCollected(order, LeakOptions.defaults().within(Duration.ofHours(1)));
  }

  private static void instances() throws Exception {
    first = Arrays.asList(new Cart(), new Cart(), new Base());
    says(
        failureOf(() -> Leaks.assertNoInstances(Base.class, AT_ONCE)),
        "2 instances of scenarios.Holders$Cart",
        "1 instance of scenarios.Holders$Base",
        "Holders.first");
    first = null;
    Leaks.assertNoInstances(Base.class);
  }

  private static void tracker() throws Exception {
    try (ObjectTracker tracker = ObjectTracker.open()) {
      tracker.track(heldBy(it -> it).get(), "dropped");
      tracker.track(heldBy(it -> it).get(), "kept");
      Map<String, LeakTrace> traces = tracker.explainReachable();
      equal(ThisJvm.GRAPH_ENGINE, traces.keySet(), Collections.singleton("kept"));
      says(shown(traces.get("kept")), "Holders.first");
    }
  }
}
