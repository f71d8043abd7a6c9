package io.heapstats;

import io.heapstats.internal.Core;
import io.heapstats.internal.NativeMonitor;
import io.heapstats.internal.live.Running;
import io.heapstats.internal.monitor.Recorder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives a monitor's alerts to the recording, the log and the listeners, and records incidents. */
final class Alarm {
  private static final int KEPT_ALERTS = 100;

  private final Recorder recorder;
  private final List<Mailbox> mailboxes = new ArrayList<>();
  private volatile List<Alert> raised = Collections.emptyList();

  Alarm(Recorder recorder) {
    this.recorder = recorder;
  }

  void addListener(Consumer<? super Alert> listener) {
    Mailbox mailbox = new Mailbox();
    Listener.start("heapstats-alerts", mailbox, listener);
    mailboxes.add(mailbox);
  }

  void raise(Alert.Kind kind, String message) {
    Alert alert = new Alert(kind, Core.start().runId(), System.currentTimeMillis(), message);
    recorder.add(alert.toMessage());
    NativeMonitor.log(true, alert.message());
    List<Alert> all = new ArrayList<>(raised);
    all.add(alert);
    raised =
        Collections.unmodifiableList(
            all.subList(Math.max(0, all.size() - KEPT_ALERTS), all.size()));
    mailboxes.forEach(mailbox -> mailbox.put(Collections.singletonList(alert)));
    Running.announce(alert);
  }

  List<Alert> raised() {
    return raised;
  }

  /** Records an incident with no holders. */
  void report(Incident.Kind kind, String description) {
    report(kind, description, () -> null);
  }

  /**
   * Records it at once, and again with the holders: those may take longer than the JVM has left.
   */
  void report(Incident.Kind kind, String description, Supplier<@Nullable HeapGraph> holders) {
    if (recorder.isOn()) {
      boolean isProvisional = kind != Incident.Kind.DEADLOCK;
      long at = System.currentTimeMillis();
      recorder.addIncident(kind.name(), description, isProvisional, at, 0);
      HeapGraph graph = holders.get();
      if (graph != null) {
        recorder.addIncident(kind.name(), description, isProvisional, at, graph.id());
      }
    }
  }

  /** Each listener still gets what is queued. */
  void close() {
    mailboxes.forEach(Mailbox::close);
  }

  private static final class Mailbox implements Listener.Source<Alert> {
    /** An empty list is the end. */
    private final LinkedBlockingQueue<List<Alert>> queue = new LinkedBlockingQueue<>(KEPT_ALERTS);

    private volatile long dropped;

    synchronized void put(List<Alert> alerts) {
      while (!queue.offer(alerts)) {
        dropped += queue.poll() == null ? 0 : 1;
      }
    }

    @Override
    public @Nullable List<Alert> next() {
      try {
        List<Alert> alerts = queue.take();
        return alerts.isEmpty() ? null : alerts;
      } catch (InterruptedException leftByListener) {
        return Collections.emptyList();
      }
    }

    @Override
    public long droppedCount() {
      return dropped;
    }

    @Override
    public void close() {
      put(Collections.emptyList());
    }
  }
}
