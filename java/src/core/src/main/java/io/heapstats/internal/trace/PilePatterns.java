package io.heapstats.internal.trace;

import io.heapstats.internal.jdk.Jdk;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Why memory piles up in a place, and what mends that. The first row wins. The rows of {@link
 * LeakPatterns} that hold for many objects come between the particular ones and the general ones.
 */
final class PilePatterns {
  private static final String SCHEDULED_TASK =
      "java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask";

  /** The classes of the caches that evict, and of the entries that only those have. */
  private static final Pattern EVICTING =
      Pattern.compile(
          String.join(
              "|",
              "com\\.github\\.benmanes\\.caffeine\\.cache\\.(Bounded.*|[A-Z]+)",
              ".*\\.common\\.cache\\.LocalCache\\$.*(Access|Write)Entry",
              "org\\.(ehcache|cache2k)\\..*",
              ".*(LRU|Lru|LIRS|Lirs|Evicting|CircularFifo)[^.]*"));

  private static final List<Row> PARTICULAR = new ArrayList<>();
  private static final List<Row> GENERAL = new ArrayList<>();

  static {
    particular(
        pile -> pile.isSoft() && pile.has(Step.Kind.THREAD_LOCAL),
        "Each thread keeps its own value of this ThreadLocal, softly. The collector takes those"
            + " back before memory runs out.",
        "To free them sooner, use fewer threads, or have the ThreadLocal's owner keep less.");
    particular(
        PileSearch::isSoft,
        "Soft references hold it, so the collector takes it back before memory runs out.",
        "To free it sooner, give the cache a bound, or lower -XX:SoftRefLRUPolicyMSPerMB.");
    particular(
        PileSearch::isOfVirtualThreads,
        "These virtual threads have not ended, and each keeps its stack with all that is on it.",
        "Give their wait a timeout, or interrupt them when nobody needs their result.");
    particular(
        PileSearch::isOfThreads,
        "These threads have not ended, and each keeps its own objects alive.",
        "Close the client, timer or executor that starts each of them, or share one among all.");
    particular(
        PilePatterns::isOfCancelledTasks,
        "Most of these tasks are cancelled. A cancelled task stays in the queue until its time has"
            + " come.",
        "Call setRemoveOnCancelPolicy(true) on the ScheduledThreadPoolExecutor.");
    particular(
        pile -> pile.has(hop -> hop.type.equals(SCHEDULED_TASK)),
        "Scheduled tasks stay in the queue until their time has come, and periodic ones for ever.",
        "Cancel each that is no longer needed, with setRemoveOnCancelPolicy(true) on the"
            + " executor.");
    particular(
        pile -> pile.has(hop -> hop.owner.equals("java.util.TaskQueue")),
        "A Timer keeps each task until its time has come, even a cancelled one.",
        "Cancel each that is no longer needed, and call purge() on the Timer now and then.");
    particular(
        pile -> pile.has(hop -> hop.field.equals("java.io.DeleteOnExitHook.files")),
        "File.deleteOnExit() keeps the name of each file until the JVM exits.",
        "Delete each file when it is done with, and do not call deleteOnExit().");
    particular(
        pile ->
            pile.has(hop -> hop.field.equals("org.apache.catalina.session.ManagerBase.sessions")),
        "Tomcat keeps each HTTP session until it is invalidated or its timeout has passed.",
        "Shorten the timeout, or make no session for clients that send no cookie back.");
    particular(
        pile -> pile.isMadeOf(type -> EVICTING.matcher(type).matches()),
        "This cache evicts entries by itself.",
        "If it takes too much, lower its maximum size or weight, or shorten its expiry.");
    particular(
        pile -> pile.isSubclassWith("java.util.LinkedHashMap$Entry"),
        "This is a subclass of LinkedHashMap, which evicts entries if removeEldestEntry() says so.",
        "If it takes too much, lower the size at which that method returns true.");
    particular(
        pile -> pile.isMadeOf("java.util.concurrent.ArrayBlockingQueue"::equals),
        "They wait in a queue that has a fixed capacity.",
        "If it takes too much, lower that capacity, or drain the queue faster.");
    particular(
        pile ->
            pile.has(hop -> hop.field.equals("java.util.concurrent.ThreadPoolExecutor.workQueue")),
        "Tasks wait in an executor's queue, as they come faster than its threads run them.",
        "Give the executor a small queue and a policy such as CallerRunsPolicy, or more threads.");
    particular(
        PileSearch::isOfLoaders,
        "Each entry keeps a class loader alive, with all its classes.",
        "Compile or load each script once and use it again, or remove its entry and its loader.");

    general(
        pile ->
            pile.has(Step.Kind.QUEUED)
                || pile.isMadeOf(type -> Jdk.QUEUE_ENDINGS.stream().anyMatch(type::endsWith)),
        "They wait in a queue, which may be filled faster than it is drained.",
        "Drain it faster, or make the producers wait once it is long.",
        false);
    general(
        pile ->
            !pile.field().isPresent()
                && (pile.root.method != null || pile.has(Step.Kind.VIRTUAL_STACK)),
        "A method that is still running has them in a local variable.",
        "Handle them one after the other or in batches, and keep none that is done with.",
        false);
    general(
        PileSearch::isChain,
        "These objects are linked, so the field keeps all that can be reached from the first.",
        "Clear the field or move it on, or cut the link from each new object to the old ones.",
        false);
    general(
        pile -> pile.isInCollection,
        "A collection that lives on still has them.",
        "Remove each when it is done with, or give the collection a bound.",
        true);
  }

  private PilePatterns() {}

  /** {@code ofKnownHolder} is what {@link LeakPatterns} say of the path. */
  static @Nullable Cause causeOf(PileSearch pile, @Nullable Cause ofKnownHolder) {
    Cause particular = first(PARTICULAR, pile);
    return particular != null
        ? particular
        : ofKnownHolder != null ? ofKnownHolder : first(GENERAL, pile);
  }

  /** A task drops its callable when it is cancelled. One that still waits has its own, or two. */
  private static boolean isOfCancelledTasks(PileSearch pile) {
    long others =
        pile.place.contents.stream()
            .filter(row -> !Place.nameOf(row).equals(SCHEDULED_TASK))
            .mapToLong(row -> row.instances)
            .sum();
    return pile.place.instancesOf(SCHEDULED_TASK) > 2 * others;
  }

  private static @Nullable Cause first(List<Row> rows, PileSearch pile) {
    return rows.stream()
        .filter(row -> row.fits.test(pile))
        .map(row -> row.cause)
        .findFirst()
        .orElse(null);
  }

  private static void particular(Predicate<PileSearch> fits, String description, String fix) {
    PARTICULAR.add(new Row(fits, new Cause(description, fix)));
  }

  private static void general(
      Predicate<PileSearch> fits, String description, String fix, boolean isCommonplace) {
    GENERAL.add(new Row(fits, new Cause(description, fix, isCommonplace)));
  }

  private static final class Row {
    final Predicate<PileSearch> fits;
    final Cause cause;

    Row(Predicate<PileSearch> fits, Cause cause) {
      this.fits = fits;
      this.cause = cause;
    }
  }
}
