//! Makes a cycle that we ask of G1 concurrent, and keeps it from resizing the heap.
//!
//! G1 fits the heap to what is live in the remark pause of each cycle. An application that leaves
//! little alive runs no cycles by itself, and keeps the large heap that its allocation rate has
//! earned. A cycle of ours would take that away, and young collections would come more often.

use super::cause;
use super::cycles::Cycles;
use super::patch::Patches;
use crate::Unsupported;
use crate::vm::{Override, Vm};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub(super) struct Requests {
    /// The causes of a cycle that the application asks for, and which may therefore resize the heap.
    explicit: [u32; 2],
    /// Without this flag, a collection with the cause that we give it is a full one.
    concurrent: Override,
    /// With these, any share of free memory is acceptable.
    free_ratios: [Override; 2],
    /// Whether we have asked since the last cycle began.
    is_asked: AtomicBool,
    is_cycle_ours: AtomicBool,
}

impl Requests {
    pub(super) fn plan(
        vm: &Vm,
        cycles: &Cycles,
        patches: &mut Patches,
    ) -> Result<Arc<Requests>, Unsupported> {
        let named = |name| cycles.causes.named(name);
        let periodic = named("G1 Periodic Collection")?;
        let this = Arc::new(Requests {
            explicit: [named("System.gc()")?, named("Diagnostic Command")?],
            concurrent: vm.flags.overriding("G1PeriodicGCInvokesConcurrent", 1)?,
            free_ratios: [
                vm.flags.overriding("MinHeapFreeRatio", 0)?,
                vm.flags.overriding("MaxHeapFreeRatio", 100)?,
            ],
            is_asked: AtomicBool::new(false),
            is_cycle_ours: AtomicBool::new(false),
        });
        let [request, before, after] = [(); 3].map(|()| this.clone());
        cause::request_as(vm, patches, (("G1CollectedHeap", &[]), periodic), move |begins| {
            request.is_asked.fetch_or(begins, SeqCst);
            if begins { request.concurrent.apply() } else { request.concurrent.restore() }
        })?;
        // This runs inside the pause, so the application never sees the flags changed.
        let remark =
            patches.slot(vm, ("VM_G1PauseRemark", &["VM_G1PauseConcurrent"]), ("doit", "v"))?;
        remark.before(move |_| {
            if before.is_cycle_ours.load(SeqCst) {
                before.free_ratios.iter().for_each(Override::apply);
            }
        });
        remark.after(move |_, _| after.free_ratios.iter().for_each(Override::restore));
        Ok(this)
    }

    /// A concurrent cycle begins, with that cause if it is known.
    ///
    /// A cycle of ours need not have our cause. While G1 runs mixed collections it only notes a
    /// request, and begins the cycle with the first young collection after them, whatever that is for.
    pub(super) fn on_cycle(&self, cause: Option<u32>) {
        let is_explicit = cause.is_some_and(|it| self.explicit.contains(&it));
        let is_ours = self.is_asked.swap(false, SeqCst) && !is_explicit;
        self.is_cycle_ours.store(is_ours, SeqCst);
    }
}
