package io.heapstats.internal.profile;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.SiteRow;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A stack at which sampled objects were made that are still alive. */
public final class Site {
  private static final int SHOWN_CALLERS = 3;

  public final List<String> frames;
  public final long bytes;
  public final long samples;

  public Site(List<String> frames, long bytes, long samples) {
    this.frames = frames;
    this.bytes = bytes;
    this.samples = samples;
  }

  public static Site of(SiteRow row) {
    return new Site(Messages.list(row.framesLength(), row::frames), row.bytes(), row.samples());
  }

  /** One stack for each line of the application's among {@code sites}, most bytes first. */
  public static List<Site> byLine(List<Site> sites) {
    Map<List<String>, List<Site>> byLine = new LinkedHashMap<>();
    for (Site site : sites) {
      byLine.computeIfAbsent(site.fromApplication(1), line -> new ArrayList<>()).add(site);
    }
    return byLine.values().stream()
        .map(
            alike ->
                new Site(
                    Collections.max(alike, Comparator.comparingLong(site -> site.bytes)).frames,
                    alike.stream().mapToLong(site -> site.bytes).sum(),
                    alike.stream().mapToLong(site -> site.samples).sum()))
        .sorted(Comparator.comparingLong(site -> -site.bytes))
        .collect(Collectors.toList());
  }

  /** The position of the innermost frame that is not the JDK's; 0 if there is none. */
  public int applicationFrame() {
    for (int i = 0; i < frames.size(); i++) {
      if (ClassNames.isApplications(frames.get(i))) {
        return i;
      }
    }
    return 0;
  }

  private List<String> fromApplication(int count) {
    int first = applicationFrame();
    return frames.subList(first, Math.min(frames.size(), first + count));
  }

  /** The application's own frame and a few of its callers, and what it has called in the JDK. */
  @Override
  public String toString() {
    int first = applicationFrame();
    return Text.format(
        "about %s, by %s%s%s",
        Text.bytes(bytes),
        Text.count(samples, "sample"),
        Text.frames(fromApplication(1 + SHOWN_CALLERS)),
        first == 0 ? "" : "\n  by way of " + Text.printable(frames.get(first - 1)));
  }
}
