//! The visitor's side of a window.

use super::{Interruption, Moves, Phase, Relocator, State, Window};
use crate::Failure;
use crate::sync::MutexGuard;
use heapstats_jvmti::{Safepoint, Survey};
use parking_lot::Mutex;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

/// The right to the next window. Dropping it lets the collector go on.
pub struct Reservation<'w> {
    window: &'w Window,
    _turn: MutexGuard<'w, ()>,
}

/// While this lives, and is not resting, no object moves and none is freed. Its thread must then not
/// call the JVM, as a pause may be waiting for it.
pub struct Visit<'w> {
    pub(crate) window: &'w Window,
    state: MutexGuard<'w, State>,
    /// How long its own pauses have taken.
    paused: Duration,
}

impl Window {
    /// Waits for an earlier visitor to leave. The window will open in a cycle with a higher number
    /// than `begun` gives.
    pub(crate) fn reserve(&self, begun: impl FnOnce() -> u64) -> Reservation<'_> {
        let turn = self.turn.lock();
        let phase = Phase::Wanted(begun());
        *self.state.lock() = State { phase, ..State::default() };
        Reservation { window: self, _turn: turn }
    }

    /// Whether a visitor still waits for it to open.
    pub fn is_wanted(&self) -> bool {
        self.interrupt(|state| matches!(state.phase, Phase::Wanted(_)))
    }
}

impl Reservation<'_> {
    /// `None` if no cycle has got to the window within `patience`.
    pub fn enter(&self, patience: Duration) -> Option<Result<Visit<'_>, Failure>> {
        let (window, mut state) = (self.window, self.window.state.lock());
        window.changed.wait_while_for(
            &mut state,
            |it| matches!(it.phase, Phase::Wanted(_)),
            patience,
        );
        let has_come = !matches!(state.phase, Phase::Wanted(_));
        let mut visit = Visit { window, state, paused: Duration::ZERO };
        has_come.then(|| visit.meanwhile(|| ()).map(|()| visit))
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.window.interrupt(|state| state.phase = Phase::Idle);
    }
}

/// Takes the relocator back even if the visitor panics while it is away.
struct Resting<'v, 'w>(&'v mut Visit<'w>);

impl Drop for Resting<'_, '_> {
    fn drop(&mut self) {
        self.0.state.resting = None;
    }
}

impl Visit<'_> {
    /// Whether it is to rest as soon as it can.
    #[inline(always)]
    pub(crate) fn must_rest(&self) -> bool {
        self.window.waiting.load(Relaxed) > 0
    }

    /// How many objects the collector has counted, right before it opened the window.
    pub(crate) fn live_objects(&self) -> u64 {
        self.state.live_objects
    }

    /// How long the application has stood still for this visit.
    pub(crate) fn paused(&self) -> Duration {
        self.paused + self.state.added
    }

    /// Lets others pass. Every address that the visitor will use again must be in `held`, which
    /// `relocate` is to bring up to date for each collection meanwhile.
    pub(crate) fn rest<H: Send>(
        &mut self,
        held: &mut H,
        relocate: impl Fn(&mut H, &Moves) + Sync,
    ) -> Result<(), Failure> {
        self.away(held, relocate, |_| {})
    }

    /// Rests while `errand` runs, which may call the JVM. The visitor must have no address yet.
    pub fn meanwhile<T>(&mut self, errand: impl FnOnce() -> T) -> Result<T, Failure> {
        self.away(&mut (), |_, _| {}, |_| errand())
    }

    /// As `rest`, and meanwhile stops the world for `work`, which runs on the VM thread.
    pub(crate) fn pause<H: Send, T: Send>(
        &mut self,
        survey: &Survey,
        (held, relocate): (&mut H, impl Fn(&mut H, &Moves) + Sync),
        work: impl FnOnce(&mut H, &Safepoint) -> T + Send,
    ) -> Result<T, Failure> {
        let window = self.window;
        // A collector that is let go during this pause must wait for its end, to begin its own.
        let (result, pause) = self.away(held, relocate, |held| {
            survey.pause(|safepoint| window.is_open().then(|| work(&mut held.lock(), safepoint)))
        })??;
        self.paused += pause;
        result.ok_or(Failure::Interrupted(Interruption::Impatience))
    }

    /// As `rest`, and meanwhile does `errand`, which may call the JVM. It may lock what is held only
    /// at a safepoint, or it would keep a collection waiting.
    pub(crate) fn away<H: Send, T>(
        &mut self,
        held: &mut H,
        relocate: impl Fn(&mut H, &Moves) + Sync,
        errand: impl FnOnce(&Mutex<&mut H>) -> T,
    ) -> Result<T, Failure> {
        let (window, held) = (self.window, Mutex::new(held));
        let relocator: &(dyn Fn(&Moves) + Sync) = &|moves| relocate(&mut held.lock(), moves);
        // SAFETY: only the lifetime changes, and `Resting` takes the pointer back before that ends.
        let relocator = Relocator(unsafe { std::mem::transmute(relocator) });
        self.state.resting = Some((relocator, Instant::now()));
        let resting = Resting(self);
        let result = MutexGuard::unlocked(&mut resting.0.state, || errand(&held));
        window.changed.wait_while(&mut resting.0.state, |state| {
            matches!(state.phase, Phase::Open)
                && (state.is_collecting || window.waiting.load(SeqCst) > 0)
        });
        match resting.0.state.phase {
            Phase::Closed(reason) => Err(Failure::Interrupted(reason)),
            _ => Ok(result),
        }
    }

    /// Counts a pause that an errand has caused.
    pub(crate) fn add_pause(&mut self, pause: Duration) {
        self.paused += pause;
    }
}
