//! Each object's class and size, in four bytes.

use super::memory::{Array, NoMemory, Result};
use super::stream::CLASS_BITS;
use super::{Node, WORD};
use heapstats_platform::shared_u32;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const KIND_MASK: u32 = (1 << CLASS_BITS) - 1;
/// In place of a size of 32 KB or more.
const LONG: u32 = u32::MAX >> CLASS_BITS;

pub(super) struct Objects {
    /// By node, its words above its kind.
    packed: Array<u32>,
    long: FxHashMap<Node, u32>,
    count: usize,
}

pub(super) struct Setter<'o> {
    packed: &'o [AtomicU32],
    long: Mutex<&'o mut FxHashMap<Node, u32>>,
}

impl Setter<'_> {
    #[inline(always)]
    pub(super) fn set(&self, node: Node, kind: u32, words: u32) -> Result<()> {
        self.packed[node as usize].store(words.min(LONG) << CLASS_BITS | kind, Relaxed);
        if words >= LONG {
            let mut long = self.long.lock();
            long.try_reserve(1).map_err(|_| NoMemory)?;
            long.insert(node, words);
        }
        Ok(())
    }
}

impl Objects {
    pub(super) fn new(count: usize) -> Result<Objects> {
        Ok(Objects { packed: Array::dense(count)?, long: FxHashMap::default(), count })
    }

    /// Node 0 counts too.
    pub(super) fn len(&self) -> usize {
        self.count
    }

    /// Keeps the objects that have a `new` node, which is never higher than their old one.
    pub(super) fn renumber(&mut self, new: impl Fn(Node) -> Option<Node>) {
        let mut last = 0;
        for old in 1..self.count {
            if let Some(node) = new(old as Node) {
                last = node as usize;
                self.packed[last] = self.packed[old];
            }
        }
        self.count = last + 1;
        self.long =
            self.long.iter().filter_map(|(&old, &words)| Some((new(old)?, words))).collect();
    }

    /// Lets threads set the objects, each its own.
    pub(super) fn setter(&mut self) -> Setter<'_> {
        Setter { packed: shared_u32(&mut self.packed), long: Mutex::new(&mut self.long) }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, node: Node) {
        self.packed.prefetch(node as usize);
    }

    /// A position in the graph's types.
    #[inline(always)]
    pub(super) fn kind(&self, node: Node) -> u32 {
        self.packed[node as usize] & KIND_MASK
    }

    #[inline(always)]
    pub(super) fn bytes(&self, node: Node) -> u64 {
        let words = self.packed[node as usize] >> CLASS_BITS;
        u64::from(if words == LONG { self.long_words(node) } else { words }) * WORD
    }

    #[cold]
    #[inline(never)]
    fn long_words(&self, node: Node) -> u32 {
        self.long[&node]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_size_survives_beside_the_last_kind() {
        for words in [1, LONG - 1, LONG, LONG + 1, u32::MAX] {
            let mut objects = Objects::new(2).unwrap();
            objects.setter().set(1, KIND_MASK, words).unwrap();
            assert_eq!((objects.kind(1), objects.bytes(1)), (KIND_MASK, u64::from(words) * 8));
        }
    }
}
