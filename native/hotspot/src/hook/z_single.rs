//! ZGC with one generation. The count runs on the driver's thread before relocation starts, when
//! every reference in a marked object has been healed.

use super::cycle::Cycle;
use super::cycles::Cycles;
use super::patch::Patches;
use super::z_pages::Pages;
use crate::Unsupported;
use crate::address::Address;
use crate::vm::Vm;
use parking_lot::Mutex;
use std::sync::Arc;

pub(super) fn plan(
    vm: &Vm,
    cycles: &Arc<Cycles>,
    patches: &mut Patches,
) -> Result<(), Unsupported> {
    let prefix = vm.facts.zgc_prefix();
    let pages = Pages::probe(vm, cycles.heap, prefix, "deferred_delete")?;
    let global = |name| vm.symbols.data(&[&format!("{prefix}Address{name}Mask")]);
    let (offset_mask, good_mask) = (global("Offset")?, global("Good")?);
    let mut prologue = |operation, hook: Box<dyn Fn() + Send + Sync>| {
        let (class, base) = (format!("VM_{prefix}{operation}"), format!("VM_{prefix}Operation"));
        patches
            .slot(vm, (&class, &[&base]), ("doit_prologue", "v"))
            .map(|patch| patch.before(move |_| hook()))
    };

    let shared = Arc::new((cycles.clone(), Mutex::new(None::<Cycle>)));
    let begun = shared.clone();
    prologue(
        "MarkStart",
        Box::new(move || *begun.1.lock() = begun.0.begin(begun.0.causes.current())),
    )?;
    let count = move || {
        let (cycles, cycle) = &*shared;
        let Some(cycle) = cycle.lock().take() else { return };
        // SAFETY: these are static words, which only a pause of this thread's changes. Marking has
        // ended, and relocation waits for this thread.
        unsafe {
            let base: Address = good_mask.read(0);
            let counted = pages.count(
                cycle,
                cycles.encoding.colored(offset_mask.read(0), base),
                base,
                |_| true,
            );
            counted.into_iter().for_each(|cycle| pages.hold_and_publish(cycle, &cycles.pressure));
        }
    };
    prologue("RelocateStart", Box::new(count))
}
