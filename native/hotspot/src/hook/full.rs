//! What the full collections of G1, Parallel, Serial and CMS have in common. Each reports to the heap's
//! `trace_heap` at its start and its end, inside its pause.

use super::cycle::Cycle;
use super::cycles::Cycles;
use super::patch::{Arguments, Patch, Patches};
use crate::address::Address;
use crate::collector::{Area, Areas, Walk};
use crate::vm::Vm;
use crate::{Failure, Unsupported};
use heapstats_jvmti::Safepoint;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const NOT_CALLED: &str = "a full collection passed by the hook after its marking.";

/// A call of `trace_heap`.
pub(super) struct Report {
    pub(super) is_start: bool,
    /// The vtable of the tracer, which tells the kind of collection.
    pub(super) tracer: Address,
    /// The tracer itself.
    pub(super) record: Address,
}

impl Report {
    pub(super) fn slot<'p>(
        vm: &Vm,
        patches: &'p mut Patches,
        heap: &str,
    ) -> Result<&'p mut Patch, Unsupported> {
        let parameters = match vm.facts.threads_know_their_collection() {
            true => "N6GCWhen4TypeEPK8GCTracer",
            false => "N6GCWhen4TypeEP8GCTracer",
        };
        patches.slot(vm, (heap, &["CollectedHeap"]), ("trace_heap", parameters))
    }

    pub(super) fn of([_, when, tracer, _]: Arguments) -> Report {
        // SAFETY: a tracer starts with its vtable.
        Report { is_start: when.0 as u32 == 0, tracer: unsafe { tracer.follow(0) }, record: tracer }
    }
}

pub(super) struct Full {
    cycles: Arc<Cycles>,
    tracer: Address,
    layout: Box<dyn Areas>,
    /// Whether compaction leaves dead space that looks like an `int[]`, so that the count must be
    /// taken before it.
    pub(super) leaves_dead_space: bool,
    /// Whether the last collection left the heap nearly full. Before compaction that is the best
    /// guess at what this one will leave.
    was_full: AtomicBool,
    cycle: Mutex<Option<Cycle>>,
}

impl Full {
    pub(super) fn new(
        vm: &Vm,
        cycles: &Arc<Cycles>,
        tracer: &str,
        layout: impl Areas + 'static,
    ) -> Result<Arc<Full>, Unsupported> {
        let leaves_dead_space = vm.facts.full_collection_leaves_dead_space();
        let (tracer, layout) = (vm.symbols.vtable(tracer)?, Box::new(layout));
        let (cycles, cycle) = (cycles.clone(), Mutex::new(None));
        let was_full = AtomicBool::new(false);
        Ok(Arc::new(Full { cycles, tracer, layout, leaves_dead_space, was_full, cycle }))
    }

    pub(super) fn is_of(&self, report: &Report) -> bool {
        report.tracer == self.tracer
    }

    /// After compaction all that is left is live, so unless the count has been taken by then, it
    /// is a scan of the heap.
    pub(super) fn on_report(&self, report: &Report) {
        if !self.is_of(report) {
            return;
        }
        if report.is_start {
            let start = self.cycles.start(self.cycles.causes.current());
            *self.cycle.lock() =
                start.and_then(|start| self.cycles.begin_from(start, report.record));
            return;
        }
        self.was_full.store(self.cycles.pressure.is_high(), Relaxed);
        let Some(cycle) = self.cycle.lock().take().filter(Cycle::is_valid) else { return };
        let counted = match cycle.instances() {
            0 if self.leaves_dead_space => return cycle.fail(Failure::Doubt(NOT_CALLED)),
            0 => self.count(cycle, |safepoint| self.layout.compacted(safepoint)),
            _ => Some(cycle),
        };
        counted.into_iter().for_each(Cycle::publish);
    }

    /// Takes the count between marking and compaction, for a collector that `leaves_dead_space`.
    ///
    /// Only the first call in a collection counts. The collector asks about the sentinel once for
    /// each weak reference to it, and a profiler or another agent may have one too.
    pub(super) fn count_marked(&self, walk: Walk) {
        let mut cycle = self.cycle.lock();
        if cycle.as_ref().is_some_and(|it| it.instances() > 0) {
            return;
        }
        let areas = |safepoint: &Safepoint| {
            let areas = self.layout.areas(safepoint, true).into_iter();
            areas.map(|area| Area { walk, ..area }).collect()
        };
        *cycle = cycle.take().filter(Cycle::is_valid).and_then(|cycle| self.count(cycle, areas));
    }

    fn count(&self, cycle: Cycle, areas: impl Fn(&Safepoint) -> Vec<Area>) -> Option<Cycle> {
        let cycle = cycle.unless_full(self.was_full.load(Relaxed))?;
        // SAFETY: a full collection is one pause, and has retired the allocation buffers.
        cycle.count_in_pause(&areas(&unsafe { Safepoint::assume() }))
    }
}
