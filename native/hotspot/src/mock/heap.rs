//! The heap of the mock JVM.

use super::{ZeroSymbols, vm};
use crate::Limits;
use crate::address::{Address, WORD};
use crate::collector::{Area, Walk};
use crate::heap::{Encoding, Heap, KlassLayout, ShapeLayout, UsedMemory};
use crate::vm::Symbols;
use crate::walk::Team;
use heapstats_analysis::ClassIndex;
use heapstats_jvmti::Safepoint;
use std::time::Duration;

pub(crate) const LEAVES: u64 = 50_000;

/// Lends `work` a heap of one area. Its first object is a node whose left field has an array of
/// `LEAVES` nodes, each of which has one more node in its right field.
pub(crate) fn with_heap<T>(threads: usize, work: impl FnOnce(&Heap, &Team, Area) -> T) -> T {
    let vm = vm(Symbols(Ok(&ZeroSymbols)));
    let (layout, shapes) = (KlassLayout::probe(&vm).unwrap(), ShapeLayout::probe(&vm).unwrap());
    // SAFETY: nothing changes this heap while it is walked.
    let safepoint = unsafe { Safepoint::assume() };
    let klasses = layout.klasses(&safepoint);
    let [node, array] = [0, 1].map(|index| klasses.at(ClassIndex(index)).unwrap().address.0);

    // Each object is a mark word and a class, and then two fields, or a length and elements.
    let leaves = LEAVES as usize;
    let mut words = Vec::<usize>::with_capacity(7 + 9 * leaves);
    let start = Address::of(words.as_ptr());
    let word = |index: usize| start.plus(index * WORD).0;
    let leaf = |index: usize| 7 + leaves + 8 * index;
    words.extend([0, node, word(4), 0]);
    words.extend([0, array, leaves]);
    words.extend((0..leaves).map(|index| word(leaf(index))));
    words.extend((0..leaves).flat_map(|index| [0, node, 0, word(leaf(index) + 4), 0, node, 0, 0]));

    let span = start..Address(word(words.len()));
    let (encoding, used) =
        (Encoding::probe(&vm).unwrap(), UsedMemory::new([span.clone()].into_iter()));
    let heap = Heap { encoding, layout: &shapes, klasses, used, referent_marks: None };
    // The team is told of a huge heap, or it would not start threads for this one.
    let team = Team::new(
        Limits { threads, memory: 1 << 30, deadline: Duration::MAX, may_collect: false },
        usize::MAX,
    );
    work(&heap, &team, Area::new(span, Walk::Parse))
}
