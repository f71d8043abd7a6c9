//! Lengauer and Tarjan's algorithm, with path compression. Objects go by their position in a
//! depth-first order here, in which 0 is the root above all roots.

use super::memory::{Array, Result, TryPush};
use super::weights::Weights;
use super::{Graph, Node};

/// In place of a position: a root that the search has yet to reach.
const ROOT: u32 = u32::MAX;

/// An object's dominator is the nearest one that lies on every path to it.
pub(super) struct Dominators {
    /// By position, the object. A dominator comes before all that it dominates.
    pub(super) nodes: Array<Node>,
    /// By position, that of the dominator.
    pub(super) dominator: Array<u32>,
}

/// What the depth-first search leaves. Most objects have one holder, and cost no more than this.
struct Search {
    nodes: Array<Node>,
    parents: Array<u32>,
    /// The earliest holder so far; in the end, the semidominator.
    semis: Array<u32>,
    /// For each object, the start of a list in `later` of its holders that come after it.
    heads: Array<u32>,
    /// A holder, and the next in its list. 0 ends a list.
    later: Vec<[u32; 2]>,
}

impl Search {
    fn of(graph: &Graph) -> Result<Search> {
        let count = graph.objects.len();
        let mut search = Search {
            nodes: Array::touched(count)?,
            parents: Array::touched(count)?,
            semis: Array::touched(count)?,
            heads: Array::sparse(count)?,
            later: vec![[0; 2]],
        };
        let mut positions = Array::touched(count)?;
        graph.roots.iter().for_each(|&(root, _)| positions[root as usize] = ROOT);
        search.run(graph, &mut positions).map(|()| search)
    }

    fn run(&mut self, graph: &Graph, positions: &mut [u32]) -> Result<()> {
        let (nodes, parents) = (&mut *self.nodes, &mut *self.parents);
        let (semis, heads) = (&mut *self.semis, &mut *self.heads);
        let (first, targets) = (&*graph.first, &*graph.targets);
        let mut roots = graph.roots.iter().map(|root| root.0);
        // A position, and its next reference. The one past its last is to its class.
        let mut path = Vec::<[u32; 2]>::new();
        let mut last = 0;
        loop {
            let (from, target) = match path.last_mut() {
                Some([from, edge]) if *edge < first[nodes[*from as usize] as usize + 1] => {
                    *edge += 1;
                    (*from, targets[*edge as usize - 1])
                }
                Some(&mut [from, _]) => {
                    path.pop();
                    (from, graph.kind(nodes[from as usize]).held)
                }
                None => match roots.next() {
                    Some(root) => (0, root),
                    None => return Ok(()),
                },
            };
            let to = positions[target as usize] as usize;
            match to as u32 {
                _ if target == 0 => {}
                mark @ (0 | ROOT) => {
                    last += 1;
                    positions[target as usize] = last as u32;
                    (nodes[last], parents[last]) = (target, from);
                    semis[last] = if mark == ROOT { 0 } else { from };
                    path.try_push([last as u32, first[target as usize]])?;
                }
                _ if from as usize <= to => semis[to] = semis[to].min(from),
                _ if semis[to] != 0 => {
                    self.later.try_push([from, heads[to]])?;
                    heads[to] = self.later.len() as u32 - 1;
                }
                _ => {}
            }
        }
    }
}

/// The part of the search's tree that comes after the object at hand.
struct Forest {
    ancestors: Array<u32>,
    /// The object with the earliest semidominator on the way to its ancestor; 0 for itself.
    labels: Array<u32>,
    path: Vec<u32>,
}

impl Forest {
    fn label(&self, position: usize) -> usize {
        if self.labels[position] == 0 { position } else { self.labels[position] as usize }
    }

    /// The object with the earliest semidominator from `start` up to the one just after `limit`.
    #[inline(always)]
    fn least(&mut self, start: usize, limit: usize, semis: &[u32]) -> Result<usize> {
        let mut above = start;
        while self.ancestors[above] as usize > limit {
            self.path.try_push(above as u32)?;
            above = self.ancestors[above] as usize;
        }
        while let Some(below) = self.path.pop().map(|position| position as usize) {
            if semis[self.label(above)] < semis[self.label(below)] {
                self.labels[below] = self.label(above) as u32;
            }
            self.ancestors[below] = self.ancestors[above];
            above = below;
        }
        Ok(self.label(start))
    }
}

impl Dominators {
    pub(super) fn of(graph: &Graph) -> Result<Dominators> {
        let Search { nodes, parents, mut semis, heads, later } = Search::of(graph)?;
        let count = nodes.len();
        let (labels, path) = (Array::sparse(count)?, Vec::new());
        let mut forest = Forest { ancestors: parents, labels, path };
        // For each object, a list of those whose semidominator it is, linked through `dominator`.
        let mut waiting = Array::<u32>::sparse(count)?;
        let mut dominator = Array::<u32>::touched(count)?;

        for position in (0..count).rev() {
            let mut next = waiting[position] as usize;
            while next != 0 {
                let least = forest.least(next, position, &semis)?;
                let found = if semis[least] < semis[next] { least } else { position };
                next = std::mem::replace(&mut dominator[next], found as u32) as usize;
            }
            let mut next = heads[position];
            while next != 0 {
                let [holder, rest] = later[next as usize];
                let least = forest.least(holder as usize, position, &semis)?;
                (semis[position], next) = (semis[position].min(semis[least]), rest);
            }
            let semi = semis[position];
            dominator[position] = match semi == forest.ancestors[position] {
                true => semi,
                false => std::mem::replace(&mut waiting[semi as usize], position as u32),
            };
        }
        for position in 1..count {
            if dominator[position] != semis[position] {
                dominator[position] = dominator[dominator[position] as usize];
            }
        }
        Ok(Dominators { nodes, dominator })
    }

    /// By position, the size of the object and all that it dominates.
    pub(super) fn retained(&self, graph: &Graph) -> Result<Weights> {
        let count = self.nodes.len();
        let mut retained = Weights::new(count)?;
        for position in (1..count).rev() {
            let bytes = retained.add(position, graph.bytes(self.nodes[position]));
            retained.add(self.dominator[position] as usize, bytes);
        }
        Ok(retained)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::fixture::{Heap, any_heap, reached_without, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn an_object_dominates_just_what_is_lost_without_it(heap in any_heap()) {
            let graph = heap.graph();
            let tree = Dominators::of(&graph).unwrap();
            let retained = tree.retained(&graph).unwrap();

            prop_assert_eq!(tree.nodes.len(), graph.objects.len());
            for (position, &node) in tree.nodes.iter().enumerate().skip(1) {
                let reached = reached_without(&graph, &[node]);
                for (other, held) in tree.nodes.iter().enumerate().skip(1) {
                    let up = |&at: &usize| (at != 0).then(|| tree.dominator[at] as usize);
                    let dominates = std::iter::successors(Some(other), up).any(|at| at == position);
                    prop_assert_eq!(dominates, !reached.contains(held));
                }
                prop_assert_eq!(retained.bytes(position), graph.retained_bytes([node]).unwrap());
            }
        }
    }

    #[test]
    fn a_terabyte_is_counted_to_the_byte() {
        let mut heap = Heap::default();
        let owner = heap.rooted("Owner", 16);
        for _ in 0..64 {
            let array = heap.object("[J", 16 << 30);
            heap.set(owner, "array", array);
        }

        let graph = heap.graph();
        let retained = Dominators::of(&graph).unwrap().retained(&graph).unwrap();
        assert_eq!((retained.bytes(1), retained.bytes(2)), ((1 << 40) + 16, 16 << 30));
    }

    #[test]
    fn a_long_list_linked_both_ways_needs_no_stack() {
        let mut heap = Heap::default();
        let list = heap.rooted("List", 16);
        let links: Vec<_> = (0..200_000).map(|_| heap.object("Link", 24)).collect();
        for pair in links.windows(2) {
            heap.set(pair[0], "next", pair[1]).set(pair[1], "previous", pair[0]);
        }
        heap.set(list, "first", links[0]).set(list, "last", links[links.len() - 1]);

        let tree = Dominators::of(&heap.graph()).unwrap();
        assert!(tree.dominator[2..].iter().all(|&position| tree.nodes[position as usize] == list));
    }
}
