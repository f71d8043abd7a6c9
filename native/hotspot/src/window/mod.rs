//! A time in which a thread of ours may follow references while the application runs.
//!
//! A hook holds the collector's own thread at a point where nothing is being moved or freed, and so
//! opens the window. One visitor reads the heap meanwhile, and holds a lock while it does. Whoever
//! must change the heap, or close the window, takes that lock from it between two of its steps.
//! `docs/hooks.md` says for each collector why no address can be stale.

mod moves;
mod visit;

pub(crate) use moves::{Fate, Moves};
pub use visit::{Reservation, Visit};

use crate::address::Address;
use crate::sync::{AtomicBool, AtomicUsize, Condvar, Mutex, MutexGuard, sleep};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// How often the thread that is held asks whether it must go on.
const LOOK: Duration = Duration::from_millis(1);
/// A visitor that stays away for so long may be waiting for someone who waits for the collector.
const LONGEST_ABSENCE: Duration = Duration::from_secs(5);

/// Why a window has closed on its visitor, or has not opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Interruption {
    /// Holding the collector any longer could have made the application wait for memory.
    #[error("the heap was running short")]
    Shortage,
    /// It moves every object.
    #[error("a full collection began")]
    FullCollection,
    /// The JVM waits for the collector's threads before it exits.
    #[error("the JVM is exiting")]
    Exit,
    /// The visitor has taken too long, or the hooks no longer run.
    #[error("the collector could not wait any longer")]
    Impatience,
}

#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    Idle,
    /// A visitor waits for a cycle with a higher number than this.
    Wanted(u64),
    Open,
    Closed(Interruption),
}

/// What brings the addresses of a resting visitor up to date. It lives on that visitor's stack.
struct Relocator(*const (dyn Fn(&Moves) + Sync));

// SAFETY: what it points at is `Sync`.
unsafe impl Send for Relocator {}

#[derive(Default)]
struct State {
    phase: Phase,
    /// Set just as long as the visitor has let go of the lock in the middle of its work.
    resting: Option<(Relocator, Instant)>,
    /// Whether a pause is moving objects.
    is_collecting: bool,
    /// What this visit has added to the collector's pauses.
    added: Duration,
    /// What the collector has counted last.
    live_objects: u64,
}

/// See the module's description.
#[derive(Default)]
pub struct Window {
    state: Mutex<State>,
    changed: Condvar,
    /// How many threads wait for the visitor to let go of the state.
    waiting: AtomicUsize,
    /// A copy of whether the phase is `Open`, for those who must not disturb the visitor.
    is_open: AtomicBool,
    /// Held by the one visitor.
    turn: Mutex<()>,
    /// The heap's addresses, if young collections go on while the window is open.
    pub(crate) moving: OnceLock<Range<Address>>,
}

impl Window {
    /// Makes the visitor rest for `change`.
    fn interrupt<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        self.waiting.fetch_add(1, SeqCst);
        let mut state = self.state.lock();
        self.waiting.fetch_sub(1, SeqCst);
        let result = change(&mut state);
        self.announce(&state);
        result
    }

    fn announce(&self, state: &MutexGuard<State>) {
        self.is_open.store(matches!(state.phase, Phase::Open), SeqCst);
        self.changed.notify_all();
    }

    pub(crate) fn is_open(&self) -> bool {
        self.is_open.load(SeqCst)
    }

    /// If a visitor waits for the cycle of that number, this opens the window, and returns when it
    /// has closed. The caller's next step must be a pause, and nothing but a pause that is announced
    /// to [`Window::begin_moves`] may move or free an object until then.
    pub(crate) fn hold(
        &self,
        (number, live_objects): (u64, u64),
        mut must_end: impl FnMut() -> Option<Interruption>,
    ) {
        self.interrupt(|state| {
            if matches!(state.phase, Phase::Wanted(after) if number > after) {
                state.phase = must_end().map_or(Phase::Open, Phase::Closed);
                state.live_objects = live_objects;
            }
        });
        let mut last_seen = Instant::now();
        while self.is_open() {
            sleep(LOOK);
            // The lock is free only while the visitor is away.
            match self.state.try_lock() {
                Some(state) => state.resting.iter().for_each(|it| last_seen = it.1),
                None => last_seen = Instant::now(),
            }
            let is_absent = last_seen.elapsed() > LONGEST_ABSENCE;
            if let Some(reason) = must_end().or(is_absent.then_some(Interruption::Impatience)) {
                self.close(reason);
            }
        }
    }

    /// When this returns, the visitor reads no more.
    pub(crate) fn close(&self, reason: Interruption) {
        self.interrupt(|state| {
            if matches!(state.phase, Phase::Open) {
                state.phase = Phase::Closed(reason);
            }
        });
    }

    /// A pause is about to move objects. The visitor rests until [`Window::end_moves`].
    pub(crate) fn begin_moves(&self) {
        let start = Instant::now();
        self.interrupt(|state| {
            state.is_collecting = matches!(state.phase, Phase::Open);
            state.added += start.elapsed();
        });
    }

    /// That pause has made these `moves`, and has not ended yet.
    pub(crate) fn end_moves(&self, moves: &Moves) {
        let start = Instant::now();
        self.interrupt(|state| {
            if let (Phase::Open, Some((relocator, _))) = (state.phase, &state.resting) {
                // Should it panic, the visitor must not go on with the addresses that it has.
                state.phase = Phase::Closed(Interruption::Impatience);
                // SAFETY: the visitor takes it back, under this lock, before it goes on.
                unsafe { (*relocator.0)(moves) };
                state.phase = Phase::Open;
            }
            state.is_collecting = false;
            state.added += start.elapsed();
        });
    }
}

#[cfg(all(test, feature = "loom"))]
mod model;
#[cfg(test)]
mod tests;
