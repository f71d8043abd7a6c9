//! The hooks by which G1 on JDK 8 and 11 gets to its root regions and to its finished marks.

use super::cause;
use super::cycles::Cycles;
use super::g1::Concurrent;
use super::patch::Patches;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::Vm;
use std::sync::Arc;

/// The operation of a remark or a cleanup has its closure here, after the fields of any operation.
const CLOSURE: usize = 6 * WORD;

pub(super) fn plan(
    vm: &Vm,
    cycles: &Cycles,
    patches: &mut Patches,
    g1: Arc<Concurrent>,
) -> Result<(), Unsupported> {
    if vm.facts.g1_compacts_on_one_thread() && vm.flags.number("ParallelGCThreads") == Some(0) {
        return Err(Unsupported(
            "G1 is not hooked without worker threads. Remove -XX:ParallelGCThreads=0.".into(),
        ));
    }
    let (task, cleanup) = match vm.facts.g1_compacts_on_one_thread() {
        true => ("CMRootRegionScanTask", "CMCleanUp"),
        false => ("G1CMRootRegionScanTask", "CMCleanup"),
    };
    let cleanup = vm.symbols.vtable(cleanup)?;
    // SAFETY: the operation has a closure there, which starts with its vtable.
    let is_cleanup =
        move |operation: Address| unsafe { operation.follow(CLOSURE).follow(0) } == cleanup;
    let [roots, before, after] = [(); 3].map(|()| g1.clone());
    patches.slot(vm, (task, &[]), ("work", "j"))?.before(move |[_, worker, ..]| {
        if worker.0 as u32 == 0 {
            roots.count_survivors();
        }
    });
    let operation = ("VM_CGC_Operation", &[][..]);
    patches.slot(vm, operation, ("doit_epilogue", "v"))?.before(move |_| after.note_old_regions());
    patches.slot(vm, operation, ("doit_prologue", "v"))?.before(move |call| {
        if is_cleanup(call[0]) {
            before.finish();
        }
    });
    let own_cause = cycles.causes.named("WhiteBox Initiated Concurrent Mark")?;
    cause::request_as(vm, patches, (("G1CollectedHeap", &[]), own_cause), |_| {})
}
