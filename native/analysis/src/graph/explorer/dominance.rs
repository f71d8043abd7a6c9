//! The dominator tree, by node and from the top down.

use super::lists::Lists;
use crate::Tally;
use crate::graph::dominators::Dominators;
use crate::graph::memory::{Result, TryPush};
use crate::graph::weights::Weights;
use crate::graph::{Graph, Node};

pub(super) struct Dominance {
    /// By node, the objects that it dominates directly.
    pub(super) children: Lists,
    retained: Weights,
}

/// The objects of one group.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub(super) own: Tally,
    /// Their bytes, and those of all that any one of them dominates.
    pub(super) retained: u64,
}

impl Dominance {
    pub(super) fn of(graph: &Graph) -> Result<Dominance> {
        let (tree, count) = (Dominators::of(graph)?, graph.objects.len());
        let (nodes, dominator) = (&*tree.nodes, &*tree.dominator);
        let pairs = || (1..count).map(|at| (nodes[dominator[at] as usize], nodes[at]));
        let mut retained = Weights::new(count)?;
        for (above, node) in pairs().rev() {
            let bytes = retained.add(node as usize, graph.bytes(node));
            retained.add(above as usize, bytes);
        }
        Ok(Dominance { children: Lists::of(count, pairs)?, retained })
    }

    #[inline(always)]
    pub(super) fn retained(&self, node: Node) -> u64 {
        self.retained.bytes(node as usize)
    }

    /// The sums of that many `groups`. What a member dominates counts once, even if a member that
    /// lies between them dominates it too.
    pub(super) fn sums(
        &self,
        graph: &Graph,
        groups: usize,
        group_of: impl Fn(Node) -> u32,
    ) -> Result<Vec<Sum>> {
        const NONE: usize = usize::MAX;
        let (mut sums, mut is_above) = (vec![Sum::default(); groups], vec![false; groups]);
        // The children that are still to come, and the group of which their parent is the topmost.
        let mut path = vec![(self.children.at(0), NONE)];
        while let Some((children, topmost)) = path.last_mut() {
            let Some((&node, rest)) = children.split_first() else {
                is_above.get_mut(*topmost).into_iter().for_each(|it| *it = false);
                path.pop();
                continue;
            };
            *children = rest;
            let (group, below) = (group_of(node) as usize, self.children.at(node));
            sums[group].own += Tally { count: 1, bytes: graph.bytes(node) };
            let is_topmost = !is_above[group];
            sums[group].retained += if is_topmost { self.retained(node) } else { 0 };
            if !is_topmost && rest.is_empty() {
                // So a long list makes no long path.
                *children = below;
            } else if !below.is_empty() {
                is_above[group] = true;
                path.try_push((below, if is_topmost { group } else { NONE }))?;
            }
        }
        Ok(sums)
    }
}
