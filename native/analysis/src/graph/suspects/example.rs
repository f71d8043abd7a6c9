//! Makes the one path that stands for a pile.

use super::entries::{Entries, Example};
use super::{Pile, Survey};
use crate::graph::memory::Result;
use crate::graph::search::{Holder, Tree};
use crate::graph::trace::Tracer;
use crate::graph::{Finding, Link, Node};
use crate::structure::name_of_like_threads;

impl Survey<'_> {
    /// The path through one of `members` to an entry that has that `label`.
    pub(super) fn describe(
        &self,
        tree: &Tree,
        members: &[Node],
        heaviest: Node,
        label: u8,
    ) -> Result<Finding> {
        let graph = self.graph;
        let is_its = |node: Node| self.labels[node as usize] == label;
        // The heaviest goes first, so that a key on the path is that of the largest collection.
        let those = |first| members.iter().copied().filter(move |&it| (it == heaviest) == first);
        let ordered = those(true).chain(those(false));
        let Entries { count, example } = Entries::of(graph, tree, &self.parts, ordered, is_its)?;
        let (member, entry) = example.map_or((heaviest, heaviest), |it| (it.collection, it.entry));
        // Where each entry has a loader of its own, the loaders are what piles up.
        let class = if graph.mirrors.contains_key(&entry) { entry } else { graph.kind(entry).held };
        let loader = graph.mirrored(class).and_then(|class| graph.loader(class.loader.id));
        let loaders = graph.loaders.keys().filter(|&&it| is_its(it)).count() as u64;
        let has_many = loaders > 1 && 2 * loaders >= count.max(members.len() as u64);
        let loader = loader
            .filter(|&it| has_many && is_its(it) && is_its(class) && !is_on_path(tree, it, member));
        let holder = |node| match example {
            _ if Some(node) == loader => Some(Holder::Object(class, Link::JVM)),
            _ if loader.is_some() && node == class && class != entry => {
                Some(Holder::Object(entry, Link::CLASS))
            }
            Some(Example { holder, link, .. }) if node == entry => {
                Some(Holder::Object(holder, link))
            }
            _ => tree.holder(node),
        };
        // An entry that leads to its own collection would make the path a circle.
        let is_circle = example.is_some_and(|it| {
            is_on_path(tree, entry, it.holder)
                || is_on_path(tree, class, it.holder) && loader.is_some()
        });
        let (tracer, tally) = (Tracer { graph, tree }, graph.tally(members.iter().copied()));
        let mut trace = match is_circle {
            true => tracer.to(member, tally, 0),
            false => tracer.along(loader.unwrap_or(entry), holder, tally, 0),
        };
        for hop in &mut trace.hops {
            // A weak key that is a part of the pile is alive through the pile's own values.
            let is_inside = graph.referent(hop.edge.to).is_some_and(is_its);
            hop.key.iter_mut().for_each(|key| key.is_inside = is_inside);
        }
        let hop = trace.hops.iter().position(|hop| hop.edge.to == member);
        let like =
            trace.origin.thread.as_deref().filter(|_| hop == Some(0)).map(name_of_like_threads);
        let threads = like.map_or(0, |like| {
            graph.threads().filter(|it| name_of_like_threads(it) == like).count()
        });
        let hop = hop.unwrap_or(trace.hops.len() - 1);
        let pile = Pile { hop, entries: count, threads: threads as u64, ..Pile::default() };
        Ok(Finding { pile: Some(pile), ..trace.into() })
    }
}

fn is_on_path(tree: &Tree, node: Node, end: Node) -> bool {
    let path = std::iter::successors(Some(end), |&at| Some(tree.parent(at)));
    path.take_while(|&at| at != 0).any(|at| at == node)
}
