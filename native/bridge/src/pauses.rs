//! How often and how long the library has stopped the application, for any caller.

use parking_lot::Mutex;
use std::time::Duration;

static TOTALS: Mutex<Totals> =
    Mutex::new(Totals { count: 0, time: Duration::ZERO, cycle: None, of_cycle: Duration::ZERO });

struct Totals {
    count: u64,
    time: Duration,
    /// The latest cycle, and what has been counted for it.
    cycle: Option<u64>,
    of_cycle: Duration,
}

pub(crate) fn add(pause: Duration) {
    let mut totals = TOTALS.lock();
    totals.count += 1;
    totals.time += pause;
}

/// Each of its subscribers reports a cycle, and the longest report counts.
pub(crate) fn add_cycle(id: u64, pause: Duration) {
    let totals = &mut *TOTALS.lock();
    if Some(id) > totals.cycle {
        (totals.cycle, totals.of_cycle) = (Some(id), Duration::ZERO);
    }
    if Some(id) == totals.cycle && pause > totals.of_cycle {
        totals.count += u64::from(totals.of_cycle.is_zero());
        totals.time += pause - totals.of_cycle;
        totals.of_cycle = pause;
    }
}

pub(crate) fn totals() -> (u64, Duration) {
    let totals = TOTALS.lock();
    (totals.count, totals.time)
}
