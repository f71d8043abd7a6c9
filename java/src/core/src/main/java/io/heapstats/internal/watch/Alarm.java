package io.heapstats.internal.watch;

import io.heapstats.internal.alert.Notice;
import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.events.Listener;
import io.heapstats.internal.events.Mailbox;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.internal.recording.IncidentKind;
import io.heapstats.internal.recording.Recorder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Gives a monitor's alerts to the recording, the logs and the listeners, notes when their episodes
 * end, and records incidents.
 */
public final class Alarm {
  private static final int KEPT_ALERTS = 100;

  private final Recorder recorder;
  private final Consumer<RaisedAlert> announce;
  private final List<Mailbox<RaisedAlert>> mailboxes = new ArrayList<>();
  private final ApplicationLog log = new ApplicationLog();

  /** The alerts that have not ended, each with the test of whether its episode lasts. */
  private final Map<RaisedAlert, BooleanSupplier> lasting = new LinkedHashMap<>();

  private boolean hasLogThread;
  private volatile List<RaisedAlert> raised = Collections.emptyList();

  /** {@code announce} gets each alert on the monitor's own thread, so it must not block. */
  public Alarm(Recorder recorder, Consumer<RaisedAlert> announce) {
    this.recorder = recorder;
    this.announce = announce;
  }

  /** See {@link Listener#start}. */
  public <R> void addListener(Function<RaisedAlert, R> publish, Consumer<? super R> listener) {
    Mailbox<RaisedAlert> mailbox = new Mailbox<>(KEPT_ALERTS);
    Listener.start("heapstats-alerts", mailbox, publish, listener);
    mailboxes.add(mailbox);
  }

  /** Raises an alert, whose episode ends when {@code lasts} first says no. */
  void raise(Notice notice, BooleanSupplier lasts) {
    RaisedAlert alert = new RaisedAlert(notice, Core.start().runId(), System.currentTimeMillis());
    recorder.add(alert.toMessage());
    NativeMonitor.log(true, notice.message());
    List<RaisedAlert> all = new ArrayList<>(raised);
    all.add(alert);
    raised =
        Collections.unmodifiableList(
            all.subList(Math.max(0, all.size() - KEPT_ALERTS), all.size()));
    lasting.put(alert, lasts);
    lasting.keySet().retainAll(raised);
    startLogThread();
    mailboxes.forEach(mailbox -> mailbox.put(alert));
    announce.accept(alert);
  }

  /** The application's log may block, and most monitors never have an alert for it. */
  private void startLogThread() {
    try {
      if (!hasLogThread) {
        addListener(alert -> alert.notice.message(), log::warn);
        hasLogThread = true;
      }
    } catch (OutOfMemoryError noThread) {
      // The other listeners must get the alert all the same.
    }
  }

  /** Notes the end of each episode that is over, here and in the recording. */
  void noteEnds() {
    if (lasting.isEmpty()) {
      return;
    }
    for (Map.Entry<RaisedAlert, BooleanSupplier> episode : new ArrayList<>(lasting.entrySet())) {
      RaisedAlert alert = episode.getKey();
      if (!episode.getValue().getAsBoolean()) {
        RaisedAlert ended = alert.endedAt(System.currentTimeMillis());
        recorder.add(ended.toMessage());
        raised = Messages.map(raised, it -> it.equals(alert) ? ended : it);
        lasting.remove(alert);
      }
    }
  }

  /** The latest alerts, oldest first. Any thread may ask. */
  public List<RaisedAlert> raised() {
    return raised;
  }

  /** Records an incident with the latest profile. */
  void report(IncidentKind kind, String description) {
    report(kind, description, () -> false);
  }

  /**
   * Records it at once, and again if {@code takeProfile} says that it has taken a new one. That may
   * take longer than the JVM has left.
   */
  void report(IncidentKind kind, String description, BooleanSupplier takeProfile) {
    if (recorder.isOn()) {
      boolean isProvisional = kind != IncidentKind.DEADLOCK;
      long at = System.currentTimeMillis();
      recorder.addIncident(kind, description, isProvisional, at);
      if (takeProfile.getAsBoolean()) {
        recorder.addIncident(kind, description, isProvisional, at);
      }
    }
  }

  /** Each listener still gets what is queued. */
  public void close() {
    mailboxes.forEach(Mailbox::close);
  }
}
