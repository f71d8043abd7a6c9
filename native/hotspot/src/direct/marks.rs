//! One bit for each place where an object can start.

use crate::address::Address;
use crate::heap::{GRANULE_SHIFT, Heap, UsedMemory};
use crate::sync::{AtomicBool, AtomicU64};
use crate::walk::Team;
use crate::window::Moves;
use memmap2::{MmapMut, MmapOptions};
use std::slice::from_raw_parts;
use std::sync::atomic::Ordering::Relaxed;

/// Only the pages for used parts of the heap are ever touched, and so backed by memory.
pub(super) struct Marks {
    memory: MmapMut,
    /// For each granule of the heap, whether it has a mark, and so is known to be used.
    granules: MmapMut,
    start: Address,
    extent: usize,
    shift: u32,
}

/// A copy of what the hot loop needs, which it can keep in registers.
#[derive(Clone, Copy)]
pub(super) struct Bits<'m> {
    words: &'m [AtomicU64],
    granules: &'m [AtomicBool],
    shift: u32,
}

impl Marks {
    /// `None` if it has failed the walk.
    pub(super) fn new(heap: &Heap, team: &Team) -> Option<Marks> {
        let shift = heap.encoding.min_object_bytes.ilog2();
        let bytes_for = |heap_bytes: usize| (heap_bytes >> shift).div_ceil(64) * 8;
        team.spend(bytes_for(heap.used.bytes)).then_some(())?;
        let extent = heap.used.extent();
        let zeros = |bytes| {
            let memory = MmapOptions::new().len(bytes).no_reserve_swap().map_anon();
            memory.inspect_err(|_| team.out_of_memory()).ok()
        };
        let (memory, granules) = (zeros(bytes_for(extent))?, zeros(extent >> GRANULE_SHIFT)?);
        Some(Marks { memory, granules, start: heap.used.start, extent, shift })
    }

    pub(super) fn bits(&self) -> Bits<'_> {
        // SAFETY: the mappings are aligned, start as zeros, and are reached only through atomics.
        unsafe {
            Bits {
                words: from_raw_parts(self.memory.as_ptr().cast(), self.memory.len() / 8),
                granules: from_raw_parts(self.granules.as_ptr().cast(), self.granules.len()),
                shift: self.shift,
            }
        }
    }

    /// Takes each mark to where its object has moved. Each object must have a bit to itself.
    pub(super) fn relocate(&self, moves: &Moves, used: &UsedMemory) {
        const GRANULE: usize = 1 << GRANULE_SHIFT;
        let bits = self.bits();
        let granules = moves.left().flat_map(|it| (it.start.0..it.end.0).step_by(GRANULE));
        let offsets = granules.map(|address| address - self.start.0);
        for granule in offsets.filter(|it| bits.granules[it >> GRANULE_SHIFT].swap(false, Relaxed))
        {
            for offset in (granule..granule + GRANULE).step_by(64 << self.shift) {
                let mut word = bits.word(offset).load(Relaxed);
                bits.word(offset).store(0, Relaxed);
                while word != 0 {
                    let object =
                        self.start.plus(offset + ((word.trailing_zeros() as usize) << self.shift));
                    // A copy is never in a region that the same collection has emptied.
                    moves
                        .of(object)
                        .and_then(|copy| bits.mark(copy.0.wrapping_sub(self.start.0), used));
                    word &= word - 1;
                }
            }
        }
    }

    pub(super) fn contains(&self, object: Address) -> bool {
        let offset = object.0.wrapping_sub(self.start.0);
        offset < self.extent
            && self.bits().word(offset).load(Relaxed) & self.bits().bit(offset) != 0
    }
}

/// Offsets are from the start of the used heap.
impl<'m> Bits<'m> {
    #[inline(always)]
    fn word(self, offset: usize) -> &'m AtomicU64 {
        &self.words[offset >> self.shift >> 6]
    }

    #[inline(always)]
    fn bit(self, offset: usize) -> u64 {
        1 << ((offset >> self.shift) & 63)
    }

    #[inline(always)]
    pub(super) fn prefetch(self, offset: usize) {
        Address::of(self.words.as_ptr().wrapping_add(offset >> self.shift >> 6)).prefetch();
    }

    /// Whether this call is the one that marked it. `None` if it is outside of `used`.
    #[inline(always)]
    pub(super) fn mark(self, offset: usize, used: &UsedMemory) -> Option<bool> {
        let granule = self.granules.get(offset >> GRANULE_SHIFT)?;
        let (word, bit) = (self.word(offset), self.bit(offset));
        if !granule.load(Relaxed) {
            // A new page is written before it is read. The other way round it would fault twice,
            // and interrupt every core.
            enter(granule, used, offset)?;
        } else if word.load(Relaxed) & bit != 0 {
            return Some(false);
        }
        Some(word.fetch_or(bit, Relaxed) & bit == 0)
    }
}

#[cold]
#[inline(never)]
fn enter(granule: &AtomicBool, used: &UsedMemory, offset: usize) -> Option<()> {
    used.contains(used.start.plus(offset)).then(|| granule.store(true, Relaxed))
}

#[cfg(all(test, feature = "loom"))]
mod model {
    use super::*;
    use loom::sync::Arc;

    #[test]
    fn each_object_is_marked_by_one_thread_though_the_marks_order_nothing() {
        fn mark(memory: &([AtomicU64; 1], [AtomicBool; 1]), offsets: [usize; 2]) -> usize {
            let bits = Bits { words: &memory.0, granules: &memory.1, shift: 4 };
            let used = UsedMemory::all_of(Address(0)..Address(1 << GRANULE_SHIFT));
            offsets.into_iter().filter(|&offset| bits.mark(offset, &used).unwrap()).sum()
        }
        loom::model(|| {
            let memory = Arc::new(([AtomicU64::new(0)], [AtomicBool::new(false)]));
            let shared = memory.clone();
            let helper = loom::thread::spawn(move || mark(&shared, [16, 32]));
            assert_eq!(mark(&memory, [32, 16]) + helper.join().unwrap(), 16 + 32);
        });
    }
}
