//! Shenandoah's concurrent cycle and its full collection. In the generational mode, only a global
//! cycle marks the whole heap.
//!
//! The count runs on the control thread, right after the final mark. Only that thread starts a
//! phase, so nothing is freed or unloaded meanwhile. The application may copy objects, but the
//! marked copy stays readable.

use super::cause;
use super::cycle::{Cycle, View};
use super::cycles::Cycles;
use super::holding::Gauge;
use super::patch::Patches;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::collector::{self, Area, Walk};
use crate::heap::Bitmap;
use crate::vm::{Function, Memory, Vm};
use parking_lot::Mutex;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const HEAP: &str = "ShenandoahHeap";
/// An allocation of so many words may fail in a heap that is far from full.
const LARGE_WORDS: usize = (256 << 10) / WORD;
/// One that has been under way at so many looks in a row is taken to wait for the collector.
const STALLED_LOOKS: u32 = 10;

struct Shenandoah {
    cycles: Arc<Cycles>,
    range: Range<Address>,
    bitmap: Bitmap,
    /// The cause of the cycles that we ask for.
    own_cause: u32,
    /// Whether the cycle under way is to leave soft references as they are.
    keeps_soft: AtomicBool,
    regions: Regions,
    /// How many large allocations are under way.
    allocating: AtomicUsize,
    cycle: Mutex<Option<Cycle>>,
}

pub(super) fn plan(
    vm: &Vm,
    cycles: &Arc<Cycles>,
    patches: &mut Patches,
) -> Result<(), Unsupported> {
    // SAFETY: the heap starts with its vtable.
    let is_generational = unsafe { cycles.heap.follow(0) } != vm.symbols.vtable(HEAP)?;
    let heap = (if is_generational { "ShenandoahGenerationalHeap" } else { HEAP }, &[HEAP][..]);
    let range = collector::reserved(&vm.structs, cycles.heap)?;
    let bitmap = bitmap(vm, cycles, &range)?;
    let this = Arc::new(Shenandoah {
        cycles: cycles.clone(),
        bitmap,
        range,
        own_cause: cycles.causes.named(own_cause(vm))?,
        keeps_soft: AtomicBool::new(false),
        regions: Regions::probe(vm, cycles.heap, bitmap)?,
        allocating: AtomicUsize::new(0),
        cycle: Mutex::new(None),
    });
    let [begin, finish, degenerate, begin_full, full, policy] = [(); 6].map(|()| this.clone());
    let bases: &[_] = &["VM_ShenandoahReferenceOperation", "VM_ShenandoahOperation"];
    patches
        .slot(vm, ("VM_ShenandoahInitMark", &bases[1..]), ("doit_prologue", "v"))?
        .before(move |_| begin.begin(true));
    let final_mark = ("VM_ShenandoahFinalMarkStartEvac", &bases[1..]);
    patches.slot(vm, final_mark, ("doit_epilogue", "v"))?.after(move |_, _| finish.finish());
    let patch = patches.slot(vm, ("VM_ShenandoahDegeneratedGC", &[]), ("doit", "v"))?;
    patch.before(move |_| {
        degenerate.keeps_soft.store(false, SeqCst);
        *degenerate.cycle.lock() = None;
    });
    // The prologue runs on the control thread, which knows the collection's number. The thread of the
    // pause knows it only inside the operation.
    patches
        .slot(vm, ("VM_ShenandoahFullGC", bases), ("doit_prologue", "v"))?
        .before(move |_| begin_full.begin(false));
    patches
        .slot(vm, ("VM_ShenandoahFullGC", &[]), ("doit", "v"))?
        .after(move |_, _| full.count_compacted());
    // Shenandoah takes this policy for every cycle that is requested. A cycle that runs short of
    // memory degenerates, and from then on the policy has its way again.
    let should_clear = ("should_clear_reference", "P7oopDescl");
    patches.slot(vm, ("AlwaysClearPolicy", &[]), should_clear)?.after(move |_, answer| {
        if policy.keeps_soft.load(SeqCst) {
            *answer = Address::NULL;
        }
    });
    let (patch, [asking, served]) =
        (patches.slot(vm, heap, ("mem_allocate", "mPb"))?, [(); 2].map(|()| this.clone()));
    let large = |words: Address| usize::from(words.0 >= LARGE_WORDS);
    patch.before(move |call| _ = asking.allocating.fetch_add(large(call[1]), SeqCst));
    patch.after(move |call, _| _ = served.allocating.fetch_sub(large(call[1]), SeqCst));
    if is_generational {
        // A young cycle has the same pauses as a global one, and shows what it is only in the first.
        let (young, method) = (this.clone(), ("set_concurrent_mark_in_progress", "b"));
        let patch = patches.slot(vm, ("ShenandoahYoungGeneration", &[]), method)?;
        patch.before(move |_| *young.cycle.lock() = None);
    }
    cause::request_as(vm, patches, (heap, this.own_cause), |_| {})
}

/// JVMTI's request counts as an explicit one, which flags can drop or turn into a full collection.
fn own_cause(vm: &Vm) -> &'static str {
    match vm.flags.is_on("DisableExplicitGC") || !vm.flags.is_on("ExplicitGCInvokesConcurrent") {
        true => "Metadata GC Clear Soft References",
        false => "JvmtiEnv ForceGarbageCollection",
    }
}

/// The marking context starts with a `ShenandoahMarkBitMap`: a shift, the heap's range, the words
/// and the number of bits.
fn bitmap(vm: &Vm, cycles: &Cycles, range: &Range<Address>) -> Result<Bitmap, Unsupported> {
    let (bytes, shift) = (range.end.0 - range.start.0, cycles.encoding.alignment.ilog2() - 1);
    let recognize = |_, words: [usize; 6]| {
        let is_bitmap =
            |at: &&[usize]| (at[0], at[1], at[3]) == (range.start.0, bytes / WORD, bytes >> shift);
        let words = Address(words.windows(4).find(is_bitmap)?[2]);
        Some(Bitmap { words, base: range.start, shift, paired: true })
    };
    let found = Memory::open()?.find_field(
        cycles.heap,
        vm.structs.get(&["sizeof ShenandoahHeap"])?,
        recognize,
    );
    found.ok_or_else(|| Unsupported::missing("mark bitmap of a known layout"))
}

impl Shenandoah {
    fn begin(&self, is_concurrent: bool) {
        let cause = self.cycles.causes.current();
        let is_ours = is_concurrent && cause == self.own_cause;
        self.keeps_soft.store(is_ours, SeqCst);
        let mut cycle = self.cycles.begin(cause);
        if let Some(cycle) = cycle.as_mut().filter(|_| is_ours) {
            let (pressure, looks) = (&self.cycles.pressure, Cell::new(0));
            let is_stalled = &|| {
                looks.set(if self.allocating.load(SeqCst) > 0 { looks.get() + 1 } else { 0 });
                looks.get() >= STALLED_LOOKS
            };
            cycle.hold_at_start(Gauge { pressure, used: &|| pressure.used(), is_stalled });
        }
        *self.cycle.lock() = cycle;
    }

    fn finish(&self) {
        let Some(cycle) = self.cycle.lock().take().filter(|_| !self.regions.is_marking()) else {
            return;
        };
        let encoding = self.cycles.encoding.following_forwarded();
        let view = View { encoding, range: self.range.clone(), referent_marks: Some(self.bitmap) };
        let areas = self.regions.each().map(|(span, _)| Area::new(span, Walk::Marked(self.bitmap)));
        cycle.count_concurrently(view, areas, || {}).into_iter().for_each(Cycle::publish);
    }

    fn count_compacted(&self) {
        let Some(cycle) = self.cycle.lock().take().filter(Cycle::is_valid) else { return };
        let areas: Vec<_> = self.regions.each().map(|(span, walk)| Area::new(span, walk)).collect();
        let cycle = cycle.unless_full(self.cycles.pressure.is_high());
        cycle.and_then(|it| it.count_in_pause(&areas)).into_iter().for_each(Cycle::publish);
    }
}

struct Regions {
    table: Address,
    count: usize,
    state: usize,
    bottom: usize,
    top: usize,
    /// Each state in which a region has objects, with how they lie there after a full collection.
    states: Vec<(u32, Walk)>,
    heap: Address,
    gc_state: Function,
}

impl Regions {
    fn probe(vm: &Vm, heap: Address, bitmap: Bitmap) -> Result<Regions, Unsupported> {
        let get = |name| vm.structs.get(&[&format!("ShenandoahHeapRegion::{name}")]);
        let states = [
            ("_regular", Walk::Parse),
            ("_cset", Walk::Parse),
            // It is not compacted, so it keeps its dead objects, and its marks too.
            ("_pinned", Walk::Marked(bitmap)),
            ("_pinned_cset", Walk::Marked(bitmap)),
            ("_humongous_start", Walk::First),
            ("_pinned_humongous_start", Walk::First),
            ("_humongous_cont", Walk::Skip),
        ];
        let (table, count) = (
            vm.structs.get(&["ShenandoahHeap::_regions"])?,
            vm.structs.get(&["ShenandoahHeap::_num_regions"])?,
        );
        let gc_state = vm.symbols.function(&["_ZNK14ShenandoahHeap8gc_stateEv"])?;
        // SAFETY: the JVM gave these offsets, of fields that are set at start-up.
        let (table, count) = unsafe { (heap.follow(table), heap.read(count)) };
        Ok(Regions {
            table,
            count,
            state: get("_state")?,
            bottom: get("_bottom")?,
            top: get("_top")?,
            states: states
                .into_iter()
                .map(|(name, walk)| Ok((get(name)? as u32, walk)))
                .collect::<Result<_, _>>()?,
            heap,
            gc_state,
        })
    }

    /// Still true after the final mark's pause if the cycle has been cancelled.
    fn is_marking(&self) -> bool {
        const MARKING: u8 = 1 << 1;
        // SAFETY: it reads one byte of the heap's record.
        unsafe { self.gc_state.call([self.heap]) }.0 as u8 & MARKING != 0
    }

    /// The regions in use, each as it is when its turn comes.
    fn each(&self) -> impl Iterator<Item = (Range<Address>, Walk)> {
        // SAFETY: the JVM gave these offsets, and never frees a region's record.
        (0..self.count).filter_map(|index| unsafe {
            let region = self.table.follow(index * WORD);
            let state = region.read::<u32>(self.state);
            let &(_, walk) = self.states.iter().find(|known| known.0 == state)?;
            let span = region.follow(self.bottom)..region.follow(self.top);
            (!span.is_empty()).then_some((span, walk))
        })
    }
}
