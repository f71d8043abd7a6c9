package io.heapstats;

import io.heapstats.internal.schema.Jvm;
import io.heapstats.internal.text.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One run of one JVM. */
public final class JvmInfo {
  private final String runId;
  private final String version;
  private final String collector;
  private final String layout;

  JvmInfo(String runId, String version, String collector, String layout) {
    this.runId = runId;
    this.version = version;
    this.collector = collector;
    this.layout = layout;
  }

  static JvmInfo of(Jvm row) {
    return new JvmInfo(row.runId(), row.version(), row.collector(), row.layout());
  }

  /** Tells this run from every other. Ids of classes and loaders hold within one run. */
  public String runId() {
    return runId;
  }

  /** Its {@code java.version}. */
  public String version() {
    return version;
  }

  /** Its collector, such as {@code G1} or {@code ZGC}; {@code unknown} if it is not HotSpot. */
  public String collector() {
    return collector;
  }

  /** The settings that decide the sizes of its objects, in words. */
  public String layout() {
    return layout;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof JvmInfo)) {
      return false;
    }
    JvmInfo that = (JvmInfo) other;
    return runId.equals(that.runId)
        && version.equals(that.version)
        && collector.equals(that.collector)
        && layout.equals(that.layout);
  }

  @Override
  public int hashCode() {
    return Objects.hash(runId, version, collector, layout);
  }

  @Override
  public String toString() {
    return Text.printable("JDK " + version + ", " + collector + ", " + layout);
  }
}
