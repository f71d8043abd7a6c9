//! Where memory piles up.
//!
//! Each object counts on its best path, so what is shared, or spread over many small holders, is
//! found like anything else. A place is a suspect if a fiftieth of the heap piles up there.
//!
//! | step | module |
//! |---|---|
//! | the heavy paths, grouped by their fields | `routes` |
//! | the step of each at which the objects multiply | `places` |
//! | how many entries are there, and of what | `entries` |
//! | the path to one of them | `example` |
//! | the classes in it | `makeup` |
//! | how much would go with their holder | `freed` |
//! | who else keeps them alive | `sharing` |

mod entries;
mod example;
mod freed;
mod makeup;
mod places;
mod routes;
mod sharing;

use super::memory::{Array, Result};
use super::parallel::{both, in_parallel};
use super::parts::Parts;
use super::search::Tree;
use super::soft::SoftlyHeld;
use super::{Finding, Graph, Ignored, Node};
use crate::{Class, Tally};
use makeup::Makeup;
use places::Places;
use routes::Routes;
use std::cmp::Reverse;
use std::sync::Arc;

const SHARE: u64 = 50;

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
        let (mut suspects, soft, mut makeup) = survey.find()?;
        survey.find_sharers(&mut suspects, soft, &mut makeup)?;
        Ok(survey.finish(suspects, &makeup))
    }
}

impl<'g> Survey<'g> {
    fn find(&mut self) -> Result<(Vec<Suspect>, SoftlyHeld, Makeup<'g>)> {
        let graph = self.graph;
        let large = (graph.total().bytes / SHARE).max(1);
        let mut tree = graph.search([], &Ignored::default())?;
        tree.sort_reached()?;
        let (routes, soft) = both(
            || Routes::new(graph, &tree, &self.parts, |node| graph.bytes(node), large),
            || SoftlyHeld::new(graph, &tree),
        );
        let (routes, soft) = (routes?, soft?);
        let places = Places::new(&routes).with_at_least(large);
        let members = routes.members(&tree, &places)?;
        let heaviest = Vec::from_iter(places.iter().map(|&it| routes.all[it as usize].heaviest.1));
        drop(routes);

        let reached = self.label(&tree, &members);
        let describe = |at: usize| self.describe(&tree, &members[at], heaviest[at], at as u8 + 1);
        let (findings, (held_by_others, makeup)) = both(
            || in_parallel::<_, _, Result<Vec<_>>>(0..members.len(), describe),
            || (self.held_by_others(&members, &soft), Makeup::of(graph, &self.labels)),
        );
        let (findings, held_by_others) = (findings?, held_by_others?);
        let suspect = |((members, finding), label): (_, u8)| {
            let reached = reached[usize::from(label)];
            let freed = reached - held_by_others[usize::from(label)];
            Suspect { label, finding, members, sharers: Vec::new(), reached, freed }
        };
        Ok((members.into_iter().zip(findings).zip(1..).map(suspect).collect(), soft, makeup?))
    }

    /// Gives each object the label of the nearest member on its path, and returns the bytes of each
    /// label.
    fn label(&mut self, tree: &Tree, members: &[Vec<Node>]) -> Vec<u64> {
        let (labels, mut bytes) = (&mut *self.labels, vec![0; members.len() + 1]);
        for (members, label) in members.iter().zip(1..) {
            members.iter().for_each(|&node| labels[node as usize] = label);
        }
        for &node in tree.reached() {
            if labels[node as usize] == 0 {
                labels[node as usize] = labels[tree.parent(node) as usize];
            }
            bytes[usize::from(labels[node as usize])] += self.graph.bytes(node);
        }
        bytes
    }

    fn finish(&self, mut suspects: Vec<Suspect>, makeup: &Makeup) -> Vec<Finding> {
        let graph = self.graph;
        let size = |it: &Suspect| if it.is_shared() { it.reached } else { it.freed };
        suspects.sort_by_key(|suspect| Reverse(size(suspect)));
        let mut findings = Vec::new();
        for suspect in suspects {
            let (retained, has_more_holders) = (size(&suspect), suspect.is_shared());
            for (position, mut finding) in
                [suspect.finding].into_iter().chain(suspect.sharers).enumerate()
            {
                let end = finding.trace.hops.last().map_or(0, |hop| graph.kind(hop.edge.to).name);
                finding.trace.retained = retained;
                finding.pile = finding.pile.map(|pile| Pile {
                    is_sharer: position > 0,
                    has_more_holders,
                    contents: makeup.top(suspect.label, end),
                    ..pile
                });
                findings.push(finding);
            }
        }
        findings
    }
}

#[cfg(test)]
mod tests;
