//! From an engine's keys, which have gaps, to nodes.

use super::memory::{Array, Result};
use super::{Key, Node};
use heapstats_platform::shared_u32;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const KEYS_PER_CELL: usize = 32;
const CELLS_PER_PAGE: usize = 512;

/// The keys that have an object.
pub(super) struct Keys {
    /// A bit for each key, and how many keys come before the first.
    cells: Array<[u32; 2]>,
    /// The other pages of `cells` are never touched, as a heap may have terabytes of gaps.
    used_pages: Vec<AtomicBool>,
}

#[inline(always)]
fn place(key: Key) -> (usize, u32) {
    (key as usize / KEYS_PER_CELL, 1 << (key as usize % KEYS_PER_CELL))
}

impl Keys {
    pub(super) fn below(limit: Key) -> Result<Keys> {
        let pages = place(limit).0 / CELLS_PER_PAGE + 1;
        let used_pages = std::iter::repeat_with(AtomicBool::default).take(pages).collect();
        Ok(Keys { cells: Array::vast(pages * CELLS_PER_PAGE)?, used_pages })
    }

    /// A function that adds a key, and that threads can share.
    pub(super) fn adder(&mut self) -> impl Fn(Key) + Copy + Sync {
        let (cells, used_pages) = (shared_u32(self.cells.as_flattened_mut()), &self.used_pages[..]);
        move |key| {
            let (cell, bit) = place(key);
            cells[2 * cell].fetch_or(bit, Relaxed);
            // A write each time would send the cache line back and forth between the cores.
            let is_used = &used_pages[cell / CELLS_PER_PAGE];
            if !is_used.load(Relaxed) {
                is_used.store(true, Relaxed);
            }
        }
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
    /// Each key's node is 0 until it is set.
    pub(super) fn new(mut keys: Keys) -> Result<Numbering> {
        let pages = keys.cells.chunks_mut(CELLS_PER_PAGE).zip(&keys.used_pages);
        let mut count = 0;
        for [bits, before] in pages.filter(|it| it.1.load(Relaxed)).flat_map(|(page, _)| page) {
            *before = count;
            count += bits.count_ones();
        }
        Ok(Numbering { keys, nodes: Array::dense(count as usize)? })
    }

    /// A function that sets a key's node, and that threads can share.
    pub(super) fn setter(&mut self) -> impl Fn(Key, Node) + Copy + Sync {
        let (keys, nodes) = (&self.keys, shared_u32(&mut self.nodes));
        move |key, node| _ = keys.rank(key).inspect(|&rank| nodes[rank].store(node, Relaxed))
    }

    #[inline(always)]
    pub(super) fn node(&self, key: Key) -> Option<Node> {
        self.keys.rank(key).map(|rank| self.nodes[rank])
    }

    /// Readies the cache for [`Numbering::node`] of a `far` key and a `near` one. That has two steps,
    /// and the second needs what the first has fetched.
    #[inline(always)]
    pub(super) fn prefetch(&self, far: Key, near: Key) {
        self.keys.cells.prefetch(place(far).0);
        if let Some(&[_, before]) = self.keys.cells.get(place(near).0) {
            self.nodes.prefetch(before as usize);
        }
    }
}
