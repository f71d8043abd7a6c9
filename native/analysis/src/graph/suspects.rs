//! Where memory piles up.
//!
//! An object is large if it retains a fiftieth of the heap. It is a pile if it still does without
//! the large objects below it: the memory is spread over many small ones there. So the objects that
//! merely lead to a pile are none.

use super::dominators::{Dominators, Retained};
use super::memory::{Array, Result, TryPush};
use super::shapes::{Shape, Shapes};
use super::trace::Tracer;
use super::{Finding, Graph, Ignored, Node, has_prefix};
use crate::{Class, Tally, jdk};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::sync::Arc;

const SHARE: u64 = 50;
const MAX_CONTENTS: usize = 5;

/// The search for piles. It knows each object by its position in `tree`.
struct Piles<'g> {
    graph: &'g Graph,
    tree: &'g Dominators,
    retained: Retained,
    large: u64,
}

/// An object that may be a member of a group.
struct Pile {
    position: u32,
    shape: Shape,
    retained: u64,
}

/// The piles at the ends of like paths.
struct Group<'p> {
    members: &'p [Pile],
    /// The bytes that made them piles.
    piled: u64,
}

impl Graph {
    /// The piles, largest first. Those at the ends of like paths are one finding, whose trace leads
    /// to the largest of them, and has their count and what they retain.
    pub fn suspects(&self) -> Result<Vec<Finding>> {
        let tree = Dominators::of(self)?;
        let retained = tree.retained(self)?;
        let large = (retained.bytes(0) / SHARE).max(1);
        // This frees the retained sizes, so that the search fits into the memory that they had.
        let (mut piles, owned) = Piles { graph: self, large, tree: &tree, retained }.find()?;
        let paths = self.search([], &Ignored::default())?;

        let mut shapes = Shapes::new(self, &paths)?;
        for pile in &mut piles {
            pile.shape = shapes.of(tree.nodes[pile.position as usize])?;
        }
        drop(shapes);
        piles.sort_unstable_by_key(|pile| (pile.shape, pile.position));

        let piled = |pile: &Pile| owned.get(&pile.position).copied().unwrap_or(pile.retained);
        let alike = piles.chunk_by(|one, other| one.shape == other.shape);
        let groups = alike.map(|members| Group { members, piled: members.iter().map(piled).sum() });
        let mut groups: Vec<_> = groups.filter(|group| group.piled >= large).collect();
        groups.sort_unstable_by_key(|group| (Reverse(group.piled), group.members[0].position));
        let tracer = Tracer { graph: self, tree: &paths };
        let mut suspects = self.describe(&tree, &groups, &tracer)?;
        suspects.sort_by_key(|suspect| Reverse(suspect.trace.retained));
        Ok(suspects)
    }

    /// A group inside a larger pile is only its contents. `groups` come largest first.
    fn describe(
        &self,
        tree: &Dominators,
        groups: &[Group],
        tracer: &Tracer,
    ) -> Result<Vec<Finding>> {
        // Each group has a fiftieth of the heap for its own, so there are at most fifty, and a
        // label fits into a byte.
        let mut labels = Array::<u8>::touched(tree.nodes.len())?;
        for (group, label) in groups.iter().zip(1..) {
            group.members.iter().for_each(|pile| labels[pile.position as usize] = label);
        }
        // For each label and each type, the count of the objects and their bytes.
        let kinds = self.types.len();
        let mut contents = Array::<[u64; 2]>::sparse((groups.len() + 1) * kinds)?;
        let label_above = |labels: &[u8], at: usize| labels[tree.dominator[at] as usize];
        for (position, &node) in tree.nodes.iter().enumerate().skip(1) {
            let (own, above) = (labels[position], label_above(&labels, position));
            let label = if own == 0 || (1..=own).contains(&above) { above } else { own };
            labels[position] = label;
            if label != 0 {
                let kind = self.objects.kind(node) as usize;
                let [count, bytes] = &mut contents[usize::from(label) * kinds + kind];
                (*count, *bytes) = (*count + 1, *bytes + self.bytes(node));
            }
        }
        let node = |pile: &Pile| tree.nodes[pile.position as usize];
        let suspect = |(group, label): (&Group, u8)| {
            let members = group.members.iter().filter(|it| labels[it.position as usize] == label);
            let largest = members.clone().max_by_key(|pile| pile.retained)?;
            let outermost =
                members.clone().filter(|it| label_above(&labels, it.position as usize) != label);
            let bytes = members.clone().map(|pile| self.bytes(node(pile))).sum();
            let tally = Tally { count: members.count() as u64, bytes };
            let trace = tracer.to(node(largest), tally, outermost.map(|it| it.retained).sum());
            let contents = self.top(&contents[usize::from(label) * kinds..]);
            Some(Finding { contents, ..trace.into() })
        };
        Ok(groups.iter().zip(1..).filter_map(suspect).collect())
    }

    fn top(&self, tallies: &[[u64; 2]]) -> Vec<(Arc<Class>, Tally)> {
        let rows = self.types.iter().zip(tallies).filter(|(_, [count, _])| *count > 0);
        let mut rows: Vec<_> = rows
            .filter_map(|(kind, &[count, bytes])| {
                Some((kind.class.clone()?, Tally { count, bytes }))
            })
            .collect();
        rows.sort_unstable_by_key(|(class, tally)| (Reverse(tally.bytes), class.id));
        rows.truncate(MAX_CONTENTS);
        rows
    }
}

impl Piles<'_> {
    /// All piles, which have no shape yet, and the bytes that each owner among them has piled up.
    fn find(self) -> Result<(Vec<Pile>, FxHashMap<u32, u64>)> {
        let (owned, mut piles) = (self.owned()?, Vec::new());
        let mut owners = Vec::from_iter(owned.keys().copied());
        owners.sort_unstable();
        for position in owners.into_iter().chain(self.unowned()) {
            let retained = self.retained.bytes(position as usize);
            piles.try_push(Pile { position, shape: 0, retained })?;
        }
        Ok((piles, owned))
    }

    #[inline(always)]
    fn node(&self, position: u32) -> Node {
        self.tree.nodes[position as usize]
    }

    #[inline(always)]
    fn above(&self, position: u32) -> u32 {
        self.tree.dominator[position as usize]
    }

    fn positions(&self) -> std::ops::Range<u32> {
        1..self.tree.nodes.len() as u32
    }

    #[inline(always)]
    fn is_large(&self, position: u32) -> bool {
        self.retained.bytes(position as usize) >= self.large
    }

    /// Each pile's owner, with the bytes that it has piled up.
    fn owned(&self) -> Result<FxHashMap<u32, u64>> {
        // For a large object, the first of the linked structure that it is in.
        let mut heads = Array::<u32>::sparse(self.tree.nodes.len())?;
        let mut piled = FxHashMap::<u32, u64>::default();
        for position in self.positions().filter(|&position| self.is_large(position)) {
            let (above, bytes) = (self.above(position), self.retained.bytes(position as usize));
            heads[position as usize] = heads[above as usize];
            if !self.continues(position) {
                piled.entry(heads[above as usize]).and_modify(|piled| *piled -= bytes);
                piled.try_reserve(1).map_err(|_| super::NoMemory)?;
                piled.insert(position, bytes);
                heads[position as usize] = position;
            }
        }
        let mut owners = FxHashMap::<u32, u64>::default();
        for (position, bytes) in piled.into_iter().filter(|&(_, bytes)| bytes >= self.large) {
            *owners.entry(self.owner(position)).or_default() += bytes;
        }
        Ok(owners)
    }

    /// Whether it is a further link of a list or tree, whose classes repeat.
    fn continues(&self, position: u32) -> bool {
        let mut kinds = [None; 8];
        let lineage = std::iter::successors(Some(position), |&at| Some(self.above(at)));
        for (kind, at) in kinds.iter_mut().zip(lineage.take_while(|&at| at != 0)) {
            *kind = Some(self.graph.objects.kind(self.node(at)));
        }
        (1..=4).any(|period| kinds[..period] == kinds[period..2 * period])
            && !self.graph.mirrors.contains_key(&self.node(position))
    }

    /// The JDK's collection or buffer that the object is an array or an inner part of; else itself.
    fn owner(&self, mut position: u32) -> u32 {
        let name = |position| self.graph.class_name(self.node(position));
        let is_container = |name: &str| has_prefix(name, jdk::CONTAINER_PREFIXES);
        let is_part =
            |name: &str| name.starts_with('[') || (is_container(name) && name.contains('$'));
        while is_part(name(position))
            && self.above(position) != 0
            && is_container(name(self.above(position)))
        {
            position = self.above(position);
        }
        position
    }

    /// The small objects that several roots share, of the classes in which they add up.
    fn unowned(&self) -> impl Iterator<Item = u32> {
        let kind = |position| self.graph.objects.kind(self.node(position)) as usize;
        let small = self.positions().filter(|&position| {
            self.above(position) == 0
                && !self.is_large(position)
                && !self.graph.mirrors.contains_key(&self.node(position))
        });
        let mut sums = vec![0; self.graph.types.len()];
        small.clone().for_each(|at| sums[kind(at)] += self.retained.bytes(at as usize));
        small.filter(move |&position| sums[kind(position)] >= self.large)
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::fixture::Heap;
    use crate::graph::{Link, Node};

    fn suspects(heap: &Heap) -> Vec<(String, u64)> {
        let suspects = heap.graph().suspects().unwrap();
        suspects.iter().map(|it| (Heap::words(&it.trace), it.trace.retained)).collect()
    }

    fn list(heap: &mut Heap, holder: Node, field: &'static str, items: &[Node]) {
        let (list, array) =
            (heap.object("java.util.ArrayList", 8), heap.object("[Ljava.lang.Object;", 8));
        heap.set(holder, field, list).set(list, "elementData", array);
        items.iter().for_each(|&item| _ = heap.link(array, Link::ELEMENT, item));
    }

    fn objects(heap: &mut Heap, class: &'static str, count: usize, bytes: u64) -> Vec<Node> {
        (0..count).map(|_| heap.object(class, bytes)).collect()
    }

    #[test]
    fn the_collections_are_suspects_and_not_the_root_above_them() {
        let mut heap = Heap::default();
        let (context, shop) = (heap.rooted("Context", 16), heap.object("Shop", 16));
        heap.set(context, "shop", shop);
        let (orders, buffers) =
            (objects(&mut heap, "Order", 500, 16), objects(&mut heap, "[B", 4, 4000));
        list(&mut heap, shop, "orders", &orders);
        list(&mut heap, shop, "buffers", &buffers);

        let expected =
            [("Jvm: Context shop buffers x1", 16_016), ("Jvm: Context shop orders x1", 8016)];
        assert_eq!(suspects(&heap), expected.map(|(words, bytes)| (words.to_string(), bytes)));
    }

    #[test]
    fn a_linked_list_is_one_suspect_at_its_head() {
        let mut heap = Heap::default();
        let (shop, links) = (heap.rooted("Shop", 16), objects(&mut heap, "Link", 1000, 24));
        heap.set(shop, "first", links[0]);
        links.windows(2).for_each(|pair| _ = heap.set(pair[0], "next", pair[1]));

        assert_eq!(suspects(&heap), [("Jvm: Shop first x1".into(), 24_000)]);
    }

    #[test]
    fn objects_that_two_roots_share_are_found_by_their_class() {
        let mut heap = Heap::default();
        let (one, other) = (heap.rooted("A", 16), heap.rooted("B", 16));
        let orders = objects(&mut heap, "Order", 500, 16);
        list(&mut heap, one, "open", &orders);
        list(&mut heap, other, "all", &orders);

        assert_eq!(suspects(&heap), [("Jvm: A open elementData [] x500".into(), 8000)]);
    }
}
