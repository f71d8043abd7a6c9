//! What a count adds to a full collection's pause, learnt from the last one.

use std::time::Duration;

/// Each count that is passed over lowers the estimate by this factor. One count may have been slow
/// by accident, and must not keep all later ones from being tried.
const FORGETTING: f64 = 0.9;

#[derive(Default)]
pub(super) struct PauseCost {
    seconds_per_byte: f64,
    /// How many counts in a row were abandoned. Each makes the next attempt come later.
    abandoned: i32,
}

impl PauseCost {
    /// Whether a count of that many bytes is worth starting, if it must end within `allowance`.
    pub(super) fn fits(&mut self, bytes: usize, allowance: Duration) -> bool {
        let fits = self.seconds_per_byte * (bytes as f64) < allowance.as_secs_f64();
        if !fits && !allowance.is_zero() {
            self.seconds_per_byte *= FORGETTING;
        }
        fits
    }

    pub(super) fn learn(&mut self, bytes: usize, took: Duration, was_abandoned: bool) {
        self.abandoned = if was_abandoned { self.abandoned + 1 } else { 0 };
        let whole = took.as_secs_f64() * 2f64.powi(self.abandoned);
        self.seconds_per_byte = whole / bytes.max(1) as f64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn nothing_fits_into_no_allowance() {
        assert!(!PauseCost::default().fits(1, Duration::ZERO));
    }

    #[test]
    fn a_count_that_was_abandoned_is_tried_again_ever_more_rarely() {
        let mut cost = PauseCost::default();
        let waits = [(); 3].map(|()| {
            cost.learn(1000, SECOND, true);
            (0..).take_while(|_| !cost.fits(1000, SECOND)).count()
        });
        assert_eq!(waits, [7, 14, 20]);
    }
}
