package io.heapstats.internal.growth;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.internal.profile.Site;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.snapshot.HeapClass;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Samples allocations for one monitor, to tell where the objects that pile up are made. */
public final class Sampling implements AutoCloseable {
  private static final int SAMPLES_PER_HEAP = 1024;
  private static final int LEAST_INTERVAL = 256 << 10;
  private static final int MOST_INTERVAL = 4 << 20;
  private static final int SITES_PER_CLASS = 5;

  /** Starts to sample, or throws a {@code Failure} that says why this JVM cannot. */
  public Sampling() {
    List<String> arguments = ManagementFactory.getRuntimeMXBean().getInputArguments();
    Optional<String> fault = SamplingFault.in(System.getProperty("java.version"), arguments);
    if (fault.isPresent()) {
      throw new Failure(Failure.Kind.UNSUPPORTED, fault.get());
    }
    long interval = Runtime.getRuntime().maxMemory() / SAMPLES_PER_HEAP;
    NativeMonitor.startSampling((int) Math.max(LEAST_INTERVAL, Math.min(MOST_INTERVAL, interval)));
  }

  /** Where the samples of that class and time were made that are still alive, most bytes first. */
  public static List<Site> sites(HeapClass type, long fromMillis, long toMillis) {
    Message message = Messages.of(NativeMonitor.sites(new long[] {type.id}, fromMillis, toMillis));
    List<Site> sites = new ArrayList<>();
    for (int i = 0; i < message.sitesLength() && sites.size() < SITES_PER_CLASS; i++) {
      Site site = Site.of(message.sites(i));
      if (site.frames.stream().noneMatch(frame -> frame.startsWith("io.heapstats."))) {
        sites.add(site);
      }
    }
    return sites;
  }

  /** Call it once. */
  @Override
  public void close() {
    NativeMonitor.stopSampling();
  }
}
