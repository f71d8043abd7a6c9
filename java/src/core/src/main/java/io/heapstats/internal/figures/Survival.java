package io.heapstats.internal.figures;

/**
 * Up to when all that was allocated has been through a collection. An allocation sample from before
 * then that is not freed has survived, and a later one may just not have had its turn.
 */
public final class Survival {
  private final Gauges gauges;
  private long collections;
  private long lastLookMillis;

  /** The last look before the latest collection ended. */
  private long beforeLatestMillis;

  private long provenMillis;

  public Survival(Gauges gauges) {
    this.gauges = gauges;
    collections = gauges.finishedCollections();
  }

  /** By the wall clock; 0 if nothing is proven. */
  public long provenMillis() {
    return provenMillis;
  }

  /** A collection has run that began after that time. */
  public void prove(long millis) {
    provenMillis = Math.max(provenMillis, millis);
  }

  /** Call it often. */
  public void look() {
    long nowMillis = System.currentTimeMillis();
    long counted = gauges.finishedCollections();
    if (counted != collections) {
      collections = counted;
      // A concurrent cycle spares what is allocated while it runs, and began after the one before.
      prove(gauges.isConcurrent() ? beforeLatestMillis : lastLookMillis);
      beforeLatestMillis = lastLookMillis;
    }
    lastLookMillis = nowMillis;
  }
}
