//! Parallel's full collection.

use super::cycle::Cycles;
use super::full::{Full, Report};
use super::patch::Patches;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::collector::{self, Walk, parallel};
use crate::heap::Bitmap;
use crate::vm::Vm;
use std::sync::Arc;

pub(super) fn plan(
    vm: &Vm,
    cycles: &Arc<Cycles>,
    patches: &mut Patches,
) -> Result<(), Unsupported> {
    let full = Full::new(vm, cycles, "ParallelOldTracer", parallel::probe(vm, cycles.heap)?)?;
    if full.leaves_dead_space {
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
    // SAFETY: the record has at least four words, which are set at start-up.
    let [start, heap_words, words, bits] = unsafe { record.read::<[usize; 4]>(0) };
    let heap = collector::reserved(&vm.structs, cycles.heap)?;
    let shift = cycles.encoding.alignment.ilog2();
    if heap != (Address(start)..Address(start + heap_words * WORD))
        || bits << shift != heap_words * WORD
    {
        return Err(Unsupported::missing("mark bitmap of a known layout"));
    }
    Ok(Bitmap { words: Address(words), base: heap.start, shift, paired: false })
}
