//! The paths to many objects, with like ones merged.

use super::dominators::Dominators;
use super::memory::Result;
use super::retained::MAX_GROUPS;
use super::shapes::{Shape, Shapes};
use super::trace::Tracer;
use super::{Graph, Ignored, Node, Trace};
use crate::Tally;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

const MAX_PATHS: usize = 100;

/// The targets at the ends of the paths of one shape.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub(super) shape: Shape,
    pub(super) example: Node,
    pub(super) tally: Tally,
}

impl Graph {
    /// The 100 kinds of path that lead to the most bytes of `targets`, largest first.
    pub fn paths(
        &self,
        targets: impl Iterator<Item = Node> + Clone,
        ignored: &Ignored,
    ) -> Result<Vec<Trace>> {
        let tree = self.search([], ignored)?;
        let mut shapes = Shapes::new(self, &tree)?;
        let kinds = self.kinds(targets.clone(), &mut shapes)?;
        self.traces(kinds, targets, &shapes, &Tracer { graph: self, tree: &tree })
    }

    /// The best path to each of `targets` that has one, from one search.
    pub fn best_paths(&self, targets: &[Node]) -> Result<Vec<Option<Trace>>> {
        let dominators = Dominators::of(self)?;
        let mut retained: FxHashMap<_, _> = targets.iter().map(|&node| (node, 0)).collect();
        let sizes = dominators.retained(self)?;
        for (position, &node) in dominators.nodes.iter().enumerate() {
            retained.entry(node).and_modify(|retained| *retained = sizes.bytes(position));
        }
        drop((dominators, sizes));
        let tree = self.search([], &Ignored::default())?;
        let tracer = Tracer { graph: self, tree: &tree };
        let trace =
            |node| tracer.to(node, Tally { count: 1, bytes: self.bytes(node) }, retained[&node]);
        Ok(targets.iter().map(|&node| tree.holder(node).map(|_| trace(node))).collect())
    }

    /// Groups `targets` by the shape of their paths, most bytes first.
    pub(super) fn kinds(
        &self,
        targets: impl Iterator<Item = Node>,
        shapes: &mut Shapes,
    ) -> Result<Vec<Kind>> {
        let mut kinds = FxHashMap::default();
        for example in targets {
            let shape = shapes.of(example)?;
            let kind =
                kinds.entry(shape).or_insert(Kind { shape, example, tally: Tally::default() });
            kind.tally += Tally { count: 1, bytes: self.bytes(example) };
        }
        let mut kinds: Vec<_> = kinds.into_values().filter(|kind| kind.shape != 0).collect();
        kinds.sort_unstable_by_key(|kind| (Reverse(kind.tally.bytes), kind.shape));
        Ok(kinds)
    }

    /// The traces of the first 100 of `kinds`, each with what its targets retain.
    pub(super) fn traces(
        &self,
        mut kinds: Vec<Kind>,
        targets: impl Iterator<Item = Node>,
        shapes: &Shapes,
        tracer: &Tracer,
    ) -> Result<Vec<Trace>> {
        const { assert!(MAX_PATHS <= MAX_GROUPS) };
        kinds.truncate(MAX_PATHS);
        let groups: FxHashMap<_, _> = kinds.iter().map(|kind| kind.shape).zip(0..).collect();
        let members = targets.filter_map(|node| Some((node, *groups.get(&shapes.known(node))?)));
        let retained = self.retained_by_groups(members)?;
        let trace = |(kind, retained): (Kind, _)| tracer.to(kind.example, kind.tally, retained);
        Ok(kinds.into_iter().zip(retained).map(trace).collect())
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::Ignored;
    use crate::graph::fixture::Heap;

    #[test]
    fn the_values_of_one_list_are_one_path_and_those_of_another_a_second() {
        let mut heap = Heap::default();
        let shop = heap.rooted("Shop", 16);
        for (field, length) in [("open", 3), ("done", 500)] {
            let mut link = heap.object("Link", 24);
            heap.set(shop, field, link);
            for _ in 0..length {
                let (order, next) = (heap.object("Order", 40), heap.object("Link", 24));
                heap.set(link, "item", order).set(std::mem::replace(&mut link, next), "next", next);
            }
        }

        let graph = heap.graph();
        let orders = graph.instances(|class| &*class.name == "Order");
        let traces = graph.paths(orders, &Ignored::default()).unwrap();
        let found: Vec<_> =
            traces.iter().map(|trace| (Heap::words(trace), trace.retained)).collect();
        assert_eq!(
            found,
            [("Jvm: Shop done item x500".into(), 20_000), ("Jvm: Shop open item x3".into(), 120)]
        );
    }
}
