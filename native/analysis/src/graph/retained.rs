//! What a set of objects keeps alive together. That can be more than each member dominates.

use super::memory::{Array, Result};
use super::pending::Pending;
use super::{Graph, Node};

pub(super) const MAX_GROUPS: usize = <u8 as Label>::SHARED as usize - 1;

/// Says which group keeps an object alive. It is 0, a group's number from 1, or `SHARED`.
pub(super) trait Label: bytemuck::Pod + Into<u32> {
    /// In the label of a member, which no other group can claim.
    const MEMBER: u32 = 1 << (8 * size_of::<Self>() - 1);
    const SHARED: u32 = Self::MEMBER - 1;

    fn of(number: u32) -> Self;

    /// `None` unless one group alone keeps the object alive.
    #[inline(always)]
    fn group(self) -> Option<usize> {
        let number = self.into() & !Self::MEMBER;
        (number != 0 && number != Self::SHARED).then(|| number as usize - 1)
    }
}

impl Label for u8 {
    fn of(number: u32) -> u8 {
        number as u8
    }
}

impl Label for u32 {
    fn of(number: u32) -> u32 {
        number
    }
}

/// A label changes at most twice.
#[inline(always)]
fn offer<L: Label>(labels: &mut [L], pending: &mut Pending, node: Node, offered: u32) {
    labels[node as usize] = L::of(match labels[node as usize].into() {
        0 => offered,
        label if label >= L::SHARED || label == offered => return,
        _ => L::SHARED,
    });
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
        let (labels, mut bytes) = (self.labels::<u8>(members, |_| None)?, [0; MAX_GROUPS]);
        for node in self.nodes() {
            labels[node as usize].group().inspect(|&group| bytes[group] += self.bytes(node));
        }
        Ok(bytes)
    }

    /// By node, which group keeps it alive. A group has its `members`, and the roots whose origins
    /// `group_of_origin` gives to it.
    pub(super) fn labels<L: Label>(
        &self,
        members: impl Iterator<Item = (Node, usize)>,
        group_of_origin: impl Fn(u32) -> Option<usize>,
    ) -> Result<Array<L>> {
        let mut all = Array::<L>::touched(self.objects.len())?;
        let (labels, pending) = (&mut *all, &mut Pending::new(self.objects.len())?);
        for (node, group) in members {
            labels[node as usize] = L::of(L::MEMBER | (group as u32 + 1));
            pending.add(node);
        }
        for &(root, origin) in &self.roots {
            offer(
                labels,
                pending,
                root,
                group_of_origin(origin).map_or(L::SHARED, |it| it as u32 + 1),
            );
        }
        pending.drain(|pending, node| {
            let label = labels[node as usize].into() & !L::MEMBER;
            for (held, _) in self.held(node) {
                offer(labels, pending, held, label);
            }
        });
        Ok(all)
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
