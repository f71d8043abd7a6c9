package io.heapstats.internal.budget;

/**
 * How much a monitor and the endpoint may stop the application. Credit builds up at a share of the
 * time, to at most one longest pause. Each pause is taken from it, and may leave a debt. So in any
 * period the pauses add up to no more than that share, and three longest pauses.
 */
public final class PauseBudget {
  /** How much a pause is needed. */
  public enum Need {
    /** It may save work later, so it must leave half of the credit for other pauses. */
    OPTIONAL,
    /** It is a regular look, which may run whenever the budget is not in debt. */
    ROUTINE,
    /** Something grows, so it may run while the debt is less than half of a longest pause. */
    PRESSING,
    /** A person has asked for it and was told its length, so it may be longer than the limit. */
    ASKED,
    /**
     * It finds the cause for an alert, so it may run while the debt is less than one longest pause.
     */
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

  public long longest() {
    return longest;
  }

  public synchronized boolean allows(long expected, Need need, long now) {
    spend(0, now);
    if (need == Need.OPTIONAL) {
      return credit - expected >= longest / 2.0;
    }
    return (expected <= longest || need == Need.ASKED) && credit > -debtFor(need);
  }

  /** The longest pause after which the debt is still one that {@code need} may have. */
  public synchronized long left(Need need, long now) {
    spend(0, now);
    return (long) Math.max(0, Math.min((double) longest, credit + debtFor(need)));
  }

  /** How long it takes until there is credit for {@code need}. */
  public synchronized long waitFor(Need need, long now) {
    spend(0, now);
    return (long) Math.max(0, (-debtFor(need) - credit) / share);
  }

  private double debtFor(Need need) {
    return longest
        * (need == Need.URGENT ? 1 : need == Need.ASKED ? 0.75 : need == Need.PRESSING ? 0.5 : 0);
  }

  public synchronized void spend(long pause, long now) {
    // Two threads may read the clock in one order, and get here in the other.
    long passed = Math.max(0, now - updated);
    credit = Math.min((double) longest, credit + share * passed) - pause;
    updated += passed;
  }
}
