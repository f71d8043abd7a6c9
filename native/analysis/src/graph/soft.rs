//! Which objects only soft references keep alive.

use super::memory::{NodeSet, Result};
use super::pending::Pending;
use super::search::Tree;
use super::{Graph, Link, Node};

/// The objects whose best path goes through a soft reference.
pub(super) struct SoftlyHeld(NodeSet);

impl SoftlyHeld {
    pub(super) fn new(graph: &Graph, tree: &Tree) -> Result<SoftlyHeld> {
        let mut is_soft = NodeSet::new(graph.objects.len())?;
        let pending = &mut Pending::new(graph.objects.len())?;
        tree.reached_by(Link::SOFT).for_each(|node| pending.add(node));
        pending.drain(|pending, node| {
            if is_soft.insert(node) {
                let children = graph.held(node).filter(|it| tree.is_child(node, it.1, it.0));
                children.for_each(|(child, _)| pending.add(child));
            }
        });
        Ok(SoftlyHeld(is_soft))
    }

    #[inline(always)]
    pub(super) fn has(&self, node: Node) -> bool {
        self.0.contains(node)
    }

    /// Whether a reference holds as firmly as its target is held now. The collector clears soft
    /// references before memory runs out, so no path through one shares what is held strongly.
    #[inline(always)]
    pub(super) fn counts(&self, holder: Node, link: Link, held: Node) -> bool {
        (link != Link::SOFT && !self.has(holder)) || self.has(held)
    }
}
