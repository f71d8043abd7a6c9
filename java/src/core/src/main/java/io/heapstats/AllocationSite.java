package io.heapstats;

import io.heapstats.internal.profile.Site;
import java.util.List;

/** A place where objects were made that are still alive. It is known from samples. */
public final class AllocationSite {
  private final Site site;

  AllocationSite(Site site) {
    this.site = site;
  }

  /** Up to 16, innermost first, each as {@code com.shop.Cart.add:12}. */
  public List<String> frames() {
    return site.frames;
  }

  /** An estimate of the bytes of those objects. */
  public long bytes() {
    return site.bytes;
  }

  /** How many of them were sampled. */
  public long samples() {
    return site.samples;
  }

  /** The application's own frame and a few of its callers, and what it has called in the JDK. */
  @Override
  public String toString() {
    return site.toString();
  }
}
