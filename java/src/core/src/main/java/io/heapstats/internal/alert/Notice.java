package io.heapstats.internal.alert;

import io.heapstats.internal.profile.Site;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Trace;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a watch has found, as fields and in words. Each {@code with} method returns a changed copy.
 */
public final class Notice {
  public final AlertKind kind;

  /** One line that stands alone. */
  public final String headline;

  /** Paragraphs with tables, traces and stacks; empty if there are none. */
  public final String evidence;

  public final @Nullable String className;

  /** The field to look at first. */
  public final @Nullable String holder;

  /** 0 unless it is about bytes that keep growing. */
  public final long bytesPerMinute;

  public final List<Site> sites;

  Notice(
      AlertKind kind,
      String headline,
      String evidence,
      @Nullable String className,
      @Nullable String holder,
      long bytesPerMinute,
      List<Site> sites) {
    this.kind = kind;
    this.headline = Text.printable(headline);
    this.evidence = Text.printableLines(evidence);
    this.className = className;
    this.holder = holder;
    this.bytesPerMinute = bytesPerMinute;
    this.sites = sites;
  }

  static Notice of(AlertKind kind, String headline, String evidence) {
    return new Notice(kind, headline, evidence, null, null, 0, Collections.emptyList());
  }

  Notice withClass(@Nullable String className) {
    return new Notice(kind, headline, evidence, className, holder, bytesPerMinute, sites);
  }

  Notice withHolderOf(@Nullable Trace trace) {
    String field = trace == null ? null : trace.path.field().orElse(null);
    return new Notice(kind, headline, evidence, className, field, bytesPerMinute, sites);
  }

  Notice withRate(long bytesPerMinute) {
    return new Notice(kind, headline, evidence, className, holder, bytesPerMinute, sites);
  }

  Notice withSites(List<Site> sites) {
    return new Notice(kind, headline, evidence, className, holder, bytesPerMinute, sites);
  }

  /** The headline, and after a blank line the evidence. */
  public String message() {
    return evidence.isEmpty() ? headline : headline + "\n\n" + evidence;
  }
}
