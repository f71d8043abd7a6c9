//! What becomes of the objects that no root leads to.

use super::memory::{Array, NodeSet, Result, TryPush};
use super::pending::Pending;
use super::{Graph, Link, Node, RootKind};

/// The objects that have been reached from the roots so far.
pub(super) struct Reach {
    reached: Array<u8>,
    pending: Pending,
}

/// Which of a log's objects a graph has kept. In the log they count from 1, in their order.
pub struct Kept {
    /// A bit for each object, and how many were kept before the first.
    cells: Array<[u32; 2]>,
}

impl Kept {
    fn new(reached: &[u8]) -> Result<Kept> {
        let (mut cells, mut before) = (Array::dense(reached.len().div_ceil(32))?, 0);
        for (cell, marks) in cells.iter_mut().zip(reached.chunks(32)) {
            let bits = marks.iter().rev().fold(0, |bits, &mark| bits << 1 | u32::from(mark));
            *cell = [bits, before];
            before += bits.count_ones();
        }
        Ok(Kept { cells })
    }

    /// The node of the log's object at that position.
    #[inline(always)]
    pub fn node(&self, position: u32) -> Option<Node> {
        let ([bits, before], bit) =
            (*self.cells.get(position as usize / 32)?, 1 << (position % 32));
        (bits & bit != 0 && position != 0).then(|| before + (bits & (bit - 1)).count_ones())
    }

    /// The position in the log of that node.
    pub fn position(&self, node: Node) -> u32 {
        let cell = self.cells.partition_point(|&[_, before]| before <= node) - 1;
        let [bits, before] = self.cells[cell];
        let rest = (before..node).fold(bits, |bits, _| bits & bits.wrapping_sub(1));
        32 * cell as u32 + rest.trailing_zeros()
    }
}

impl Graph {
    pub(super) fn reach_from_roots(&self) -> Result<Reach> {
        let count = self.objects.len();
        let mut reach = Reach { reached: Array::touched(count)?, pending: Pending::new(count)? };
        reach.reached[0] = 1;
        for &(root, _) in &self.roots {
            reach.reached[root as usize] = 1;
            reach.pending.add(root);
        }
        self.go_on(&mut reach);
        Ok(reach)
    }

    /// Makes roots of those `candidates` that neither the roots nor the earlier ones lead to.
    pub(super) fn root_unreached(
        &mut self,
        reach: &mut Reach,
        candidates: impl IntoIterator<Item = Node>,
        kind: RootKind,
    ) -> Result<()> {
        let origin = self.add_origin(kind);
        for root in candidates {
            if std::mem::replace(&mut reach.reached[root as usize], 1) == 0 {
                reach.pending.add(root);
                self.go_on(reach);
                self.roots.try_push((root, origin))?;
            }
        }
        Ok(())
    }

    /// Adds roots until every object is reachable. Those that nothing refers to come first, so that
    /// a structure has one root and not one for each of its parts.
    pub(super) fn root_the_rest(&mut self, reach: &mut Reach) -> Result<()> {
        if !reach.reached.contains(&0) {
            return Ok(());
        }
        let mut is_held = NodeSet::new(self.objects.len())?;
        for node in self.nodes().filter(|&node| reach.reached[node as usize] == 0) {
            let others = self.held(node).filter(|&(held, _)| held != node);
            others.for_each(|(held, _)| _ = is_held.insert(held));
        }
        let tops = self.nodes().filter(|&node| !is_held.contains(node));
        self.root_unreached(reach, tops.chain(self.nodes()), RootKind::Unknown)
    }

    /// Drops the objects that have not been reached and the references that lead nowhere, and
    /// numbers the rest anew in the same order.
    pub(super) fn keep_reached(&mut self, reach: Reach) -> Result<Kept> {
        let kept = Kept::new(&reach.reached)?;
        drop(reach);
        let new = |old: Node| kept.node(old);
        let (first, targets, links) = (&mut *self.first, &mut *self.targets, &mut *self.links);
        let (mut start, mut edges) = (first[1] as usize, 0);
        first[1] = 0;
        for old in 1..self.objects.len() {
            let end = first[old + 1] as usize;
            if let Some(node) = new(old as Node) {
                for edge in start..end {
                    let link = links[edge];
                    (targets[edges], links[edges]) = (new(targets[edge]).unwrap_or(node), link);
                    edges += usize::from(link != Link::LOST);
                }
                first[node as usize + 1] = edges as u32;
            }
            start = end;
        }
        self.objects.renumber(new);
        self.total.take();
        self.referents
            .retain_mut(|pair| new(pair.0).zip(new(pair.1)).map(|it| *pair = it).is_some());
        self.roots.retain_mut(|(root, _)| new(*root).map(|node| *root = node).is_some());
        for kind in &mut self.types {
            [kind.mirror, kind.held] = [kind.mirror, kind.held].map(|it| new(it).unwrap_or(0));
        }
        self.mirrors =
            self.mirrors.drain().filter_map(|(it, kind)| Some((new(it)?, kind))).collect();
        self.loaders = self.loaders.drain().filter_map(|(it, its)| Some((new(it)?, its))).collect();
        Ok(kept)
    }

    #[inline(never)]
    fn go_on(&self, Reach { reached, pending }: &mut Reach) {
        let reached = &mut **reached;
        pending.drain(|pending, node| {
            for (held, _) in self.held(node) {
                if std::mem::replace(&mut reached[held as usize], 1) == 0 {
                    pending.add(held);
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::fixture::{any_heap, reached_without, seeded};
    use crate::graph::{Node, RootKind};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn dropping_garbage_leaves_the_rest_as_it_was(heap in any_heap()) {
            let [mut whole, mut pruned] = [heap.graph(), heap.graph()];
            for graph in [&mut whole, &mut pruned] {
                let origins = graph.origins.clone();
                graph.roots.retain(|root| origins[root.1 as usize].kind != RootKind::Unknown);
            }
            let kept = pruned.keep_reached(pruned.reach_from_roots().unwrap()).unwrap();

            let old = |node: Node| kept.position(node);
            prop_assert!(pruned.nodes().map(old).eq(reached_without(&whole, &[])));
            for node in pruned.nodes() {
                prop_assert_eq!(kept.node(old(node)), Some(node));
                prop_assert_eq!(pruned.bytes(node), whole.bytes(old(node)));
                let held = pruned.held(node).map(|(held, link)| (old(held), link));
                prop_assert!(held.eq(whole.held(old(node))));
            }
        }
    }
}
