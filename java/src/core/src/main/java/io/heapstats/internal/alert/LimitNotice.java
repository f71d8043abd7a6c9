package io.heapstats.internal.alert;

import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.text.Text;

/** Words the alerts of something that is near its limit. */
public final class LimitNotice {
  private LimitNotice() {}

  public static Notice heap(long live, long max, Blame blame) {
    return Notice.of(AlertKind.HEAP_THRESHOLD, "The heap is " + fullness(live, max), blame.words)
        .withHolderOf(blame.trace);
  }

  public static Notice classShare(ClassCount top, long maxHeap, Blame blame) {
    String headline =
        Text.format(
            "%s takes %s of the maximum heap: %s in %s.",
            top.type,
            Text.percent(top.bytes, maxHeap),
            Text.bytes(top.bytes),
            Text.count(top.instances, "instance"));
    return Notice.of(AlertKind.CLASS_SHARE, headline, blame.words)
        .withClass(top.type.displayName())
        .withHolderOf(blame.trace);
  }

  public static Notice metaspace(long used, long max, long classes, Blame blame) {
    String headline =
        Text.format(
            "Metaspace is %s It has %s.", fullness(used, max), Text.count(classes, "class"));
    return Notice.of(AlertKind.METASPACE_THRESHOLD, headline, blame.words)
        .withHolderOf(blame.trace);
  }

  public static Notice container(Reading now, Rise rise) {
    long used = now.or(Gauge.CONTAINER_USED, 0);
    long limit = now.or(Gauge.CONTAINER_LIMIT, 0);
    String headline =
        Text.format(
            "The container is %s At %s a minute, the kernel kills it in about %s. This JVM has %s"
                + " resident, and %s committed for its heap.",
            fullness(used, limit),
            Text.bytes(rise.perMinute),
            Text.timeToFill(limit - used, rise.perMinute),
            Text.bytes(now.or(Gauge.RESIDENT, 0)),
            Text.bytes(now.or(Gauge.HEAP_COMMITTED, 0)));
    return Notice.of(AlertKind.CONTAINER_LIMIT, headline, "").withRate(rise.perMinute);
  }

  private static String fullness(long used, long limit) {
    return Text.format(
        "%s full: %s of %s.", Text.percent(used, limit), Text.bytes(used), Text.bytes(limit));
  }
}
