package io.heapstats.internal.settings;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.text.Text;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** The monitor's settings, parsed. {@code docs/settings.md} lists them. */
public final class MonitorSettings {
  public static final List<String> NAMES =
      Collections.unmodifiableList(
          Arrays.asList(
              "record.to",
              "record.limit",
              "record.graph",
              "interval",
              "pause.budget",
              "pause.limit",
              "request.snapshots",
              "growth.period",
              "heap.threshold",
              "class.threshold",
              "metaspace.threshold",
              "container.threshold",
              "allocation.sites"));

  private static final long LEAST_RECORD_LIMIT = 64 << 10;

  /** Empty for no recording. */
  public final String recordTo;

  public final long recordLimit;
  public final boolean recordGraph;
  public final long intervalMillis;
  public final double pauseBudget;
  public final long pauseLimitNanos;

  public final boolean requestSnapshots;
  public final long growthPeriodMillis;
  public final double heapThreshold;
  public final double classThreshold;
  public final double metaspaceThreshold;
  public final double containerThreshold;
  public final boolean allocationSites;

  public MonitorSettings(Lookup source) {
    SettingReader reader = new SettingReader(SettingReader.PREFIX, source);
    recordTo = reader.text("record.to", "");
    recordLimit = reader.bytes("record.limit", 256 << 20);
    if (recordLimit < LEAST_RECORD_LIMIT) {
      throw reader.refused("record.limit", "at least 64k");
    }
    recordGraph = reader.flag("record.graph", false);
    intervalMillis = TimeUnit.NANOSECONDS.toMillis(reader.time("interval", 300));
    pauseBudget = reader.percent("pause.budget", 1);
    pauseLimitNanos = reader.time("pause.limit", 1);
    int request = reader.oneOf("request.snapshots", "auto", Arrays.asList("auto", "true", "false"));
    requestSnapshots = request != 2;
    growthPeriodMillis = TimeUnit.NANOSECONDS.toMillis(reader.time("growth.period", 3600));
    heapThreshold = reader.percent("heap.threshold", 80);
    classThreshold = reader.percent("class.threshold", 60);
    metaspaceThreshold = reader.percent("metaspace.threshold", 80);
    containerThreshold = reader.percent("container.threshold", 80);
    allocationSites = reader.flag("allocation.sites", true);
  }

  /** Which of {@code names} is meant, whatever its prefix, letter case, dots and dashes. */
  public static String nameAmong(List<String> names, String typed) {
    for (String name : names) {
      if (letters(typed).equals(letters(name))
          || letters(typed).equals(letters(SettingReader.PREFIX + name))) {
        return name;
      }
    }
    throw new Failure(
        Failure.Kind.BAD_SETTING,
        Text.format(
            "There is no setting \"%s\". These exist: %s.",
            Text.printable(typed), String.join(", ", names)));
  }

  private static String letters(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-._\\s]", "");
  }
}
