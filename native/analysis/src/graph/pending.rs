//! The objects that a search has yet to look at, where their order is free.

use super::Node;
use super::memory::{Array, NoMemory, Result};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::convert::Infallible;

const PER_WORD: Node = u64::BITS;

/// It gives the lowest first, which makes a search one sweep through memory, or a few.
pub(super) struct Pending {
    /// A bit for each node.
    words: Array<u64>,
    /// The places of the words that are not zero.
    places: BinaryHeap<Reverse<u32>>,
}

impl Pending {
    pub(super) fn new(nodes: usize) -> Result<Pending> {
        let (words, mut places) = (nodes.div_ceil(PER_WORD as usize), BinaryHeap::new());
        places.try_reserve_exact(words).map_err(|_| NoMemory)?;
        Ok(Pending { words: Array::touched(words)?, places })
    }

    #[inline(always)]
    pub(super) fn add(&mut self, node: Node) {
        let word = &mut self.words[(node / PER_WORD) as usize];
        if std::mem::replace(word, *word | 1 << (node % PER_WORD)) == 0 {
            self.places.push(Reverse(node / PER_WORD));
        }
    }

    /// Gives `each` every node, and those that it adds, until none is left.
    #[inline(always)]
    pub(super) fn drain(&mut self, mut each: impl FnMut(&mut Pending, Node)) {
        let Ok(()) = self.try_drain(|pending, node| {
            each(pending, node);
            Ok::<(), Infallible>(())
        });
    }

    /// As `drain`, up to the first error.
    #[inline(always)]
    pub(super) fn try_drain<E>(
        &mut self,
        mut each: impl FnMut(&mut Pending, Node) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        while let Some(Reverse(place)) = self.places.pop() {
            let mut bits = std::mem::take(&mut self.words[place as usize]);
            while bits != 0 {
                each(self, place * PER_WORD + bits.trailing_zeros())?;
                bits &= bits - 1;
            }
        }
        Ok(())
    }
}
