//! Finds the further holders of a pile that its own holder does not keep alive alone.

use super::makeup::Makeup;
use super::places::Places;
use super::routes::Routes;
use super::{Survey, Suspect};
use crate::graph::memory::Result;
use crate::graph::parts::Part;
use crate::graph::soft::SoftlyHeld;
use crate::graph::{Finding, Ignored, Node, RootKind};
use std::sync::Arc;

/// Each round is a search of the whole heap. So many are for one suspect, and so many for all.
const ROUNDS: usize = 5;
const ROUNDS_IN_ALL: usize = 10;
/// Only a suspect with one part in so many of the heap is worth them.
const LARGE_PART: u64 = 10;
/// Others are worth a search if they keep one part in so many of a pile alive, and one of them is
/// worth its name if it has one part in so many of that.
const TELLING_PART: u64 = 4;

impl Survey<'_> {
    /// `suspects` come with the most bytes first. One that turns out to hold the objects of an
    /// earlier one becomes a part of that.
    pub(super) fn find_sharers(
        &mut self,
        suspects: &mut Vec<Suspect>,
        soft: SoftlyHeld,
        makeup: &mut Makeup,
    ) -> Result<()> {
        let (large, mut gone) = (self.graph.total().bytes / LARGE_PART, Ignored::default());
        gone.cut.soft = Some(Arc::new(soft));
        let (mut rounds, mut position) = (ROUNDS_IN_ALL, 0);
        while position < suspects.len() {
            let mut later = suspects.split_off(position + 1);
            let suspect = &mut suspects[position];
            if suspect.is_shared() && suspect.reached >= large && !suspect.is_the_jvms() {
                rounds -=
                    self.follow(suspect, (&mut later, makeup), gone.clone(), rounds.min(ROUNDS))?;
            }
            suspects.append(&mut later);
            position += 1;
        }
        Ok(())
    }

    /// Takes one holder after the other as gone, until little of the pile is left. It returns how
    /// many of the `rounds` it has used.
    fn follow(
        &mut self,
        suspect: &mut Suspect,
        (later, makeup): (&mut Vec<Suspect>, &mut Makeup),
        mut gone: Ignored,
        rounds: usize,
    ) -> Result<usize> {
        let graph = self.graph;
        self.take_as_gone(&suspect.members, &mut gone);
        for round in 1..=rounds {
            let mut tree = graph.search([], &gone)?;
            tree.sort_reached()?;
            let (labels, label) = (&self.labels, suspect.label);
            let own =
                |node: Node| if labels[node as usize] == label { graph.bytes(node) } else { 0 };
            let left: u64 = tree.reached().iter().map(|&node| own(node)).sum();
            suspect.freed = suspect.reached - left;
            if !suspect.is_shared() || round == rounds {
                return Ok(round);
            }
            let least = left / TELLING_PART;
            let routes = Routes::new(graph, &tree, &self.parts, own, least / TELLING_PART + 1)?;
            let piled = Places::new(&routes).piled().into_iter().map(|(id, bytes)| (bytes, id));
            let Some((_, place)) = piled.filter(|it| it.0 >= least).max() else { return Ok(round) };
            let members = routes.members(&tree, &[place])?.remove(0);
            let heaviest = routes.all[place as usize].heaviest.1;
            drop(routes);
            self.take_as_gone(&members, &mut gone);
            let theirs = self.labels[heaviest as usize];
            // Whoever has a part of the collection itself, as one of its methods does, is no other holder.
            if theirs != label || !matches!(self.parts.of(heaviest), Part::Piece | Part::Array) {
                suspect.sharers.push(self.describe(&tree, &members, heaviest, label)?);
            }
            if let Some(same) = later.iter().position(|it| {
                it.label == theirs && it.is_shared() && it.members.contains(&heaviest)
            }) {
                suspect.reached += later.remove(same).reached;
                self.labels.iter_mut().filter(|it| **it == theirs).for_each(|it| *it = label);
                makeup.relabel(theirs, label);
            }
        }
        Ok(rounds)
    }

    /// A thread goes with its stack. `members` are in ascending order.
    fn take_as_gone(&self, members: &[Node], gone: &mut Ignored) {
        gone.objects.extend(members);

        let roots = self.graph.roots.iter().filter(|root| members.binary_search(&root.0).is_ok());
        let threads =
            roots.map(|root| self.graph.origin(root.1)).filter(|it| it.kind == RootKind::Thread);
        gone.threads.extend(threads.filter_map(|it| it.thread.as_deref()).map(String::from));
    }
}

impl Suspect {
    /// Whether others keep much of it alive, beside the holders that are known so far.
    pub(super) fn is_shared(&self) -> bool {
        self.reached.saturating_sub(self.freed) > self.reached / TELLING_PART
    }

    /// Nobody can let go of what the JVM keeps, so it is no use to ask who else has that.
    fn is_the_jvms(&self) -> bool {
        let Finding { trace, pile, .. } = &self.finding;
        let is_a_root = pile.as_ref().is_some_and(|pile| pile.hop == 0);
        is_a_root && matches!(trace.origin.kind, RootKind::Class | RootKind::Jvm)
    }
}
