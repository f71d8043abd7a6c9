//! Decides for how long a collector's thread may be held for a window.

use super::pressure::Pressure;
use crate::Unsupported;
use crate::vm::{Function, Vm};
use crate::window::{Interruption, Window};
use std::time::{Duration, Instant};

/// The collector is let go while there is room for so many times what the application would allocate
/// during one more cycle.
const MARGIN: f64 = 2.0;

pub(super) struct Holding {
    pub(super) window: Window,
    current_thread: Function,
    should_terminate: Function,
}

/// What tells whether the application is about to need the collector.
pub(super) struct Gauge<'g> {
    pub(super) pressure: &'g Pressure,
    /// The bytes in use that only the held cycle, or a later one, can free.
    pub(super) used: &'g dyn Fn() -> usize,
    /// Whether a thread waits for memory already.
    pub(super) is_stalled: &'g dyn Fn() -> bool,
}

impl Holding {
    pub(super) fn probe(vm: &Vm) -> Result<Holding, Unsupported> {
        Ok(Holding {
            window: Window::default(),
            current_thread: vm.symbols.function(&["_ZN18ThreadLocalStorage6threadEv"])?,
            should_terminate: vm
                .symbols
                .function(&["_ZNK18ConcurrentGCThread16should_terminateEv"])?,
        })
    }

    /// See [`Window::hold`]. A cycle takes about `cycle_time`.
    ///
    /// # Safety
    /// This must be one of the collector's concurrent threads.
    pub(super) unsafe fn hold(&self, number: u64, cycle_time: Duration, gauge: Gauge) {
        let (start, mut used_at_start) = (Instant::now(), None);
        // SAFETY: by this function's contract; it reads one flag of this thread's record.
        let is_exiting =
            || unsafe { self.should_terminate.call([self.current_thread.call([])]) }.0 as u8 != 0;
        self.window.hold(number, || {
            let used = (gauge.used)();
            let gained = used.saturating_sub(*used_at_start.get_or_insert(used));
            let coming =
                gained as f64 * MARGIN * cycle_time.div_duration_f64(start.elapsed()).min(1.0);
            let is_short = gauge.pressure.is_high()
                || gauge.pressure.would_be_high(used + coming as usize)
                || (gauge.is_stalled)();
            is_exiting()
                .then_some(Interruption::Exit)
                .or(is_short.then_some(Interruption::Shortage))
        });
    }
}
