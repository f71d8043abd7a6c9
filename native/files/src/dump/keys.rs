//! From the ids of a dump, which may be spread over terabytes, to keys with few gaps.

use heapstats_analysis::graph::Key;
use rustc_hash::FxHashMap;

const REGION_BITS: u32 = 20;

/// The megabytes of address space in which objects start, each with a number.
#[derive(Default)]
pub(super) struct Regions {
    numbers: FxHashMap<u64, Key>,
    last: Option<u64>,
}

impl Regions {
    /// So that each key is within a graph's limit, whatever the alignment.
    pub(super) const fn most(shift: u32) -> usize {
        1 << (38 - REGION_BITS + shift)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, id: u64) {
        if self.last.replace(id >> REGION_BITS) != self.last {
            let next = self.numbers.len() as Key;
            self.numbers.entry(id >> REGION_BITS).or_insert(next);
        }
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len()
    }

    /// No two objects may differ only in the lowest `shift` bits of their ids.
    pub(super) fn keys(&self, shift: u32) -> Keys<'_> {
        Keys { numbers: &self.numbers, shift }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Keys<'r> {
    numbers: &'r FxHashMap<u64, Key>,
    shift: u32,
}

impl Keys<'_> {
    /// Every key is below it.
    pub(super) fn limit(&self) -> Key {
        (self.numbers.len() as Key) << (REGION_BITS - self.shift)
    }

    /// `None` for null, and for an id far from any object.
    #[inline(always)]
    pub(super) fn of(&self, id: u64) -> Option<Key> {
        let number = self.numbers.get(&(id >> REGION_BITS)).filter(|_| id != 0)?;
        Some(((number << REGION_BITS) | (id % (1 << REGION_BITS))) >> self.shift)
    }
}
