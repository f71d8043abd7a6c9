//! Serial: eden, two survivor spaces and an old space.

use super::spaces::Spaces;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::Vm;

pub(crate) fn probe(vm: &Vm, heap: Address) -> Result<Spaces, Unsupported> {
    let structs = &vm.structs;
    // SAFETY: the JVM gave these offsets, of pointers to things that are never freed.
    let follow =
        |owner: Address, names: &[&str]| structs.get(names).map(|at| unsafe { owner.follow(at) });
    let young =
        ["SerialHeap::_young_gen", "GenCollectedHeap::_young_gen", "GenCollectedHeap::_gens"];
    let young = follow(heap, &young)?;
    let old = follow(heap, &["SerialHeap::_old_gen", "GenCollectedHeap::_old_gen"])
        .or_else(|_| follow(heap.plus(WORD), &["GenCollectedHeap::_gens"]))?;
    let old = follow(
        old,
        &["TenuredGeneration::_the_space", "OneContigSpaceCardGeneration::_the_space"],
    )?;

    let of_heap = ["_ZNK10SerialHeap11block_startEPKv", "_ZNK16GenCollectedHeap11block_startEPKv"];
    let block_start =
        vm.symbols.function(&of_heap).map(|function| (function, heap)).or_else(|_| {
            let of_space = vm.symbols.function(&["_ZNK12TenuredSpace17block_start_constEPKv"]);
            of_space.map(|function| (function, old))
        });
    Ok(Spaces {
        young: [
            follow(young, &["DefNewGeneration::_eden_space"])?,
            follow(young, &["DefNewGeneration::_from_space"])?,
            follow(young, &["DefNewGeneration::_to_space"])?,
        ],
        old,
        bottom: structs.get(&["ContiguousSpace::_bottom", "Space::_bottom"])?,
        top: structs.get(&["ContiguousSpace::_top"])?,
        block_start: block_start.ok(),
    })
}
