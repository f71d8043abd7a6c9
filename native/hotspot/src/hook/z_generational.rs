//! Generational ZGC. A major cycle marks both generations from one starting pause. The young one
//! is counted when its marking ends, and the old one before its relocation starts. What is promoted
//! in between lands on new pages, which have no marks.

use super::cycle::Cycle;
use super::cycles::Cycles;
use super::patch::Patches;
use super::z_pages::Pages;
use crate::Unsupported;
use crate::address::Address;
use crate::vm::{Function, Vm};
use parking_lot::Mutex;
use std::sync::Arc;

/// The offset of a page's generation.
const GENERATION: usize = 1;
const YOUNG: u8 = 0;
const OLD: u8 = 1;

/// What a cycle waits for.
#[derive(PartialEq, Eq)]
enum Next {
    YoungMarkEnd,
    YoungCount,
    OldCount,
}

struct Generational {
    cycles: Arc<Cycles>,
    pages: Pages,
    base: Address,
    major_driver: Address,
    cause: Function,
    cycle: Mutex<Option<(Cycle, Next)>>,
}

pub(super) fn plan(
    vm: &Vm,
    cycles: &Arc<Cycles>,
    patches: &mut Patches,
) -> Result<(), Unsupported> {
    // SAFETY: these are static words, set at start-up.
    let word = |name| vm.symbols.data(&[name]).map(|at| unsafe { at.follow(0) });
    let this = Arc::new(Generational {
        cycles: cycles.clone(),
        pages: Pages::probe(vm, cycles.heap, "Z", "safe_destroy")?,
        base: word("ZAddressHeapBase")?,
        major_driver: word("_ZN7ZDriver6_majorE")?,
        cause: vm.symbols.function(&["_ZN7ZDriver8gc_causeEv"])?,
        cycle: Mutex::new(None),
    });
    let [start, mark_end, young, old] = [(); 4].map(|()| this.clone());
    let base: &[_] = &["VM_ZOperation"];
    patches
        .slot(vm, ("VM_ZMarkStartYoungAndOld", base), ("doit_prologue", "v"))?
        .before(move |_| start.begin());
    let patch = patches.slot(vm, ("VM_ZMarkEndYoung", &[]), ("do_operation", "v"))?;
    patch.after(move |_, has_ended| mark_end.on_mark_end(has_ended.0 as u8 != 0));
    patches.slot(vm, ("VM_ZMarkEndYoung", base), ("doit_epilogue", "v"))?.after(move |_, _| {
        if let Some(cycle) = young.count(Next::YoungCount, YOUNG) {
            *young.cycle.lock() = Some((cycle, Next::OldCount));
        }
    });
    let patch = patches.slot(vm, ("VM_ZRelocateStartOld", base), ("doit_prologue", "v"))?;
    patch.before(move |_| {
        if let Some(cycle) = old.count(Next::OldCount, OLD) {
            old.pages.hold_and_publish(cycle, &old.cycles.pressure);
        }
    });
    Ok(())
}

impl Generational {
    fn begin(&self) {
        // SAFETY: it reads a field of the driver, whose thread this is.
        let cause = unsafe { self.cause.call([self.major_driver]) }.0 as u32;
        *self.cycle.lock() = self.cycles.begin(cause).map(|cycle| (cycle, Next::YoungMarkEnd));
    }

    /// The pause may find more to mark, and then comes again.
    fn on_mark_end(&self, has_ended: bool) {
        if let Some((_, next @ Next::YoungMarkEnd)) = &mut *self.cycle.lock()
            && has_ended
        {
            *next = Next::YoungCount;
        }
    }

    fn count(&self, step: Next, generation: u8) -> Option<Cycle> {
        let (cycle, _) = self.cycle.lock().take_if(|(_, next)| *next == step)?;
        // SAFETY: at either step this thread holds the drivers' lock, so neither generation is
        // being relocated, and marking has remapped the references of what it marked.
        unsafe {
            let wanted = |page: Address| page.read::<u8>(GENERATION) == generation;
            self.pages.count(cycle, self.cycles.encoding.shifted(), self.base, wanted)
        }
    }
}
