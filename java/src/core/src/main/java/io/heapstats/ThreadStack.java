package io.heapstats;

import io.heapstats.internal.text.Text;
import java.util.List;

/** One thread of an {@link Incident}. */
public final class ThreadStack {
  private final String name;
  private final Thread.State state;
  private final List<String> frames;

  ThreadStack(String name, Thread.State state, List<String> frames) {
    this.name = name;
    this.state = state;
    this.frames = frames;
  }

  /** Its name. */
  public String name() {
    return name;
  }

  /** Its state. */
  public Thread.State state() {
    return state;
  }

  /** Up to 48, innermost first, each as {@code com.shop.Cart.add:12}. */
  public List<String> frames() {
    return frames;
  }

  @Override
  public String toString() {
    return Text.printable("thread \"" + name + "\" " + state) + Text.frames(frames);
  }
}
