//! Parallel: eden, two survivor spaces and an old space.

use super::spaces::Spaces;
use crate::Unsupported;
use crate::address::Address;
use crate::vm::Vm;

pub(crate) fn probe(vm: &Vm, heap: Address) -> Result<Spaces, Unsupported> {
    let structs = &vm.structs;
    // SAFETY: the JVM gave these offsets, of pointers to spaces that are never freed.
    let space =
        |generation: Address, name| structs.get(&[name]).map(|at| unsafe { generation.follow(at) });
    let young = structs.pointer(&["ParallelScavengeHeap::_young_gen"])?;
    let old = structs.pointer(&["ParallelScavengeHeap::_old_gen"])?;
    let block_start = vm.symbols.function(&["_ZNK20ParallelScavengeHeap11block_startEPKv"]);
    Ok(Spaces {
        young: [
            space(young, "PSYoungGen::_eden_space")?,
            space(young, "PSYoungGen::_from_space")?,
            space(young, "PSYoungGen::_to_space")?,
        ],
        old: space(old, "PSOldGen::_object_space")?,
        bottom: structs.get(&["MutableSpace::_bottom", "ImmutableSpace::_bottom"])?,
        top: structs.get(&["MutableSpace::_top"])?,
        block_start: block_start.ok().map(|function| (function, heap)),
    })
}

/// For each survivor space, the addresses of the fields that hold its bottom and its end.
pub(crate) fn survivor_bounds(vm: &Vm, heap: Address) -> Result<[[Address; 2]; 2], Unsupported> {
    let (Spaces { young: [_, from, to], bottom, .. }, end) =
        (probe(vm, heap)?, vm.structs.get(&["MutableSpace::_end", "ImmutableSpace::_end"])?);
    Ok([from, to].map(|space| [space.plus(bottom), space.plus(end)]))
}
