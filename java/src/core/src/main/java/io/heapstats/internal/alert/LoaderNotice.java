package io.heapstats.internal.alert;

import io.heapstats.internal.snapshot.LoaderCount;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Trace;
import java.util.List;
import java.util.stream.Collectors;

/** Words an alert of class loaders that are closed, yet stay alive. */
public final class LoaderNotice {
  private static final int SHOWN = 3;

  private LoaderNotice() {}

  /** {@code traces} is empty if the budget has allowed no graph. */
  public static Notice of(List<LoaderCount> stale, List<Trace> traces) {
    String headline =
        Text.format(
            "%s closed or stopped, yet still alive, with %s: %s.%s",
            stale.size() == 1 ? "A class loader is" : stale.size() + " class loaders are",
            Text.count(stale.stream().mapToLong(it -> it.classCount).sum(), "class"),
            stale.stream()
                .limit(SHOWN)
                .map(it -> it.loader.toString())
                .collect(Collectors.joining(", ")),
            traces.isEmpty() ? " For a trace, raise heapstats.pause.limit." : "");
    String evidence =
        traces.stream().limit(SHOWN).map(Trace::toString).collect(Collectors.joining("\n\n"));
    return Notice.of(AlertKind.STALE_LOADER, headline, evidence)
        .withClass(stale.get(0).loader.className)
        .withHolderOf(traces.isEmpty() ? null : traces.get(0));
  }
}
