//! Serial: eden, two survivor spaces and an old space.

use super::spaces::Spaces;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::Vm;

/// What the field of `owner` that has one of these names points at.
pub(super) fn follow(vm: &Vm, owner: Address, names: &[&str]) -> Result<Address, Unsupported> {
    // SAFETY: the JVM gave this offset, of a pointer to something that is never freed.
    vm.structs.get(names).map(|at| unsafe { owner.follow(at) })
}

/// The three young spaces and the old generation, of Serial or of CMS.
pub(super) fn generations(vm: &Vm, heap: Address) -> Result<([Address; 3], Address), Unsupported> {
    let young =
        ["SerialHeap::_young_gen", "GenCollectedHeap::_young_gen", "GenCollectedHeap::_gens"];
    let young = follow(vm, heap, &young)?;
    let old = follow(vm, heap, &["SerialHeap::_old_gen", "GenCollectedHeap::_old_gen"])
        .or_else(|_| follow(vm, heap.plus(WORD), &["GenCollectedHeap::_gens"]))?;
    let space = |name| follow(vm, young, &[&format!("DefNewGeneration::_{name}_space")]);
    Ok(([space("eden")?, space("from")?, space("to")?], old))
}

pub(crate) fn probe(vm: &Vm, heap: Address) -> Result<Spaces, Unsupported> {
    let (structs, (young, old)) = (&vm.structs, generations(vm, heap)?);
    let names = ["TenuredGeneration::_the_space", "OneContigSpaceCardGeneration::_the_space"];
    let old = follow(vm, old, &names)?;

    let of_heap = ["_ZNK10SerialHeap11block_startEPKv", "_ZNK16GenCollectedHeap11block_startEPKv"];
    let block_start =
        vm.symbols.function(&of_heap).map(|function| (function, heap)).or_else(|_| {
            let of_space = vm.symbols.function(&["_ZNK12TenuredSpace17block_start_constEPKv"]);
            of_space.map(|function| (function, old))
        });
    Ok(Spaces {
        young,
        old,
        bottom: structs.get(&["ContiguousSpace::_bottom", "Space::_bottom"])?,
        top: structs.get(&["ContiguousSpace::_top"])?,
        block_start: block_start.ok(),
    })
}
