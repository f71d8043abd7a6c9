//! CMS's concurrent cycle, and the full collection that it falls back on.
//!
//! A cycle marks only the old generation, and takes all that is young for live. So its count is of
//! what the last collection left young, and of what the remark found marked. Eden's newer objects are
//! left out, as nothing tells them from garbage. Both parts are fixed right after the remark, while
//! CMS's thread still has the heap's lock, and so before anything more can be promoted.

use super::cause;
use super::cycle::{Cycle, View};
use super::cycles::{Cycles, Start};
use super::full::{Full, Report};
use super::patch::Patches;
use super::suspendible::Suspendible;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::collector::cms::Cms;
use crate::collector::{self, Area, Walk};
use crate::heap::Bitmap;
use crate::vm::{Memory, Vm};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;

/// The old generation is counted in chunks of this size, so that a safepoint waits for at most one.
const CHUNK_BYTES: usize = 64 << 10;

struct Concurrent {
    cycles: Arc<Cycles>,
    cms: Cms,
    range: Range<Address>,
    token: Suspendible,
    /// The record that has the cycle's number.
    tracer: Address,
    /// The causes of our own requests, and of a cycle that CMS has begun by itself.
    own_cause: u32,
    usual_cause: u32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    under_way: Option<Start>,
    /// The last collection, unless it was not seen or has failed, and what it has left young.
    last: Option<(Start, Vec<Area>)>,
    /// Whether we have asked since the last cycle began.
    is_asked: bool,
    cycle: Option<Cycle>,
    /// A copy of the remark's marks. Later ones would be of objects that have been counted as young.
    marks: Vec<u64>,
}

pub(super) fn plan(
    vm: &Vm,
    cycles: &Arc<Cycles>,
    patches: &mut Patches,
) -> Result<(), Unsupported> {
    let heap =
        if vm.facts.generational_heaps_have_subclasses() { "CMSHeap" } else { "GenCollectedHeap" };
    let cms = Cms::probe(vm, cycles.heap)?;
    // A request has just emptied eden, so its remark need not wait for seconds until that is half full.
    _ = cycles.borrowed_flag.set(vm.flags.overriding("CMSMaxAbortablePrecleanLoops", 1)?);
    let this = Arc::new(Concurrent {
        cycles: cycles.clone(),
        range: collector::reserved(&vm.structs, cycles.heap)?,
        token: Suspendible::of_cms(vm)?,
        tracer: tracer(vm, &cms)?,
        own_cause: cycles.causes.named("System.gc()")?,
        usual_cause: cycles.causes.named("CMS Initial Mark")?,

        state: Mutex::default(),
        cms: cms.clone(),
    });
    let full = Full::new(vm, cycles, "SerialOldTracer", cms)?;
    let [reports, foreground, begin, fix, finish] = [(); 5].map(|()| this.clone());
    Report::slot(vm, patches, heap)?.before(move |call| {
        let report = Report::of(*call);
        reports.on_pause(report.is_start, full.is_of(&report));
        full.on_report(&report);
    });
    // It takes over from a cycle, and on JDK 8 may then sweep with no report.
    patches
        .slot(vm, ("ConcurrentMarkSweepGeneration", &[]), ("collect", "bbmb"))?
        .before(move |_| foreground.cycles.abandon());
    let base: &[_] = &["VM_CMS_Operation"];
    patches
        .slot(vm, ("VM_CMS_Initial_Mark", base), ("doit_epilogue", "v"))?
        .before(move |_| begin.begin());
    let remark = patches.slot(vm, ("VM_CMS_Final_Remark", base), ("doit_epilogue", "v"))?;
    remark.before(move |_| fix.count_young_and_copy_marks());
    remark.after(move |_, _| finish.count_old());

    // The flag is read before this operation begins, and must not last for the whole cycle: it would
    // change what the application's own calls of `System.gc()` do.
    let (concurrent, asking) =
        (Arc::new(vm.flags.overriding("ExplicitGCInvokesConcurrent", 1)?), this.clone());
    let (read, operation) =
        (concurrent.clone(), ("VM_GenCollectFullConcurrent", &["VM_GC_Operation"][..]));
    patches.slot(vm, operation, ("doit_prologue", "v"))?.before(move |_| {
        if cause::is_requesting() {
            read.restore();
            asking.state.lock().is_asked = true;
            // A cycle that is under way must end before ours can begin, so it must not wait either.
            // Its remark, or else that of ours, gives the flag back.
            asking.cycles.borrow_flag();
        }
    });
    cause::request_as(vm, patches, ((heap, &[]), this.own_cause), move |begins| {
        if begins { concurrent.apply() } else { concurrent.restore() }
    })
}

fn tracer(vm: &Vm, cms: &Cms) -> Result<Address, Unsupported> {
    let (vtable, bytes) =
        (vm.symbols.vtable("CMSTracer")?, vm.structs.get(&["sizeof CMSCollector"])?);
    let recognize = |at, [first]: [usize; 1]| (first == vtable.0).then_some(at);
    let found = Memory::open()?.find_field(cms.collector, bytes, recognize);
    found.ok_or_else(|| Unsupported::missing("tracer of CMS"))
}

impl Concurrent {
    fn view(&self) -> View {
        View { encoding: self.cycles.encoding, range: self.range.clone(), referent_marks: None }
    }

    fn on_pause(&self, is_start: bool, is_full: bool) {
        let mut state = self.state.lock();
        state.last = None;
        if is_start {
            state.under_way = self.cycles.start(self.cycles.causes.current());
            return;
        }
        let young = self.cms.young();
        // A young collection that cannot promote leaves eden as it is, with its dead objects.
        let has_ended_well = is_full || young[0].is_empty();
        let walk = if is_full { Walk::Parse } else { Walk::ParseAged };
        let areas =
            young.into_iter().filter(|span| !span.is_empty()).map(|span| Area::new(span, walk));
        state.last =
            state.under_way.take().filter(|_| has_ended_well).map(|start| (start, areas.collect()));
    }

    /// The cycle dates from the last collection, as it will count nothing newer for sure.
    fn begin(&self) {
        let state = &mut *self.state.lock();
        let is_ours = std::mem::take(&mut state.is_asked);
        let cause = if is_ours { self.own_cause } else { self.usual_cause };
        state.cycle = None;
        let start = state.last.as_ref().map(|(start, _)| start.because_of(cause));
        state.cycle = start.and_then(|start| self.cycles.begin_from(start, self.tracer));
        state.cycle.iter().filter(|_| is_ours).for_each(Cycle::borrow_flag);
    }

    fn count_young_and_copy_marks(&self) {
        self.cycles.return_flag();
        let state = &mut *self.state.lock();
        let (Some(cycle), Some((_, young))) =
            (state.cycle.take().filter(Cycle::is_valid), &state.last)
        else {
            return;
        };
        let (old, bitmap) = (self.cms.old(), self.cms.bitmap());
        let words = ((old.end.0 - old.start.0) >> bitmap.shift).div_ceil(64);
        let Some(cycle) = cycle.affording(words * WORD) else { return };
        // SAFETY: the bitmap covers the old generation. Only a thread with the heap's lock marks.
        state.marks = unsafe { std::slice::from_raw_parts(bitmap.words.pointer(), words) }.to_vec();
        state.cycle = cycle.count_concurrently(self.view(), young.iter().cloned(), || {});
    }

    /// The sweep waits for this, so no marked object is freed. A full collection ends the count.
    fn count_old(&self) {
        let (cycle, marks) = {
            let mut state = self.state.lock();
            (state.cycle.take(), std::mem::take(&mut state.marks))
        };
        let Some(cycle) = cycle else { return };
        let bitmap = Bitmap { words: Address::of(marks.as_ptr()), ..self.cms.bitmap() };
        let span = bitmap.base..bitmap.base.plus((marks.len() * 64) << bitmap.shift);
        let joined = self.token.join();
        let walk = Walk::MarkedChunks(bitmap, self.cms.least_chunk_bytes);
        let chunks = Area::new(span, walk).chunks(CHUNK_BYTES);
        let cycle = cycle.count_concurrently(self.view(), chunks, || joined.rest());
        drop(joined);
        cycle.into_iter().for_each(Cycle::publish);
    }
}
