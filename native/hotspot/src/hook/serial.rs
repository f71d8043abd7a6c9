//! Serial's full collection.

use super::cycles::Cycles;
use super::full::{Full, Report};
use super::patch::Patches;
use super::sentinel::Sentinel;
use crate::Unsupported;
use crate::collector::{Walk, serial};
use crate::vm::Vm;
use std::sync::Arc;

/// The closure that knows what Serial's algorithm has marked, and how to find that.
pub(super) const MARK_SWEEP: (&str, Walk) = ("MarkSweep::IsAliveClosure", Walk::ParseMarked);

pub(super) fn plan(
    vm: &Vm,
    cycles: &Arc<Cycles>,
    patches: &mut Patches,
) -> Result<(), Unsupported> {
    let full = Full::new(vm, cycles, "SerialOldTracer", serial::probe(vm, cycles.heap)?)?;
    if vm.facts.asks_about_each_weak_reference() {
        Sentinel::plan(vm, (cycles, &full), patches, MARK_SWEEP)?;
    } else if full.leaves_dead_space {
        // The first step after marking, which Serial does in the objects' headers.
        let method = ("prepare_for_compaction", "P12CompactPoint");
        let full = full.clone();
        let patch = patches.slot(vm, ("TenuredGeneration", &["Generation"]), method)?;
        patch.before(move |_| full.count_marked(Walk::ParseMarked));
    }
    let heap = if vm.facts.generational_heaps_have_subclasses() {
        "SerialHeap"
    } else {
        "GenCollectedHeap"
    };
    Report::slot(vm, patches, heap)?.before(move |call| full.on_report(&Report::of(*call)));
    Ok(())
}
