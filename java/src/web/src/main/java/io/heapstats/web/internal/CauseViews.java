package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.array;
import static io.heapstats.web.internal.Json.object;

import io.heapstats.Alert;
import io.heapstats.AllocationSite;
import io.heapstats.LeakSuspect;
import io.heapstats.LeakTrace;
import io.heapstats.RetainedGroup;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Who holds what, and what grows, as JSON trees. */
final class CauseViews {
  private CauseViews() {}

  static Object rising(Rising rising) {
    return object(
        "name",
        rising.name,
        "isHolder",
        rising.isHolder(),
        "field",
        rising.field,
        "class",
        SnapshotViews.type(rising.info),
        "classes",
        array(rising.classes, SnapshotViews::change),
        "bytesPerMinute",
        rising.rise.perMinute,
        "bytesGained",
        rising.rise.gained,
        "durationMillis",
        Duration.ofMillis(rising.rise.millis),
        "heldAt",
        rising.heldAt,
        "holders",
        rising.holders,
        "traces",
        array(rising.traces, CauseViews::trace),
        "allocationSites",
        array(rising.sites, CauseViews::site));
  }

  static Object alert(Alert alert) {
    return object(
        "kind",
        alert.kind(),
        "time",
        alert.time(),
        "endedAt",
        alert.endedAt().orElse(null),
        "text",
        alert.message(),
        "headline",
        alert.headline(),
        "className",
        alert.className().orElse(null),
        "holder",
        alert.holder().orElse(null),
        "bytesPerMinute",
        alert.bytesPerMinute().orElse(0),
        "allocationSites",
        array(alert.allocationSites(), CauseViews::site));
  }

  static Object site(AllocationSite site) {
    return object("bytes", site.bytes(), "frames", site.frames());
  }

  static Object incident(IncidentFacts incident) {
    return object(
        "kind", incident.kind,
        "time", incident.time,
        "isProvisional", incident.isProvisional,
        "text", incident.text,
        "grown", incident.grown);
  }

  static Object holdings(Holdings holdings) {
    return object(
        "takenAt",
        holdings.takenAt,
        "gaps",
        holdings.gaps,
        "suspects",
        array(holdings.suspects, CauseViews::suspect),
        "tree",
        holdings.tree != null ? group(holdings.tree) : groupOfSuspects(holdings));
  }

  private static Object suspect(LeakSuspect suspect) {
    return object(
        "trace", trace(suspect.trace()), "contents", array(suspect.contents(), SnapshotViews::row));
  }

  static Object trace(LeakTrace trace) {
    return object(
        "root", trace.root().toString(),
        "steps", array(trace.steps(), Object::toString),
        "field", trace.field().orElse(null),
        "count", trace.count(),
        "retainedBytes", trace.retainedBytes(),
        "text", trace.toString());
  }

  private static Object group(RetainedGroup group) {
    return group(group.name(), group.retainedBytes(), array(group.children(), CauseViews::group));
  }

  private static Object group(String name, long bytes, List<Object> children) {
    return object("name", name, "retainedBytes", bytes, "children", children);
  }

  private static Object groupOfSuspects(Holdings holdings) {
    return group("the heap", holdings.totalBytes, array(holdings.suspects, CauseViews::groupOf));
  }

  private static Object groupOf(LeakSuspect suspect) {
    return group(
        suspect.trace().field().orElse(suspect.trace().root().toString()),
        suspect.retainedBytes(),
        array(
            suspect.contents(),
            row -> group(row.info().displayName(), row.bytes(), Collections.emptyList())));
  }
}
