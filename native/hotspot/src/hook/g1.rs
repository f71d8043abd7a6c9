//! G1's concurrent cycle and its full collection.
//!
//! What is live at the start of a cycle is in two parts. The root regions hold what the first pause
//! copied, and are counted before marking begins. The rest is marked, and is counted before the
//! cleanup pause. Both counts run on G1's own marking threads. `g1_early` has the hooks by which JDK 8
//! and 11 get to those two points.

use super::cycle::{Cycle, View};
use super::cycles::{Cycles, Start};
use super::full::{Full, Report};
use super::g1_early;
use super::g1_fillers::Fillers;
use super::g1_moves::YoungMoves;
use super::g1_requests::Requests;
use super::holding::Gauge;
use super::patch::Patches;
use super::suspendible::Suspendible;
use crate::Unsupported;
use crate::address::Address;
use crate::collector::{self, Area, G1, G1Bitmaps, G1Marking, Region, RegionKind, Walk};
use crate::vm::Vm;
use crate::window::Interruption;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;

/// Old regions are counted in chunks of this size, so that a safepoint waits for at most one.
const CHUNK_BYTES: usize = 64 << 10;

enum Marking {
    /// Its root regions are listed, and its cycles resize the heap.
    Late {
        marking: G1Marking,
        requests: Arc<Requests>,
        fillers: Option<Arc<Fillers>>,
    },
    Early(G1Bitmaps),
}

pub(super) struct Concurrent {
    cycles: Arc<Cycles>,
    g1: G1,
    marking: Marking,
    range: Range<Address>,
    suspendible: Suspendible,
    pauses: Mutex<Pauses>,
    moves: YoungMoves,
    /// The count under way, with the regions that have its marks.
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
    let is_early = vm.facts.g1_marks_from_survivors();
    let marking = match is_early {
        true if !g1.knows_kinds() => {
            return Err(Unsupported::missing("G1 region of a known layout"));
        }
        true => Marking::Early(G1Bitmaps::probe(vm, cycles.heap)?),
        false => Marking::Late {
            marking: g1.marking.clone()?,
            requests: Requests::plan(vm, cycles, patches)?,
            fillers: vm
                .facts
                .g1_pads_with_int_arrays()
                .then(|| Fillers::plan(vm, &g1, patches))
                .transpose()?,
        },
    };
    let this = Arc::new(Concurrent {
        cycles: cycles.clone(),
        marking,
        moves: YoungMoves::probe(vm, &g1, range.clone())?,
        range,
        suspendible: Suspendible::of_g1(vm)?,
        pauses: Mutex::default(),
        cycle: Mutex::new(None),
        g1: g1.clone(),
    });
    let is_serial = vm.facts.g1_compacts_on_one_thread();
    let full =
        Full::new(vm, cycles, if is_serial { "SerialOldTracer" } else { "G1FullGCTracer" }, g1)?;
    let (tracer, [reports, remark, cleanup]) =
        (vm.symbols.vtable("G1OldTracer")?, [(); 3].map(|()| this.clone()));
    Report::slot(vm, patches, "G1CollectedHeap")?.before(move |call| {
        let report = Report::of(*call);
        match (report.tracer == tracer, report.is_start) {
            (true, true) => reports.begin(is_serial, report.record),
            (true, false) => *reports.cycle.lock() = None,
            (false, is_start) => reports.on_pause(is_start, full.is_of(&report)),
        }
        full.on_report(&report);
    });
    if is_early {
        return g1_early::plan(vm, cycles, patches, this);
    }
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
        if let Marking::Late { fillers: Some(fillers), .. } = &self.marking {
            fillers.on_pause(is_start);
        }
    }

    fn old_regions(&self) -> Vec<Region> {
        let is_old =
            |it: &Region| !matches!(it.kind, RegionKind::Young | RegionKind::ContinuesHumongous);
        self.g1.regions().filter(is_old).collect()
    }

    fn begin(&self, is_in_pause: bool, tracer: Address) {
        let start = match is_in_pause {
            true => self.pauses.lock().under_way,
            false => self.pauses.lock().ended.take(),
        };
        let cycle = start.and_then(|start| self.cycles.begin_from(start, tracer));
        let Marking::Late { marking, requests, fillers } = &self.marking else {
            *self.cycle.lock() = cycle.map(|cycle| (cycle, Vec::new()));
            return;
        };
        requests.on_cycle(start.map(|start| start.cause));
        let Some(cycle) = cycle else { return };
        // While the scan is pending a pause waits for this thread, so joining would deadlock.
        let pending = marking.root_scan_is_pending();
        let _joined = (!pending).then(|| self.suspendible.join());
        let old = self.old_regions();

        // SAFETY: the scan is pending, and only this thread ends it.
        let mut spans = if pending { unsafe { marking.root_regions() } } else { Vec::new() };
        if let Some(fillers) = fillers.as_ref().filter(|_| pending) {
            spans = fillers.cut_from(spans);
        }
        spans.retain(|span| !span.is_empty());
        let areas = spans.into_iter().map(|span| Area::new(span, Walk::Parse));
        let cycle = cycle.count_concurrently(self.view(), areas, || {});
        *self.cycle.lock() = cycle.map(|cycle| (cycle, old));
    }

    /// Call it only while the root regions are being scanned, as no collection begins meanwhile.
    pub(super) fn count_survivors(&self) {
        let Some((cycle, old)) = self.cycle.lock().take() else { return };
        let areas = self.g1.survivors().map(|region| Area::new(region.span, Walk::ParseAged));
        let cycle = cycle.count_concurrently(self.view(), areas, || {});
        *self.cycle.lock() = cycle.map(|cycle| (cycle, old));
    }

    /// Call it after a remark, with the heap's lock. A later collection that fails to evacuate a
    /// region may put marks of its own there.
    pub(super) fn note_old_regions(&self) {
        if let Some((_, old)) = &mut *self.cycle.lock() {
            *old = self.old_regions();
        }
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
    pub(super) fn finish(&self) {
        let Some((cycle, old)) = self.cycle.lock().take() else { return };
        let joined = self.suspendible.join();
        let marked = Walk::Marked(match &self.marking {
            Marking::Late { marking, .. } => marking.bitmap(),
            Marking::Early(bitmaps) => bitmaps.bitmap(),
        });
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
        cycle.hold_and_publish(Gauge { pressure: &self.cycles.pressure, used, is_stalled });
    }
}
