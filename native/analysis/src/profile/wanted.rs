//! The objects whose paths the caller wants to know.

use super::Relocation;
use crate::graph::Key;
use rustc_hash::FxHashMap;

/// The filter takes 16 KB, so that it stays in the fastest cache.
const FILTER_SHIFT: u32 = 17;

/// A set of objects that is quick to say no.
pub struct Wanted {
    filter: Box<[u64; 1 << FILTER_SHIFT >> 6]>,
    positions: FxHashMap<Key, u32>,
    pub(super) count: usize,
}

#[inline(always)]
fn place(object: Key) -> (usize, u64) {
    let hash = object.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - FILTER_SHIFT);
    (hash as usize >> 6, 1 << (hash & 63))
}

impl Default for Wanted {
    fn default() -> Wanted {
        Wanted::new(&[])
    }
}

impl Wanted {
    /// `None` stands for an object that is gone.
    pub fn new(objects: &[Option<Key>]) -> Wanted {
        Wanted::of(objects.iter().copied().zip(0..), objects.len())
    }

    /// The same objects, with the keys that they have `now`.
    pub fn relocated(&self, now: Relocation) -> Wanted {
        Wanted::of(self.positions.iter().map(|(&it, &position)| (now(it), position)), self.count)
    }

    fn of(objects: impl Iterator<Item = (Option<Key>, u32)>, count: usize) -> Wanted {
        let numbered = objects.filter_map(|(it, position)| Some((it?, position)));
        let (positions, mut filter) = (FxHashMap::from_iter(numbered), Box::new([0; _]));
        for (word, bit) in positions.keys().copied().map(place) {
            filter[word] |= bit;
        }
        Wanted { filter, positions, count }
    }

    /// Where `object` is in the list, if it is wanted.
    #[inline(always)]
    pub fn position(&self, object: Key) -> Option<u32> {
        let (word, bit) = place(object);
        if self.filter[word] & bit == 0 { None } else { self.look_up(object) }
    }

    #[cold]
    #[inline(never)]
    fn look_up(&self, object: Key) -> Option<u32> {
        self.positions.get(&object).copied()
    }
}
