//! Where memory piles up.
//!
//! Each object counts on its best path, so what is shared, or spread over many small holders, is
//! found like anything else. A place is a suspect if a fiftieth of the heap piles up there.
//!
//! | step | module |
//! |---|---|
//! | the heavy paths, grouped by their fields | `routes`, `parts` |
//! | the step of each at which the objects multiply | `places` |
//! | how many entries are there, and of what | `entries` |
//! | who else keeps them alive | `sharing` |

mod entries;
mod parts;
mod places;
mod routes;
mod sharing;

use super::memory::{Array, Result, TryPush};
use super::search::{Holder, Tree};
use super::soft::SoftlyHeld;
use super::trace::Tracer;
use super::{Finding, Graph, Ignored, Link, Node, RootKind};
use crate::structure::name_of_like_threads;
use crate::{Class, Tally};
use entries::{Entries, Example};
use parts::Parts;
use places::Places;
use routes::{RouteId, Routes};
use std::cmp::Reverse;
use std::sync::Arc;

const SHARE: u64 = 50;
const MAX_CONTENTS: usize = 32;

/// What is known of a place where memory piles up, beside the path that leads through it.
#[derive(Default)]
pub struct Pile {
    /// The position of the hop to the collection, or to the objects that are many. The hops after
    /// it lead to one of its entries.
    pub hop: usize,
    /// How many entries its collections have.
    pub entries: u64,
    /// If it is threads or their local variables, how many threads have such a name.
    pub threads: u64,
    /// Whether it is a further holder of the suspect before it.
    pub is_sharer: bool,
    /// Whether it has holders beside those that are named. Its bytes go only when all let go.
    pub has_more_holders: bool,
    /// The classes with the most bytes in it, and that at the end of its path. One class stands for
    /// its copies in other loaders.
    pub contents: Vec<(Arc<Class>, Tally)>,
}

struct Survey<'g> {
    graph: &'g Graph,
    parts: Parts<'g>,
    /// By object, the label of the suspect that it counts for, or 0. Each suspect has a fiftieth of
    /// the heap for its own, so a label fits into a byte.
    labels: Array<u8>,
}

struct Suspect {
    label: u8,
    /// The collections, or the objects that are many.
    members: Vec<Node>,
    finding: Finding,
    sharers: Vec<Finding>,
    /// The bytes with its label, and those of them that would go with its holder and its sharers.
    reached: u64,
    freed: u64,
}

impl Graph {
    /// The suspects, largest first, each followed by its further holders. No object counts for two.
    pub fn suspects(&self) -> Result<Vec<Finding>> {
        let labels = Array::touched(self.objects.len())?;
        let mut survey = Survey { graph: self, parts: Parts::new(self), labels };
        let (mut suspects, soft) = survey.find()?;
        survey.find_sharers(&mut suspects, soft)?;
        survey.finish(suspects)
    }
}

impl Survey<'_> {
    fn find(&mut self) -> Result<(Vec<Suspect>, SoftlyHeld)> {
        let graph = self.graph;
        let large = (graph.total().bytes / SHARE).max(1);
        let tree = graph.search([], &Ignored::default())?;
        let routes = Routes::new(graph, &tree, &self.parts, |node| graph.bytes(node), large)?;
        let places = Places::new(&routes).with_at_least(large);
        let members = self.members(&routes, &places)?;
        let heaviest = Vec::from_iter(places.iter().map(|&it| routes.all[it as usize].heaviest.1));
        drop(routes);

        for (members, label) in members.iter().zip(1..) {
            members.iter().for_each(|&node| self.labels[node as usize] = label);
        }
        let mut reached = vec![0; places.len() + 1];
        for &node in tree.reached() {
            if self.labels[node as usize] == 0 {
                self.labels[node as usize] = self.labels[tree.parent(node) as usize];
            }
            reached[usize::from(self.labels[node as usize])] += graph.bytes(node);
        }
        let soft = SoftlyHeld::new(graph, &tree)?;
        let groups =
            members.iter().zip(0..).flat_map(|(all, group)| all.iter().map(move |&it| (it, group)));
        let freed = graph.retained_despite_soft(groups, &soft)?;

        let suspect = |((members, heaviest), label): ((Vec<Node>, Node), u8)| {
            let (finding, reached) =
                (self.describe(&tree, &members, heaviest, label)?, reached[usize::from(label)]);
            // Nobody can let go of what the JVM keeps, so it is no use to ask who else has that.
            let is_kept = matches!(tree.holder(heaviest), Some(Holder::Root(origin))
                if matches!(graph.origin(origin).kind, RootKind::Class | RootKind::Jvm));
            let freed = if is_kept { reached } else { freed[usize::from(label) - 1].min(reached) };
            Ok(Suspect { label, finding, members, sharers: Vec::new(), reached, freed })
        };
        let suspects: Result<_> = members.into_iter().zip(heaviest).zip(1..).map(suspect).collect();
        Ok((suspects?, soft))
    }

    /// For each of `places`, the objects at its end.
    fn members(&self, routes: &Routes, places: &[RouteId]) -> Result<Vec<Vec<Node>>> {
        let mut members = vec![Vec::new(); places.len()];
        let mut positions = vec![None; routes.all.len()];
        places.iter().enumerate().for_each(|(at, &place)| positions[place as usize] = Some(at));
        for node in self.graph.nodes() {
            if let Some(at) = positions[routes.of[node as usize] as usize] {
                members[at].try_push(node)?;
            }
        }
        Ok(members)
    }

    /// The path through one of `members` to an entry that has that `label`.
    fn describe(
        &self,
        tree: &Tree,
        members: &[Node],
        heaviest: Node,
        label: u8,
    ) -> Result<Finding> {
        let graph = self.graph;
        let is_its = |node: Node| self.labels[node as usize] == label;
        let Entries { count, example } = Entries::of(graph, tree, &self.parts, members, is_its)?;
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
        let trace = match is_circle {
            true => tracer.to(member, tally, 0),
            false => tracer.along(loader.unwrap_or(entry), holder, tally, 0),
        };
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

    fn finish(&self, mut suspects: Vec<Suspect>) -> Result<Vec<Finding>> {
        let (graph, kinds) = (self.graph, self.graph.types.len());
        // For each label and each name of a class, the count of the objects and their bytes.
        let mut contents = Array::<[u64; 2]>::sparse((SHARE as usize + 1) * kinds)?;
        for node in graph.nodes().filter(|&node| self.labels[node as usize] != 0) {
            let at =
                usize::from(self.labels[node as usize]) * kinds + graph.kind(node).name as usize;
            contents[at] = [contents[at][0] + 1, contents[at][1] + graph.bytes(node)];
        }
        let size = |it: &Suspect| if it.is_shared() { it.reached } else { it.freed };
        suspects.sort_by_key(|suspect| Reverse(size(suspect)));
        let mut findings = Vec::new();
        for suspect in suspects {
            let (retained, has_more_holders) = (size(&suspect), suspect.is_shared());
            let tallies = &contents[usize::from(suspect.label) * kinds..][..kinds];
            for (position, mut finding) in
                [suspect.finding].into_iter().chain(suspect.sharers).enumerate()
            {
                let end = finding.trace.hops.last().map_or(0, |hop| graph.kind(hop.edge.to).name);
                finding.trace.retained = retained;
                finding.pile = finding.pile.map(|pile| Pile {
                    is_sharer: position > 0,
                    has_more_holders,
                    contents: self.top(tallies, end),
                    ..pile
                });
                findings.push(finding);
            }
        }
        Ok(findings)
    }

    fn top(&self, tallies: &[[u64; 2]], kept: u32) -> Vec<(Arc<Class>, Tally)> {
        let mut rows = Vec::from_iter((0..).zip(tallies).filter(|(_, [count, _])| *count > 0));
        rows.sort_unstable_by_key(|&(name, &[_, bytes])| (Reverse(bytes), name));
        let rows = rows
            .into_iter()
            .enumerate()
            .filter(|(rank, row)| *rank < MAX_CONTENTS || row.0 == kept);
        rows.filter_map(|(_, (name, &[count, bytes]))| {
            Some((self.graph.types[name as usize].class.clone()?, Tally { count, bytes }))
        })
        .collect()
    }
}

fn is_on_path(tree: &Tree, node: Node, end: Node) -> bool {
    let path = std::iter::successors(Some(end), |&at| Some(tree.parent(at)));
    path.take_while(|&at| at != 0).any(|at| at == node)
}

#[cfg(test)]
mod tests;
