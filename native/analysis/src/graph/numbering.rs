//! From an engine's keys, which have gaps, to nodes.

use super::memory::{Array, Result};
use super::{Key, Node};

const KEYS_PER_CELL: usize = 32;
const CELLS_PER_PAGE: usize = 512;

/// The keys that have an object.
pub(super) struct Keys {
    /// A bit for each key, and how many keys come before the first.
    cells: Array<[u32; 2]>,
    /// The other pages of `cells` are never touched, as a heap may have terabytes of gaps.
    used_pages: Vec<bool>,
}

#[inline(always)]
fn place(key: Key) -> (usize, u32) {
    (key as usize / KEYS_PER_CELL, 1 << (key as usize % KEYS_PER_CELL))
}

impl Keys {
    pub(super) fn below(limit: Key) -> Result<Keys> {
        let pages = place(limit).0 / CELLS_PER_PAGE + 1;
        Ok(Keys { cells: Array::vast(pages * CELLS_PER_PAGE)?, used_pages: vec![false; pages] })
    }

    #[inline(always)]
    pub(super) fn add(&mut self, key: Key) {
        let (cell, bit) = place(key);
        self.cells[cell][0] |= bit;
        self.used_pages[cell / CELLS_PER_PAGE] = true;
    }

    /// How many come before `key`, if it has an object.
    #[inline(always)]
    fn rank(&self, key: Key) -> Option<usize> {
        let (cell, bit) = place(key);
        let [bits, before] = *self.cells.get(cell)?;
        (bits & bit != 0).then(|| (before + (bits & (bit - 1)).count_ones()) as usize)
    }
}

pub(super) struct Numbering {
    keys: Keys,
    /// By the key's rank.
    nodes: Array<Node>,
}

impl Numbering {
    /// Each key's node is 0 until it is `set`.
    pub(super) fn new(mut keys: Keys) -> Result<Numbering> {
        let pages = keys.cells.chunks_mut(CELLS_PER_PAGE).zip(&keys.used_pages);
        let mut count = 0;
        for [bits, before] in pages.filter(|(_, is_used)| **is_used).flat_map(|(page, _)| page) {
            *before = count;
            count += bits.count_ones();
        }
        Ok(Numbering { keys, nodes: Array::dense(count as usize)? })
    }

    #[inline(always)]
    pub(super) fn set(&mut self, key: Key, node: Node) {
        self.keys.rank(key).inspect(|&rank| self.nodes[rank] = node);
    }

    #[inline(always)]
    pub(super) fn node(&self, key: Key) -> Option<Node> {
        self.keys.rank(key).map(|rank| self.nodes[rank])
    }
}
