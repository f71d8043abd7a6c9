//! Parallel's full collection. Under `-XX:-UseParallelOldGC` it has Serial's algorithm.

use super::cycles::Cycles;
use super::full::{Full, Report};
use super::patch::Patches;
use super::sentinel::Sentinel;
use super::serial::MARK_SWEEP;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::collector::{self, Walk, parallel};
use crate::heap::{Bitmap, words_of};
use crate::vm::Vm;
use std::sync::Arc;

pub(super) fn plan(
    vm: &Vm,
    cycles: &Arc<Cycles>,
    patches: &mut Patches,
) -> Result<(), Unsupported> {
    let is_early = vm.facts.asks_about_each_weak_reference();
    let is_serial = is_early && !vm.flags.is_on("UseParallelOldGC");
    let tracer = if is_serial { "SerialOldTracer" } else { "ParallelOldTracer" };
    let full = Full::new(vm, cycles, tracer, parallel::probe(vm, cycles.heap)?)?;
    if is_serial {
        Sentinel::plan(vm, (cycles, &full), patches, MARK_SWEEP)?;
    } else if is_early {
        let marks = ("PSParallelCompact::IsAliveClosure", Walk::Marked(bitmap(vm, cycles)?));
        Sentinel::plan(vm, (cycles, &full), patches, marks)?;
    } else if full.leaves_dead_space {
        // The first step after marking. Soon after it the collector writes an object of its own
        // into dead space and marks it, which leaves the heap unparsable and the marks one too many.
        let (full, bitmap) = (full.clone(), bitmap(vm, cycles)?);
        let patch = patches.slot(vm, ("WeakProcessor::GangTask", &[]), ("work", "j"))?;
        patch.before(move |[_, worker, ..]| {
            if worker.0 as u32 == 0 {
                full.count_marked(Walk::Marked(bitmap));
            }
        });
    }
    let patch = Report::slot(vm, patches, "ParallelScavengeHeap")?;
    patch.before(move |call| full.on_report(&Report::of(*call)));
    Ok(())
}

/// A `ParMarkBitMap` starts with the heap's range, and then the bits for the objects' starts.
fn bitmap(vm: &Vm, cycles: &Cycles) -> Result<Bitmap, Unsupported> {
    let record = vm.symbols.data(&["_ZN17PSParallelCompact12_mark_bitmapE"])?;
    let (heap, shift) =
        (collector::reserved(&vm.structs, cycles.heap)?, cycles.encoding.alignment.ilog2());
    // SAFETY: the record has those fields, which are set at start-up.
    let ([start, heap_words], words) = unsafe {
        (
            record.read::<[usize; 2]>(0),
            words_of(record.plus(2 * WORD), (heap.end.0 - heap.start.0) >> shift),
        )
    };
    let words = words.filter(|_| heap == (Address(start)..Address(start + heap_words * WORD)));
    let words = words.ok_or_else(|| Unsupported::missing("mark bitmap of a known layout"))?;
    Ok(Bitmap { words, base: heap.start, shift, paired: false })
}
