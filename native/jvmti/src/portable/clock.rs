//! Adds up the pauses of one result, and ends a walk at its deadline.

use crate::heap_walk::Step;
use crate::{Error, Result};
use std::time::{Duration, Instant};

const STEPS_PER_LOOK: u32 = 1 << 14;

pub(super) struct Clock {
    deadline: Duration,
    paused: Duration,
}

pub(super) struct Watch {
    start: Instant,
    deadline: Duration,
    steps: u32,
    expired: bool,
}

impl Clock {
    pub(super) fn new(deadline: Duration) -> Self {
        Clock { deadline, paused: Duration::ZERO }
    }

    pub(super) fn paused(&self) -> Duration {
        self.paused
    }

    /// Runs one pause.
    pub(super) fn time(&mut self, pause: impl FnOnce(&mut Watch) -> Result<()>) -> Result<()> {
        let mut watch =
            Watch { start: Instant::now(), deadline: self.deadline, steps: 0, expired: false };
        pause(&mut watch)?;
        self.paused += watch.start.elapsed();
        if watch.expired { Err(Error::Deadline(self.deadline)) } else { Ok(()) }
    }
}

impl Watch {
    /// `step`, unless the time is up.
    #[inline]
    pub(super) fn allow(&mut self, step: Step) -> Step {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(STEPS_PER_LOOK) {
            self.expired = self.start.elapsed() > self.deadline;
        }
        if self.expired { Step::Abort } else { step }
    }
}
