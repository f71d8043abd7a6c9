//! G1's concurrent cycle and its full collection.
//!
//! What is live at the start of a cycle is in two parts. The root regions hold what the first pause
//! copied, and are counted before marking begins. The rest is marked, and is counted before the
//! cleanup pause. Both counts run on G1's own marking thread.

use super::cycle::{Cycle, Cycles, Start, View};
use super::full::{Full, Report};
use super::g1_fillers::Fillers;
use super::g1_moves::YoungMoves;
use super::g1_requests::Requests;
use super::holding::Gauge;
use super::patch::Patches;
use crate::Unsupported;
use crate::address::Address;
use crate::collector::{self, Area, G1, G1Marking, Region, RegionKind, Walk};
use crate::vm::{Function, Vm};
use crate::window::Interruption;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;

/// Old regions are counted in chunks of this size, so that a safepoint waits for at most one.
const CHUNK_BYTES: usize = 64 << 10;

struct Concurrent {
    cycles: Arc<Cycles>,
    g1: G1,
    marking: G1Marking,
    range: Range<Address>,
    requests: Arc<Requests>,
    suspendible: Suspendible,
    fillers: Option<Arc<Fillers>>,
    pauses: Mutex<Pauses>,
    moves: YoungMoves,
    /// The count under way, with the regions that were old when it began.
    cycle: Mutex<Option<(Cycle, Vec<Region>)>>,
}

/// The marking thread reports a cycle only after its first pause, when the application runs again.
/// By then the next pause may have begun, but it waits for the root regions.
#[derive(Default)]
struct Pauses {
    under_way: Option<Start>,
    ended: Option<Start>,
}

pub(super) fn plan(
    vm: &Vm,
    cycles: &Arc<Cycles>,
    patches: &mut Patches,
) -> Result<(), Unsupported> {
    let g1 = G1::probe(vm, cycles.heap)?;
    let range = collector::reserved(&vm.structs, cycles.heap)?;
    cycles.window().inspect(|window| _ = window.moving.set(range.clone()));
    let this = Arc::new(Concurrent {
        cycles: cycles.clone(),
        marking: g1.marking.clone()?,
        moves: YoungMoves::probe(vm, &g1, range.clone())?,
        range,
        requests: Requests::plan(vm, cycles, patches)?,
        suspendible: Suspendible::probe(vm)?,
        fillers: vm
            .facts
            .g1_pads_with_int_arrays()
            .then(|| Fillers::plan(vm, &g1, patches))
            .transpose()?,
        pauses: Mutex::default(),
        cycle: Mutex::new(None),
        g1: g1.clone(),
    });
    let (full, tracer) =
        (Full::new(vm, cycles, "G1FullGCTracer", g1)?, vm.symbols.vtable("G1OldTracer")?);
    let [reports, remark, cleanup] = [(); 3].map(|()| this.clone());
    Report::slot(vm, patches, "G1CollectedHeap")?.before(move |call| {
        let report = Report::of(*call);
        match (report.tracer == tracer, report.is_start) {
            (true, true) => reports.begin(),
            (true, false) => *reports.cycle.lock() = None,
            (false, is_start) => reports.on_pause(is_start, full.is_of(&report)),
        }
        full.on_report(&report);
    });
    let base: &[_] = &["VM_G1PauseConcurrent"];
    patches
        .slot(vm, ("VM_G1PauseRemark", base), ("doit_epilogue", "v"))?
        .before(move |_| remark.drop_freed());
    patches
        .slot(vm, ("VM_G1PauseCleanup", base), ("doit_prologue", "v"))?
        .before(move |_| cleanup.finish());
    Ok(())
}

impl Concurrent {
    fn view(&self) -> View {
        View { encoding: self.cycles.encoding, range: self.range.clone(), referent_marks: None }
    }

    fn on_pause(&self, is_start: bool, is_full: bool) {
        match self.cycles.window() {
            Some(window) if is_full => window.close(Interruption::FullCollection),
            Some(window) => self.moves.on_pause(window, is_start),
            None => {}
        }
        let mut pauses = self.pauses.lock();
        match is_start {
            true => pauses.under_way = self.cycles.start(self.cycles.causes.current()),
            false => pauses.ended = pauses.under_way.take(),
        }
        self.fillers.iter().for_each(|fillers| fillers.on_pause(is_start));
    }

    fn begin(&self) {
        let start = self.pauses.lock().ended.take();
        self.requests.on_cycle(start.map(|start| start.cause));
        let Some(cycle) = start.and_then(|start| self.cycles.begin_from(start)) else { return };
        // While the scan is pending a pause waits for this thread, so joining would deadlock.
        let pending = self.marking.root_scan_is_pending();
        let _joined = (!pending).then(|| self.suspendible.join());
        let is_old = |region: &Region| {
            !matches!(region.kind, RegionKind::Young | RegionKind::ContinuesHumongous)
        };
        let old = self.g1.regions().filter(is_old).collect();

        // SAFETY: the scan is pending, and only this thread ends it.
        let mut spans = if pending { unsafe { self.marking.root_regions() } } else { Vec::new() };
        if let Some(fillers) = self.fillers.as_ref().filter(|_| pending) {
            spans = fillers.cut_from(spans);
        }
        spans.retain(|span| !span.is_empty());
        let areas = spans.into_iter().map(|span| Area::new(span, Walk::Parse));
        let cycle = cycle.count_concurrently(self.view(), areas, || {});
        *self.cycle.lock() = cycle.map(|cycle| (cycle, old));
    }

    /// Remark frees the regions with no marks. On JDK 17 a failed evacuation could then put marks
    /// of its own there. No collection comes between, as this thread still has the heap's lock.
    fn drop_freed(&self) {
        if let Some((_, old)) = &mut *self.cycle.lock() {
            old.retain(|region| self.is_unchanged(region));
        }
    }

    fn is_unchanged(&self, region: &Region) -> bool {
        self.g1.region(region.record).is_some_and(|now| now.kind == region.kind)
    }

    /// A full collection that cuts in begins a cycle of its own, which makes this one invalid.
    fn finish(&self) {
        let Some((cycle, old)) = self.cycle.lock().take() else { return };
        let joined = self.suspendible.join();
        let marked = Walk::Marked(self.marking.bitmap());
        let chunks = old.iter().flat_map(|region| {
            let (walk, step) = match region.kind {
                RegionKind::Permanent => (Walk::Parse, usize::MAX),
                _ => (marked, CHUNK_BYTES),
            };
            // The bitmap of a region that has been freed may be uncommitted.
            Area::new(region.span.clone(), walk)
                .chunks(step)
                .take_while(|_| self.is_unchanged(region))
        });
        let cycle = cycle.count_concurrently(self.view(), chunks, || joined.rest());
        drop(joined);
        let Some(cycle) = cycle else { return };
        self.moves.measure();
        let (used, is_stalled) = (&|| self.moves.tenured(), &|| false);
        // SAFETY: this is G1's marking thread.
        unsafe {
            cycle.hold_and_publish(Gauge { pressure: &self.cycles.pressure, used, is_stalled })
        };
    }
}

/// The JVM's `SuspendibleThreadSet`. No safepoint begins while a thread is in it.
struct Suspendible {
    join: Function,
    leave: Function,
    requested: Address,
}

struct Joined<'s>(&'s Suspendible);

impl Suspendible {
    fn probe(vm: &Vm) -> Result<Self, Unsupported> {
        Ok(Suspendible {
            join: vm.symbols.function(&["_ZN20SuspendibleThreadSet4joinEv"])?,
            leave: vm.symbols.function(&["_ZN20SuspendibleThreadSet5leaveEv"])?,
            requested: vm.symbols.data(&["_ZN20SuspendibleThreadSet12_suspend_allE"])?,
        })
    }

    fn join(&self) -> Joined<'_> {
        // SAFETY: only hooks on G1's marking thread call this, at points where it has not joined.
        unsafe { self.join.call([]) };
        Joined(self)
    }
}

impl Joined<'_> {
    /// Lets a safepoint that is waiting pass.
    fn rest(&self) {
        // SAFETY: the flag is a static `bool`, and this thread has joined.
        unsafe {
            if self.0.requested.pointer::<u8>().read_volatile() != 0 {
                self.0.leave.call([]);
                self.0.join.call([]);
            }
        }
    }
}

impl Drop for Joined<'_> {
    fn drop(&mut self) {
        // SAFETY: this thread has joined.
        unsafe { self.0.leave.call([]) };
    }
}
