//! What a set of objects keeps alive together. That can be more than each member dominates.

use super::memory::{Array, Result};
use super::pending::Pending;
use super::soft::SoftlyHeld;
use super::{Graph, Link, Node};

/// A label is 0, a group's number from 1, or this.
const SHARED: u8 = 0x7f;
/// In the label of a member, which no other group can claim.
const MEMBER: u8 = 0x80;
pub(super) const MAX_GROUPS: usize = SHARED as usize - 1;

/// A label changes at most twice.
#[inline(always)]
fn offer(labels: &mut [u8], pending: &mut Pending, node: Node, offered: u8) {
    labels[node as usize] = match labels[node as usize] {
        0 => offered,
        label if label >= SHARED || label == offered => return,
        _ => SHARED,
    };
    pending.add(node);
}

impl Graph {
    /// The bytes of `members`, and of all that is reached only through them.
    pub fn retained_bytes(&self, members: impl IntoIterator<Item = Node>) -> Result<u64> {
        Ok(self.retained_by_groups(members.into_iter().map(|node| (node, 0)))?[0])
    }

    /// The same for several groups, in one pass. What two of them share counts for neither.
    pub(super) fn retained_by_groups(
        &self,
        members: impl Iterator<Item = (Node, usize)>,
    ) -> Result<[u64; MAX_GROUPS]> {
        self.retained_through(members, |_, _, _| true)
    }

    /// As `retained_by_groups`, with only the references that [`SoftlyHeld::counts`].
    pub(super) fn retained_despite_soft(
        &self,
        members: impl Iterator<Item = (Node, usize)>,
        soft: &SoftlyHeld,
    ) -> Result<[u64; MAX_GROUPS]> {
        self.retained_through(members, |holder, link, held| soft.counts(holder, link, held))
    }

    fn retained_through(
        &self,
        members: impl Iterator<Item = (Node, usize)>,
        holds: impl Fn(Node, Link, Node) -> bool,
    ) -> Result<[u64; MAX_GROUPS]> {
        let mut labels = Array::<u8>::touched(self.objects.len())?;
        let labels = &mut *labels;
        let pending = &mut Pending::new(self.objects.len())?;
        for (node, group) in members {
            labels[node as usize] = MEMBER | (group as u8 + 1);
            pending.add(node);
        }
        self.roots.iter().for_each(|&(root, _)| offer(labels, pending, root, SHARED));
        pending.drain(|pending, node| {
            let label = labels[node as usize] & !MEMBER;
            for (held, _) in self.held(node).filter(|&(held, link)| holds(node, link, held)) {
                offer(labels, pending, held, label);
            }
        });

        let mut bytes = [0; SHARED as usize + 1];
        for node in self.nodes() {
            bytes[usize::from(labels[node as usize] & !MEMBER)] += self.bytes(node);
        }
        Ok(std::array::from_fn(|group| bytes[group + 1]))
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::fixture::{Heap, any_heap, reached_without, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_set_retains_what_is_lost_without_it(heap in any_heap(), step in 2..7usize) {
            let graph = heap.graph();
            let members: Vec<_> = graph.nodes().step_by(step).collect();

            let left: u64 = reached_without(&graph, &members).iter().map(|&n| graph.bytes(n)).sum();
            prop_assert_eq!(graph.retained_bytes(members).unwrap(), graph.total().bytes - left);
        }
    }

    #[test]
    fn what_two_groups_share_counts_for_neither() {
        let mut heap = Heap::default();
        let (left, right) = (heap.rooted("Left", 16), heap.rooted("Right", 24));
        let (own, shared, below) =
            (heap.object("A", 800), heap.object("B", 8), heap.object("C", 8));
        heap.set(left, "own", own).set(left, "shared", shared).set(right, "shared", shared);
        heap.set(shared, "below", below);

        let groups = heap.graph().retained_by_groups([(left, 0), (right, 1)].into_iter()).unwrap();
        assert_eq!(groups[..2], [816, 24]);
    }
}
