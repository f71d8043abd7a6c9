//! Serial's full collection.

use super::cycle::Cycles;
use super::full::{Full, Report};
use super::patch::Patches;
use crate::Unsupported;
use crate::collector::{Walk, serial};
use crate::vm::Vm;
use std::sync::Arc;

pub(super) fn plan(
    vm: &Vm,
    cycles: &Arc<Cycles>,
    patches: &mut Patches,
) -> Result<(), Unsupported> {
    let full = Full::new(vm, cycles, "SerialOldTracer", serial::probe(vm, cycles.heap)?)?;
    if full.leaves_dead_space {
        // The first step after marking, which Serial does in the objects' headers.
        let method = ("prepare_for_compaction", "P12CompactPoint");
        let full = full.clone();
        let patch = patches.slot(vm, ("TenuredGeneration", &["Generation"]), method)?;
        patch.before(move |_| full.count_marked(Walk::ParseMarked));
    }
    Report::slot(vm, patches, "SerialHeap")?.before(move |call| full.on_report(&Report::of(*call)));
    Ok(())
}
