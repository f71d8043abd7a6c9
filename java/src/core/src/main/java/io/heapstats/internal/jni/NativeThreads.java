package io.heapstats.internal.jni;

import io.heapstats.internal.jdk.Jdk;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Lists the virtual threads. The JDK has them in a tree of containers, whose package only native
 * code may call. See {@link Native}.
 */
public final class NativeThreads {
  private NativeThreads() {}

  /** It calls nothing where the JDK has no such tree, or one of another form. */
  public static void forEachVirtual(Consumer<Thread> action) {
    try {
      visit(root(), action);
    } catch (LinkageError anotherJdk) {
      return;
    }
  }

  private static void visit(Object container, Consumer<Thread> action) {
    threads(container)
        .filter(thread -> Jdk.VIRTUAL_THREADS.contains(thread.getClass().getName()))
        .forEach(action);
    children(container).forEach(child -> visit(child, action));
  }

  private static native Object root();

  private static native Stream<Object> children(Object container);

  private static native Stream<Thread> threads(Object container);
}
