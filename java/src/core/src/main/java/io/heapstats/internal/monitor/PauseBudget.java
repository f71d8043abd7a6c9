package io.heapstats.internal.monitor;

/**
 * How much the library may stop the application unasked. Credit builds up at a share of the time,
 * to at most one longest pause. So in any period the pauses add up to no more than that share, and
 * three longest pauses.
 */
public final class PauseBudget {
  /** How much a pause is needed. */
  public enum Need {
    /** It may save work later, so it must be short and leave half of the credit. */
    OPTIONAL,
    /** Any credit will do. */
    ROUTINE,
    /** Something grows, so it may use half of the debt. */
    PRESSING,
    /** It is for an alert, and may go into debt. */
    URGENT
  }

  private final double share;
  private final long longest;
  private double credit;
  private long updated;

  /** All times are in nanoseconds. */
  public PauseBudget(double share, long longest, long now) {
    this.share = share;
    this.longest = longest;
    this.credit = longest;
    this.updated = now;
  }

  public boolean allows(long expected, Need need, long now) {
    spend(0, now);
    if (need == Need.OPTIONAL) {
      return expected <= longest / 10 && credit - expected >= longest / 2.0;
    }
    double debt = need == Need.URGENT ? longest : need == Need.PRESSING ? 0.5 * longest : 0;
    return expected <= longest && credit > -debt;
  }

  public void spend(long pause, long now) {
    credit = Math.min((double) longest, credit + share * (now - updated)) - pause;
    updated = now;
  }
}
