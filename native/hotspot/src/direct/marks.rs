//! One bit for each place where an object can start.

use crate::address::Address;
use crate::heap::Heap;
use crate::walk::Team;
use memmap2::{MmapMut, MmapOptions};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Only the pages for used parts of the heap are ever touched, and so backed by memory.
pub(super) struct Marks {
    memory: MmapMut,
    start: Address,
    extent: usize,
    shift: u32,
}

/// A copy of what the hot loop needs, which it can keep in registers.
#[derive(Clone, Copy)]
pub(super) struct Bits<'m> {
    words: &'m [AtomicU64],
    shift: u32,
}

impl Marks {
    /// `None` if it has failed the walk.
    pub(super) fn new(heap: &Heap, team: &Team) -> Option<Marks> {
        let shift = heap.encoding.min_object_bytes.ilog2();
        let bytes_for = |heap_bytes: usize| (heap_bytes >> shift).div_ceil(64) * 8;
        team.spend(bytes_for(heap.used.bytes)).then_some(())?;
        let extent = heap.used.extent();
        let memory = MmapOptions::new().len(bytes_for(extent)).no_reserve_swap().map_anon();
        let memory = memory.inspect_err(|_| team.out_of_memory()).ok()?;
        Some(Marks { memory, start: heap.used.start, extent, shift })
    }

    pub(super) fn bits(&self) -> Bits<'_> {
        // SAFETY: the mapping is aligned, starts as zeros, and is reached only through atomics.
        let words = unsafe {
            std::slice::from_raw_parts(self.memory.as_ptr().cast(), self.memory.len() / 8)
        };
        Bits { words, shift: self.shift }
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

    /// Whether this call is the one that marked it.
    #[inline(always)]
    pub(super) fn mark(self, offset: usize) -> bool {
        let (word, bit) = (self.word(offset), self.bit(offset));
        word.load(Relaxed) & bit == 0 && word.fetch_or(bit, Relaxed) & bit == 0
    }
}
