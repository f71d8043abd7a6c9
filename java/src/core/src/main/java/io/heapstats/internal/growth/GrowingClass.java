package io.heapstats.internal.growth;

import io.heapstats.internal.snapshot.HeapClass;
import java.util.List;

/** A class whose live bytes keep rising, with who holds them and where they are made. */
public final class GrowingClass {
  public final HeapClass type;
  public final Rise rise;
  public final Holders holders;
  public final List<Site> sites;

  public GrowingClass(HeapClass type, Rise rise, Holders holders, List<Site> sites) {
    this.type = type;
    this.rise = rise;
    this.holders = holders;
    this.sites = sites;
  }
}
