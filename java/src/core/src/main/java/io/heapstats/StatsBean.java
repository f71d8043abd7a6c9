package io.heapstats;

import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.live.OnDemand;
import io.heapstats.internal.live.Readings;
import io.heapstats.internal.monitor.RunningMonitors;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ListenerNotFoundException;
import javax.management.MBeanNotificationInfo;
import javax.management.Notification;
import javax.management.NotificationBroadcasterSupport;
import javax.management.NotificationEmitter;
import javax.management.NotificationFilter;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The readings as a registered MXBean, which sends alerts as notifications. */
final class StatsBean implements HeapStatsMXBean, NotificationEmitter, Subscription {
  private static final String NAME = "io.heapstats:type=HeapStats";
  private static final int QUEUED_ALERTS = 100;

  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong dropped = new AtomicLong();
  private final Consumer<RaisedAlert> listener = this::send;
  private final Readings readings = new Readings();
  private final ThreadPoolExecutor delivery =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(QUEUED_ALERTS),
          Daemons.named("heapstats-notifications"),
          (task, pool) -> dropped.incrementAndGet());
  private final NotificationBroadcasterSupport broadcaster =
      new NotificationBroadcasterSupport(
          new MBeanNotificationInfo(
              Stream.of(Alert.Kind.values()).map(StatsBean::type).toArray(String[]::new),
              Notification.class.getName(),
              "An alert of the monitor."));
  private volatile @Nullable ObjectName name;

  private StatsBean() {}

  static Subscription register() {
    StatsBean bean = new StatsBean();
    for (int copy = 1; bean.name == null; copy++) {
      try {
        ObjectName name = new ObjectName(copy == 1 ? NAME : NAME + ",copy=" + copy);
        ManagementFactory.getPlatformMBeanServer().registerMBean(bean, name);
        bean.name = name;
      } catch (InstanceAlreadyExistsException anotherApplications) {
        // The next name is tried.
      } catch (JMException e) {
        throw new HeapStatsException("Cannot register the MXBean: " + e, e);
      }
    }
    RunningMonitors.addListener(bean.listener);
    return bean;
  }

  private static String type(Alert.Kind kind) {
    return "heapstats.alert." + kind.name().toLowerCase(Locale.ROOT);
  }

  private void send(RaisedAlert raised) {
    Alert alert = new Alert(raised);
    long millis = alert.time().toEpochMilli();
    Notification notification =
        new Notification(type(alert.kind()), this, sent.incrementAndGet(), millis, alert.message());
    delivery.execute(() -> broadcaster.sendNotification(notification));
  }

  @Override
  public long getLiveBytes() {
    return readings.getLiveBytes();
  }

  @Override
  public long getLiveInstances() {
    return readings.getLiveInstances();
  }

  @Override
  public long getMaxHeapBytes() {
    return readings.getMaxHeapBytes();
  }

  @Override
  public double getSnapshotAgeSeconds() {
    return readings.getSnapshotAgeSeconds();
  }

  @Override
  public Map<String, Long> getTopClassBytes() {
    return readings.getTopClassBytes();
  }

  @Override
  public long getGrowthBytesPerMinute() {
    return readings.getGrowthBytesPerMinute();
  }

  @Override
  public Map<String, Long> getTopGrowthBytesPerMinute() {
    return readings.getTopGrowthBytesPerMinute();
  }

  @Override
  public Map<String, Long> getTopHolderBytes() {
    return readings.getTopHolderBytes();
  }

  @Override
  public Map<String, Long> getTopHolderGrowthBytesPerMinute() {
    return readings.getTopHolderGrowthBytesPerMinute();
  }

  @Override
  public boolean isLeaking() {
    return readings.isLeaking();
  }

  @Override
  public Map<String, Long> getLastAlertMillis() {
    return readings.getLastAlertMillis();
  }

  @Override
  public long getLoaderCount() {
    return readings.getLoaderCount();
  }

  @Override
  public long getUnloadedClassCount() {
    return readings.getUnloadedClassCount();
  }

  @Override
  public long getPauseCount() {
    return readings.getPauseCount();
  }

  @Override
  public double getPauseSeconds() {
    return readings.getPauseSeconds();
  }

  @Override
  public String snapshot() {
    return inWords(() -> new HeapSnapshot(OnDemand.get().snapshot(ScopeKind.LIVE, false)));
  }

  @Override
  public String profile() {
    return inWords(
        () -> new HeapProfile(Objects.requireNonNull(OnDemand.get().profile().content())));
  }

  /** A remote client has none of our classes, so it could not read our results or exceptions. */
  private static String inWords(Supplier<Object> result) {
    try {
      return result.get().toString();
    } catch (OnDemand.OverBudget | Failure e) {
      String message = e.getMessage();
      throw new IllegalStateException(message);
    }
  }

  @Override
  public void addNotificationListener(
      NotificationListener listener, NotificationFilter filter, Object handback) {
    broadcaster.addNotificationListener(listener, filter, handback);
  }

  @Override
  public void removeNotificationListener(NotificationListener listener)
      throws ListenerNotFoundException {
    broadcaster.removeNotificationListener(listener);
  }

  @Override
  public void removeNotificationListener(
      NotificationListener listener, NotificationFilter filter, Object handback)
      throws ListenerNotFoundException {
    broadcaster.removeNotificationListener(listener, filter, handback);
  }

  @Override
  public MBeanNotificationInfo[] getNotificationInfo() {
    return broadcaster.getNotificationInfo();
  }

  @Override
  public long droppedCount() {
    return dropped.get();
  }

  @Override
  public void close() {
    if (RunningMonitors.removeListener(listener)) {
      delivery.shutdown();
      try {
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
      } catch (JMException alreadyUnregistered) {
        return;
      }
    }
  }
}
