package io.heapstats.internal.trace;

import io.heapstats.internal.jdk.Jdk;
import io.heapstats.internal.schema.Via;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The known kinds of leak: how to recognize each, its cause and its fix. The first row wins. */
final class LeakPatterns {
  static final Cause SOFT =
      new Cause(
          "A soft reference on this path holds for a while: until it is long unused, or memory runs"
              + " low.",
          "Clear it or make it weak, or pass LeakOptions.allowSoft() if that is as it should be.");

  private static final List<Row> ROWS = new ArrayList<>();

  /** The rows that also explain a place where memory piles up. */
  private static final List<Row> FOR_PILES = new ArrayList<>();

  static {
    row(
        path -> path.rootIs(RootKind.UNKNOWN),
        "It survives a collection, and no path to it is in sight.",
        "Look for a flag that keeps classes, such as -Xnoclassgc, or an agent that holds objects.");
    shared(
        path -> path.rootIs(RootKind.FINALIZER),
        "It waits for a finalizer, which holds it for a while.",
        "If it stays, see what blocks the Finalizer thread.");
    shared(
        path -> path.hop(hop -> Jdk.BUFFER_CACHE_FIELDS.contains(hop.field)),
        "For I/O with a heap buffer, the JDK keeps a direct buffer of the same size for each"
            + " thread.",
        "Set -Djdk.nio.maxCachedBufferSize=262144, or read and write in smaller pieces.");
    shared(
        path -> path.step(step -> step.kind == Step.Kind.THREAD_LOCAL),
        "A thread that lives on keeps the value of a ThreadLocal.",
        "Call remove() in a finally block, or let the thread end.");
    shared(
        path -> path.step(step -> step.kind == Step.Kind.CLASS_VALUE),
        "A ClassValue keeps its value for as long as the class that it was computed for.",
        "Call remove() for that class, or store only JDK types or a WeakReference in it.");
    field(
        "java.lang.ApplicationShutdownHooks.hooks",
        "A shutdown hook stays until the JVM exits, with its task and its context class loader.",
        "Call Runtime.removeShutdownHook() when its owner stops.");
    field(
        "java.sql.DriverManager.registeredDrivers",
        "A JDBC driver is still registered with DriverManager.",
        "Call DriverManager.deregisterDriver(), from a class of the driver's loader.");
    field(
        "com.sun.jmx.mbeanserver.Repository.domainTb",
        "An MBean is still registered.",
        "Call MBeanServer.unregisterMBean() when its owner stops.");
    field(
        "sun.security.jca.ProviderConfig.provider",
        "A security provider is still installed.",
        "Call Security.removeProvider() when its owner stops.");
    field(
        "java.util.logging.Logger*.handlers",
        "A logger still has this logging handler.",
        "Call Logger.removeHandler() when its owner stops.");
    field(
        "java.util.logging.*.levelObject",
        "A logger keeps its logging level, and JDK 8 keeps every Level that was ever made.",
        "Use Level.parse() in place of a subclass of Level.");
    field(
        "java.beans.ThreadGroupContext.*",
        "The Introspector caches what it knows of a bean's class.",
        "Call Introspector.flushCaches() when the loader is dropped.");
    row(
        path -> path.threadOf("java.util.TimerThread"),
        "The thread of a Timer runs until it is cancelled, and keeps its tasks and its context"
            + " class loader.",
        "Call Timer.cancel() when its owner stops. For one task, call its cancel() and then"
            + " purge().");
    row(
        path -> path.threadOf("java.util.concurrent.ThreadPoolExecutor$Worker"),
        "An executor that was never shut down keeps its threads, its thread factory and its queued"
            + " tasks.",
        "Call shutdownNow() when its owner stops. For one task, cancel it and take it off the"
            + " queue.");
    row(
        path -> path.threadKeeps("java.lang.Thread.contextClassLoader"),
        "A running thread keeps its context class loader, which it inherits from the thread that"
            + " made it.",
        "Stop the thread or shut its executor down. If it is shared, call setContextClassLoader()"
            + " on it.");
    row(
        path -> path.threadKeeps("java.lang.Thread.inheritedAccessControlContext"),
        "A running thread keeps the loaders of all classes that were on the stack when it was"
            + " made.",
        "Stop the thread or shut its executor down. If it is shared, start it from shared code.");
    shared(
        path -> path.weakEntry(entry -> entry.keyIsInside),
        "The value of a WeakHashMap holds its own key, so the entry never goes.",
        "Remove the entry, or wrap the value in a WeakReference.");
    row(
        path -> path.weakEntry(entry -> entry.isKeyGone),
        "A WeakHashMap keeps the value of a collected key until the map is next used.",
        "Remove the entry, or call size() on the map.");
    row(
        path ->
            path.collection(
                (field, step) -> step.kind == Step.Kind.KEY && !step.end().mirrored.isEmpty()),
        "A cache is keyed by Class, and outlives the loader of that class.",
        "Remove the entry when the loader is dropped, or use a ClassValue.");
    shared(
        path ->
            path.collection(
                (field, step) ->
                    field.name.matches("(?i).*(listener|observer|subscriber|callback).*")),
        "A listener was added and never removed.",
        "Remove it when its owner stops.");
    row(
        path -> path.collection((field, step) -> step.kind == Step.Kind.QUEUED),
        "It waits in a queue, which may be filled faster than it is drained.",
        "Give the queue a bound, or drain it.");
    row(
        PathSearch::capture,
        "An inner class or lambda keeps what it has captured, which may be its outer object.",
        "Make the class static, capture only the values that it needs, or let go of it.");
    ROWS.add(
        new Row(
            path -> path.collection((field, step) -> true),
            new Cause(
                "A collection that lives on still has it.",
                "Remove it when it is done with, or give the collection a bound.",
                true)));
    ROWS.add(new Row(path -> path.step(step -> step.end().via == Via.SOFT), SOFT));
    shared(
        path -> path.rootIs(RootKind.JNI_GLOBAL),
        "Native code has a JNI global reference that it has not deleted.",
        "Call DeleteGlobalRef, or use NewWeakGlobalRef.");
    row(
        path -> path.step(step -> step.kind == Step.Kind.VIRTUAL_STACK),
        "A virtual thread that still waits keeps it.",
        "Interrupt the thread or shut its executor down when its owner stops, or have it let go.");
    row(
        path -> Math.max(path.rootIs(RootKind.THREAD), path.rootIs(RootKind.FRAME)),
        "A thread that is still running keeps it.",
        "Stop the thread when its owner stops, or have it let go.");
    row(
        path -> path.rootIs(RootKind.CALLER),
        "Only the caller's own frame holds it.",
        "Set the variable to null, or make the object in a method of its own.");
  }

  private LeakPatterns() {}

  /** With no row, the leak is where the path enters what has to go with its target. */
  static Match match(PathSearch path) {
    return first(ROWS, path)
        .orElseGet(() -> new Match(null, path.step(step -> step.end().isInside)));
  }

  static @Nullable Cause causeOfPile(PathSearch path) {
    return first(FOR_PILES, path).map(match -> match.cause).orElse(null);
  }

  private static Optional<Match> first(List<Row> rows, PathSearch path) {
    return rows.stream()
        .map(row -> new Match(row.cause, row.find.applyAsInt(path)))
        .filter(match -> match.position != LeakPath.NOWHERE)
        .findFirst();
  }

  private static void row(ToIntFunction<PathSearch> find, String description, String fix) {
    ROWS.add(new Row(find, new Cause(description, fix)));
  }

  private static void shared(ToIntFunction<PathSearch> find, String description, String fix) {
    row(find, description, fix);
    FOR_PILES.add(ROWS.get(ROWS.size() - 1));
  }

  /** A star in {@code field} stands for any text. */
  private static void field(String field, String description, String fix) {
    Pattern pattern = Pattern.compile("\\Q" + field.replace("*", "\\E.*\\Q") + "\\E");
    shared(path -> path.hop(hop -> pattern.matcher(hop.field).matches()), description, fix);
  }

  static final class Match {
    final @Nullable Cause cause;
    final int position;

    Match(@Nullable Cause cause, int position) {
      this.cause = cause;
      this.position = position;
    }
  }

  private static final class Row {
    /** Gives the position of the step to break. */
    final ToIntFunction<PathSearch> find;

    final Cause cause;

    Row(ToIntFunction<PathSearch> find, Cause cause) {
      this.find = find;
      this.cause = cause;
    }
  }
}
