//! The paths to the instances of every class, found in one pass.

use super::dominance::Sum;
use super::lazily;
use crate::graph::memory::{Array, NoMemory, Result, TryPush};
use crate::graph::shapes::Shapes;
use crate::graph::trace::Tracer;
use crate::graph::{Finding, Graph, Node, Target};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

const MAX_PATHS: usize = 100;

/// The objects of one class whose paths are alike.
pub(super) struct LikePaths {
    example: Node,
    sum: Sum,
}

impl Graph {
    /// Most bytes first.
    pub(super) fn like_paths(&self) -> Result<&Vec<LikePaths>> {
        lazily(&self.index.like_paths, || {
            let dominance = self.dominance()?;
            let mut shapes = Shapes::new(self, self.tree_of_best_paths()?)?;
            let mut groups = Array::<u32>::dense(self.objects.len())?;
            let (mut known, mut examples) = (FxHashMap::default(), Vec::<Node>::new());
            for node in self.nodes() {
                known.try_reserve(1).map_err(|_| NoMemory)?;
                let key = (shapes.of(node)?, self.objects.kind(node));
                let group = *known.entry(key).or_insert(examples.len() as u32);
                groups[node as usize] = group;
                match examples.get_mut(group as usize) {
                    Some(best) if dominance.retained(*best) >= dominance.retained(node) => {}
                    Some(best) => *best = node,
                    None => examples.try_push(node)?,
                }
            }
            let sums = dominance.sums(self, examples.len(), |node| groups[node as usize])?;
            let like =
                examples.into_iter().zip(sums).map(|(example, sum)| LikePaths { example, sum });
            let mut all = Vec::from_iter(like);
            all.sort_by_key(|it| Reverse(it.sum.own.bytes));
            Ok(all)
        })
    }

    /// As [`Graph::paths_to`] for instances, within a moment. What a trace retains here is only what
    /// single ones of its objects dominate.
    pub fn indexed_paths(&self, target: &Target) -> Result<Vec<Finding>> {
        let (types, all) = (self.types_of(target), self.like_paths()?);
        let tracer = Tracer { graph: self, tree: self.tree_of_best_paths()? };
        let meant = all.iter().filter(|it| types[self.objects.kind(it.example) as usize]);
        let finding = |it: &LikePaths| tracer.to(it.example, it.sum.own, it.sum.retained).into();
        Ok(meant.take(MAX_PATHS).map(finding).collect())
    }
}
