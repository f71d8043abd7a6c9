//! The engine that reads what the collector has just marked, from inside its own cycle.
//!
//! Each collector has one file, which names the vtable slots to hook and says where the marks are.
//! `docs/hooks.md` explains why those points are safe.

mod analysis;
mod cause;
mod cms;
mod cost;
mod cycle;
mod cycles;
mod full;
mod g1;
mod g1_early;
mod g1_fillers;
mod g1_moves;
mod g1_requests;
mod holding;
mod marked;
mod names;
mod parallel;
mod patch;
mod sentinel;
mod serial;
mod shenandoah;
mod suspendible;
mod z_generational;
mod z_pages;
mod z_single;

pub use analysis::Analysis;
pub use cycles::{Demand, Outcome};
pub use marked::Marked;

use crate::Unsupported;
use crate::vm::Vm;
use crate::window::{Reservation, Window};
use cycles::Cycles;
use heapstats_jvmti::facts::{Collector, KNOWN_RELEASES, Release};
use heapstats_jvmti::{ClassTable, Jvmti};
use jni::JNIEnv;
use parking_lot::Mutex;
use patch::Patches;
use std::sync::Arc;

/// The hooks for this JVM's collector.
pub struct Hooks {
    cycles: Arc<Cycles>,
    /// The patches until they are installed, and then how that went.
    installation: Mutex<(Option<Patches>, Result<(), Unsupported>)>,
    jvmti: Jvmti,
}

impl Hooks {
    /// Resolves all that the hooks need, and changes nothing. `sink` will get each cycle's outcome
    /// on a thread of the collector, and must not block.
    pub fn probe(jvmti: Jvmti, release: Release, sink: fn(Outcome)) -> Result<Hooks, Unsupported> {
        let is_known = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        if !(heapstats_platform::IS_TESTED && is_known && KNOWN_RELEASES.contains(release)) {
            return Err(Unsupported(format!(
                "The hooks know the collectors of JDK {KNOWN_RELEASES} on Linux, and this is JDK \
                 {release} on {} {}. Run one of those, or take LIVE snapshots.",
                std::env::consts::OS,
                std::env::consts::ARCH
            )));
        }
        Vm::with(jvmti, release, |vm| {
            let plan = match vm.facts.collector {
                Collector::G1 => g1::plan,
                Collector::Parallel => parallel::plan,
                Collector::Serial => serial::plan,
                Collector::Cms => cms::plan,
                other @ (Collector::Shenandoah | Collector::SingleZgc)
                    if !vm.facts.has_known_concurrent_phases() =>
                {
                    return Err(Unsupported(format!(
                        "{other} is hooked from JDK 17 on. Use a later JDK, or take LIVE snapshots."
                    )));
                }
                Collector::Shenandoah => shenandoah::plan,
                Collector::GenerationalZgc => z_generational::plan,
                Collector::SingleZgc => z_single::plan,
                other => {
                    return Err(Unsupported(format!(
                        "{other} marks nothing. Use another collector."
                    )));
                }
            };
            let cycles = Arc::new(Cycles::probe(vm, sink)?);
            let mut patches = Patches::default();
            plan(vm, &cycles, &mut patches)?;
            Ok(Hooks { cycles, installation: Mutex::new((Some(patches), Ok(()))), jvmti })
        })
    }

    /// Patches the collector, once and for good.
    pub fn install(&self, table: &ClassTable, jni: JNIEnv) -> Result<(), Unsupported> {
        let mut installation = self.installation.lock();
        if let Some(patches) = installation.0.take() {
            let started = self.cycles.registry.start(&table.survey(jni));
            let started = started.and_then(|()| self.cycles.sentinel.make(jni));
            installation.1 = started
                .map_err(|error| Unsupported(error.to_string()))
                .and_then(|()| patches.apply());
        }
        installation.1.clone()
    }

    /// Says what is to be counted in the cycles that begin from now on; `None` for nothing.
    pub fn demand(&self, demand: Option<Demand>) {
        self.cycles.set_demand(demand);
    }

    /// A cycle with a higher number than this begins after this call.
    pub fn begun(&self) -> u64 {
        self.cycles.begun()
    }

    /// Whether a cycle with a higher number than this is being counted.
    pub fn is_counting_after(&self, number: u64) -> bool {
        self.cycles.is_counting_after(number)
    }

    /// Whether the heap would be nearly full with that many bytes in use.
    pub fn would_be_full(&self, used: usize) -> bool {
        self.cycles.pressure.would_be_high(used)
    }

    /// The window in which a trace can run beside the application.
    pub fn window(&self) -> Result<&Window, Unsupported> {
        self.cycles.holding.as_ref().map(|it| &it.window).map_err(Unsupported::clone)
    }

    /// Has a cycle that begins after this call open the window. Only a cycle that is counted does.
    pub fn reserve_window(&self) -> Result<Reservation<'_>, Unsupported> {
        Ok(self.window()?.reserve(|| self.begun()))
    }

    /// Asks for a cycle, concurrent where the collector has one. It may return before that ends,
    /// and the collector may ignore it.
    pub fn request_cycle(&self) -> heapstats_jvmti::Result<()> {
        cause::requesting(|| self.jvmti.force_collection())
    }
}
