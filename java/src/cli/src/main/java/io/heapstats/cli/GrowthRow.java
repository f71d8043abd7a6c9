package io.heapstats.cli;

import io.heapstats.Growth;
import io.heapstats.LeakTrace;
import io.heapstats.Results;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Rise;
import io.heapstats.web.internal.Rising;

/** A holder that keeps growing, or a class, a package or a loader that does. */
final class GrowthRow {
  final Rise rise;

  /** What it has at the end. */
  final long bytes;

  final String name;
  final boolean isHolder;

  /** Empty unless it is a holder, as is the trace. */
  final String classes;

  final String trace;

  GrowthRow(String name, Rise rise, long bytes) {
    this.rise = rise;
    this.bytes = bytes;
    this.name = name;
    isHolder = false;
    classes = "";
    trace = "";
  }

  static GrowthRow of(Rising rising) {
    return rising.holder != null
        ? new GrowthRow(rising.holder)
        : new GrowthRow(rising.name, rising.rise, rising.bytes);
  }

  GrowthRow(Growing holder) {
    Growth growth = Results.of(holder);
    LeakTrace path = growth.traces().get(0);
    rise = holder.rise;
    bytes = path.retainedBytes();
    name = growth.name();
    isHolder = true;
    classes = HolderReports.names(growth.classes());
    trace =
        path
            + growth.allocationSites().stream()
                .findFirst()
                .map(site -> "\n\nIt is allocated here: " + site)
                .orElse("");
  }
}
