//! Decides for how long a collector's thread may be held for a window.

use crate::Unsupported;
use crate::address::Address;
use crate::collector::Pressure;
use crate::vm::Vm;
use crate::window::{Interruption, Window};
use heapstats_jvmti::facts::Collector;
use std::time::{Duration, Instant};

/// The collector is let go while there is room for so many times what the application would allocate
/// during one more cycle.
const MARGIN: f64 = 2.0;

pub(super) struct Holding {
    pub(super) window: Window,
    /// A flag that the JVM sets on its way out, before it waits for the collector's threads.
    is_exiting: Address,
}

/// What the latest count of a cycle has shown.
#[derive(Clone, Copy)]
pub(super) struct LastCount {
    pub(super) objects: u64,
    /// From the start of its cycle.
    pub(super) took: Duration,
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
        if let other @ (Collector::Parallel | Collector::Serial | Collector::Cms) =
            vm.facts.collector
        {
            return Err(Unsupported(format!(
                "On {other} a profile needs a pause. Use SnapshotOptions.live(), or G1."
            )));
        }
        Ok(Holding {
            window: Window::default(),
            is_exiting: vm.symbols.data(&["_ZN13WatcherThread17_should_terminateE"])?,
        })
    }

    /// See [`Window::hold`].
    pub(super) fn hold(&self, number: u64, last: LastCount, gauge: Gauge) {
        let (start, mut used_at_start) = (Instant::now(), None);
        // SAFETY: it is a static `bool`.
        let is_exiting = || unsafe { self.is_exiting.pointer::<u8>().read_volatile() } != 0;
        self.window.hold((number, last.objects), || {
            let used = (gauge.used)();
            let gained = used.saturating_sub(*used_at_start.get_or_insert(used));
            let coming =
                gained as f64 * MARGIN * last.took.div_duration_f64(start.elapsed()).min(1.0);
            let is_short = gauge.pressure.is_high()
                || gauge.pressure.would_be_high(used + coming as usize)
                || (gauge.is_stalled)();
            is_exiting()
                .then_some(Interruption::Exit)
                .or(is_short.then_some(Interruption::Shortage))
        });
    }
}
