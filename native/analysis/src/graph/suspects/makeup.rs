//! Which classes make up each pile.

use super::SHARE;
use crate::graph::Graph;
use crate::graph::memory::{Array, Result};
use crate::{Class, Tally};
use std::cmp::Reverse;
use std::sync::Arc;

const MAX_CLASSES: usize = 32;

pub(super) struct Makeup<'g> {
    graph: &'g Graph,
    /// For each label and each name of a class, the count of the objects and their bytes.
    tallies: Array<[u64; 2]>,
}

impl<'g> Makeup<'g> {
    /// `labels` has the label of each object.
    pub(super) fn of(graph: &'g Graph, labels: &[u8]) -> Result<Self> {
        let kinds = graph.types.len();
        let mut tallies = Array::<[u64; 2]>::vast((SHARE as usize + 1) * kinds)?;
        for node in graph.nodes().filter(|&node| labels[node as usize] != 0) {
            let at = usize::from(labels[node as usize]) * kinds + graph.kind(node).name as usize;
            let [count, bytes] = &mut tallies[at];
            (*count, *bytes) = (*count + 1, *bytes + graph.bytes(node));
        }
        Ok(Makeup { graph, tallies })
    }

    /// The objects with the label `from` have got the label `to`.
    pub(super) fn relabel(&mut self, from: u8, to: u8) {
        let kinds = self.graph.types.len();
        for name in 0..kinds {
            let more = self.tallies[usize::from(from) * kinds + name];
            let sum = &mut self.tallies[usize::from(to) * kinds + name];
            *sum = [sum[0] + more[0], sum[1] + more[1]];
        }
    }

    /// The classes with the most bytes under that label, and the one with the name `kept`.
    pub(super) fn top(&self, label: u8, kept: u32) -> Vec<(Arc<Class>, Tally)> {
        let types = &self.graph.types;
        let tallies = &self.tallies[usize::from(label) * types.len()..][..types.len()];
        let mut rows = Vec::from_iter((0..).zip(tallies).filter(|(_, [count, _])| *count > 0));
        rows.sort_unstable_by_key(|&(name, &[_, bytes])| (Reverse(bytes), name));
        let rows =
            rows.into_iter().enumerate().filter(|(rank, row)| *rank < MAX_CLASSES || row.0 == kept);
        rows.filter_map(|(_, (name, &[count, bytes]))| {
            Some((types[name as usize].class.clone()?, Tally { count, bytes }))
        })
        .collect()
    }
}
