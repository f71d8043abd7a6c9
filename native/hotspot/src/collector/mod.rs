//! Where each collector keeps its objects.

mod buffers;
pub(crate) mod cms;
mod concurrent;
mod g1;
mod g1_bitmaps;
mod g1_marking;
pub(crate) mod parallel;
mod pressure;
pub(crate) mod serial;
mod spaces;

pub(crate) use concurrent::Concurrent;
pub(crate) use g1::{G1, Region, RegionKind};
pub(crate) use g1_bitmaps::G1Bitmaps;
pub(crate) use g1_marking::G1Marking;
pub(crate) use pressure::Pressure;

use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::heap::{Bitmap, UsedMemory};
use crate::vm::{Function, Structs, Vm};
use buffers::Buffers;
use heapstats_jvmti::Safepoint;
use heapstats_jvmti::facts::Collector;
use std::ops::Range;

/// A stretch of the heap that is full of objects.
#[derive(Clone)]
pub(crate) struct Area {
    pub(crate) span: Range<Address>,
    pub(crate) walk: Walk,
    /// Mapped from the CDS archive: a full collection keeps its objects, reachable or not.
    pub(crate) permanent: bool,
}

impl Area {
    pub(crate) fn new(span: Range<Address>, walk: Walk) -> Area {
        Area { span, walk, permanent: false }
    }

    /// In pieces of at most `bytes`, which need not start at an object.
    pub(crate) fn chunks(self, bytes: usize) -> impl Iterator<Item = Area> {
        let (start, end) = (self.span.start.0, self.span.end.0);
        let chunk = move |at: usize| Area {
            span: Address(at)..Address(end.min(at.saturating_add(bytes))),
            ..self
        };
        (start..end).step_by(bytes).map(chunk)
    }
}

/// How to find the objects of an area.
#[derive(Clone, Copy)]
pub(crate) enum Walk {
    /// Each starts where the one before ends, and has a class that exists.
    Parse,
    /// As `Parse`, for those whose header a full collection has marked.
    ParseMarked,
    /// As `Parse`, in a survivor space. Copying has aged each object, so what has no age is padding.
    ParseAged,
    /// As `Parse`, where each object takes at least so many bytes.
    ParseChunks(usize),
    /// The area has only one object, at its start.
    First,
    /// Only the marked objects can be read, as dead ones may be of unloaded classes.
    Marked(Bitmap),
    /// As `Marked`, where each object takes at least so many bytes, and any of them may be marked.
    MarkedChunks(Bitmap, usize),
    /// It may have dead objects of unloaded classes, so only the collector's iterator is safe. It
    /// takes the region and an `ObjectClosure`, on any thread. Without symbols there is none.
    Iterate(Option<Function>, Address),
    /// It is the rest of an object that starts in an earlier area.
    Skip,
}

/// One collector's layout of the heap.
pub(crate) trait Areas: Send + Sync {
    /// The areas that hold objects. `cut` asks for pieces that threads can share.
    fn areas(&self, safepoint: &Safepoint, cut: bool) -> Vec<Area>;

    /// As `areas`, right after a full collection, with walks that show no padding.
    fn compacted(&self, safepoint: &Safepoint) -> Vec<Area> {
        self.areas(safepoint, true)
    }

    /// The areas that a full collection has put its survivors into, as far as they can be read. It
    /// `is_last` if no other collection has come since.
    fn survivors(&self, safepoint: &Safepoint, is_last: bool) -> Vec<Area>;

    /// About the bytes that the old generation has in use, or 0 if they are not known. Any thread may
    /// ask at any time: a read that races with a collection gives a wrong number and nothing worse.
    fn old_bytes(&self) -> usize {
        0
    }

    /// Whether all of `areas` can be read, dead objects and all.
    fn can_be_scanned(&self) -> bool {
        true
    }

    /// Whether a scan could meet dead objects of classes that are gone.
    fn has_orphans(&self, _: &Safepoint) -> bool {
        false
    }
}

/// How a pause gets at the heap of this JVM's collector.
pub(crate) enum HeapAccess {
    /// Its heap can be parsed as well as traced.
    Parsable { layout: Box<dyn Areas>, buffers: Buffers },
    /// Its heap can only be traced, as its dead objects cannot be read.
    Concurrent(Concurrent),
}

/// The list of the loaders that have been unloaded, and whose classes have not been freed yet.
#[derive(Clone, Copy)]
pub(crate) struct Unloading(Address);

impl Unloading {
    pub(crate) fn probe(vm: &Vm) -> Result<Unloading, Unsupported> {
        vm.symbols.data(&["_ZN20ClassLoaderDataGraph10_unloadingE"]).map(Unloading)
    }

    pub(crate) fn has_any(self, _: &Safepoint) -> bool {
        // SAFETY: it is a static pointer, and the collector's threads rest at a safepoint.
        unsafe { self.0.follow(0) != Address::NULL }
    }
}

/// The addresses that the heap may ever use.
pub(crate) fn reserved(structs: &Structs, heap: Address) -> Result<Range<Address>, Unsupported> {
    let region = heap.plus(structs.get(&["CollectedHeap::_reserved"])?);
    let (start, words) =
        (structs.get(&["MemRegion::_start"])?, structs.get(&["MemRegion::_word_size"])?);
    // SAFETY: the JVM gave these offsets, and the range never changes.
    let (start, words) = unsafe { (region.follow(start), region.read::<usize>(words)) };
    Ok(start..start.plus(words * WORD))
}

impl HeapAccess {
    /// It fails on the collectors on which the direct engine does not count.
    pub(crate) fn probe(vm: &Vm) -> Result<HeapAccess, Unsupported> {
        let heap = vm.structs.pointer(&["Universe::_collectedHeap"])?;
        let (layout, class): (Box<dyn Areas>, _) = match vm.facts.collector {
            Collector::G1 => (Box::new(G1::probe(vm, heap)?), "15G1CollectedHeap"),
            Collector::Parallel => (Box::new(parallel::probe(vm, heap)?), "20ParallelScavengeHeap"),
            Collector::Serial => (Box::new(serial::probe(vm, heap)?), "16GenCollectedHeap"),
            Collector::Cms => (Box::new(cms::Cms::probe(vm, heap)?), "16GenCollectedHeap"),
            // Any other way to count there without the hooks needs a collection.
            Collector::Shenandoah => return Concurrent::probe(vm).map(HeapAccess::Concurrent),
            other => {
                return Err(Unsupported(format!(
                    "It counts on G1, Parallel, Serial, CMS and Shenandoah, and this JVM runs {other}."
                )));
            }
        };
        Ok(HeapAccess::Parsable { layout, buffers: Buffers::probe(vm, heap, class) })
    }

    /// As `probe`, but it also takes the collectors on which only a graph is worth a pause.
    pub(crate) fn probe_for_tracing(vm: &Vm) -> Result<HeapAccess, Unsupported> {
        match vm.facts.collector {
            Collector::G1 | Collector::Parallel | Collector::Serial | Collector::Cms => {
                HeapAccess::probe(vm)
            }
            _ => Concurrent::probe(vm).map(HeapAccess::Concurrent),
        }
    }

    /// A guess at the live bytes that needs no pause, or 0. An old generation has most of them and
    /// little garbage. A concurrent collector tells only what it has in use.
    pub(crate) fn likely_live_bytes(&self) -> usize {
        match self {
            HeapAccess::Parsable { layout, .. } => layout.old_bytes(),
            HeapAccess::Concurrent(concurrent) => concurrent.used_bytes(),
        }
    }

    /// Whether a scan can count the dead objects too.
    pub(crate) fn can_be_scanned(&self) -> bool {
        matches!(self, HeapAccess::Parsable { layout, buffers } if layout.can_be_scanned() && buffers.are_known())
    }

    /// See [`Areas::survivors`].
    pub(crate) fn survivors(&self, safepoint: &Safepoint, is_last: bool) -> Vec<Area> {
        match self {
            HeapAccess::Parsable { layout, .. } => layout.survivors(safepoint, is_last),
            HeapAccess::Concurrent(_) => Vec::new(),
        }
    }

    /// Makes the heap readable, and returns its areas as far as they are known. `None` if the
    /// collector is in a phase in which that cannot be done. `for_scan` asks for areas that
    /// threads can share, and all of whose objects can be read.
    ///
    /// # Safety
    /// Only the VM thread may call this.
    pub(crate) unsafe fn open(
        &self,
        safepoint: &Safepoint,
        for_scan: bool,
    ) -> Option<(Vec<Area>, UsedMemory)> {
        match self {
            HeapAccess::Parsable { layout, .. } if for_scan && layout.has_orphans(safepoint) => {
                None
            }
            HeapAccess::Parsable { layout, buffers } => {
                // SAFETY: by this function's contract.
                let gaps = unsafe { buffers.close(safepoint) };
                let areas = layout.areas(safepoint, for_scan);
                let used = UsedMemory::new(areas.iter().map(|area| area.span.clone()));
                Some((buffers::without(areas, &gaps), used))
            }
            // SAFETY: by this function's contract.
            HeapAccess::Concurrent(it) => Some((Vec::new(), unsafe { it.open(safepoint) }?)),
        }
    }
}
