//! A list of numbers for each node, all in one array.

use crate::graph::Node;
use crate::graph::memory::{Array, Result};

pub(super) struct Lists {
    /// By node, where its list starts in `items`.
    first: Array<u32>,
    items: Array<u32>,
}

impl Lists {
    /// `pairs` gives each item after its node, and the same ones each time.
    pub(super) fn of<I: Iterator<Item = (Node, u32)>>(
        nodes: usize,
        pairs: impl Fn() -> I,
    ) -> Result<Lists> {
        let mut first = Array::<u32>::touched(nodes + 2)?;
        let (starts, mut sum) = (&mut *first, 0);
        pairs().for_each(|(node, _)| starts[node as usize + 2] += 1);
        for start in starts.iter_mut() {
            sum += *start;
            *start = sum;
        }
        let mut items = Array::dense(sum as usize)?;
        let places = &mut *items;
        // Each list's end moves up to the start of the next, one place before that list's own.
        for (node, item) in pairs() {
            let end = &mut starts[node as usize + 1];
            places[*end as usize] = item;
            *end += 1;
        }
        Ok(Lists { first, items })
    }

    #[inline(always)]
    pub(super) fn at(&self, node: Node) -> &[u32] {
        &self.items[self.first[node as usize] as usize..self.first[node as usize + 1] as usize]
    }
}
