//! How much of each pile would go with its members.
//!
//! Each object has the label of the nearest member on its best path. It stays without that member if
//! a root or an object of another label holds it, and so does all of its label behind it. Finding
//! those takes one pass over the references in their order, and no second search of the heap.

use super::Survey;
use crate::graph::Node;
use crate::graph::memory::{NodeSet, Result};
use crate::graph::pending::Pending;
use crate::graph::soft::SoftlyHeld;

impl Survey<'_> {
    /// By label, the bytes that stay alive when the members with that label have gone.
    pub(super) fn held_by_others(
        &self,
        members: &[Vec<Node>],
        soft: &SoftlyHeld,
    ) -> Result<Vec<u64>> {
        let (graph, labels, count) = (self.graph, &*self.labels, self.graph.objects.len());
        let (mut known, pending) = (NodeSet::new(count)?, &mut Pending::new(count)?);
        members.iter().flatten().for_each(|&member| _ = known.insert(member));
        let mut stays = |pending: &mut Pending, node: Node| {
            if labels[node as usize] != 0 && known.insert(node) {
                pending.add(node);
            }
        };
        graph.roots.iter().for_each(|&(root, _)| stays(pending, root));
        for node in graph.nodes() {
            let label = labels[node as usize];
            graph.held(node).for_each(|(held, link)| {
                if labels[held as usize] != label && soft.counts(node, link, held) {
                    stays(pending, held);
                }
            });
        }
        let mut bytes = vec![0; members.len() + 1];
        pending.drain(|pending, node| {
            bytes[usize::from(labels[node as usize])] += graph.bytes(node);
            let held = graph.held(node).filter(|&(held, link)| soft.counts(node, link, held));
            held.for_each(|(held, _)| stays(pending, held));
        });
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Ignored;
    use crate::graph::fixture::{any_heap, seeded};
    use crate::graph::memory::Array;
    use crate::graph::parts::Parts;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_agrees_with_a_search_from_the_members(heap in any_heap(), step in 2..7usize) {
            let graph = &heap.graph();
            let all = Vec::from_iter(graph.nodes().step_by(step));
            let members = Vec::from_iter(all.chunks(2).map(<[Node]>::to_vec));
            let mut tree = graph.search([], &Ignored::default()).unwrap();
            tree.sort_reached().unwrap();
            let labels = Array::touched(graph.objects.len()).unwrap();
            let mut survey = Survey { graph, parts: Parts::new(graph), labels };

            let reached = survey.label(&tree, &members);
            let held = survey.held_by_others(&members, &SoftlyHeld::new(graph, &tree).unwrap()).unwrap();

            let searched = graph.retained_by_groups(all.iter().zip(0..).map(|(&it, at)| (it, at / 2))).unwrap();
            for group in 0..members.len() {
                prop_assert_eq!(reached[group + 1] - held[group + 1], searched[group]);
            }
        }
    }
}
