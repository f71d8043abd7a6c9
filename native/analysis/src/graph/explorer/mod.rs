//! Answers about single objects, and totals. Each kind of question builds an index at its first use,
//! in time that grows with the heap. After that it is answered within a moment.

mod dominance;
mod listing;
mod lists;
mod paths;
mod threads;
mod totals;

pub use listing::{Listed, Listing, Page};
pub use totals::{Grouping, Subject, Total};

use super::memory::Result;
use super::search::Tree;
use super::{Graph, Ignored};
use dominance::Dominance;
use lists::Lists;
use parking_lot::Mutex;
use std::sync::OnceLock;

#[derive(Default)]
pub(super) struct Index {
    dominance: OnceLock<Dominance>,
    /// By node, the positions in the graph's `targets` of the references to it.
    referrers: OnceLock<Lists>,
    best_paths: OnceLock<Tree>,
    like_paths: OnceLock<Vec<paths::LikePaths>>,
    /// By [`Grouping`].
    totals: [OnceLock<Vec<Total>>; 4],
    sorted: Mutex<listing::Sorted>,
}

fn lazily<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl Graph {
    /// Builds every index now.
    pub fn prepare(&self) -> Result<()> {
        // The search for dominators needs the most memory, so it comes while the others have none.
        Grouping::ALL.into_iter().try_for_each(|grouping| self.totals(grouping).map(drop))?;
        self.like_paths()?;
        self.referrers().map(drop)
    }

    fn dominance(&self) -> Result<&Dominance> {
        lazily(&self.index.dominance, || Dominance::of(self))
    }

    fn referrers(&self) -> Result<&Lists> {
        let edges = || {
            (self.first[1]..self.first[self.objects.len()])
                .map(|edge| (self.targets[edge as usize], edge))
        };
        lazily(&self.index.referrers, || Lists::of(self.objects.len(), edges))
    }

    pub(super) fn tree_of_best_paths(&self) -> Result<&Tree> {
        lazily(&self.index.best_paths, || self.search([], &Ignored::default()))
    }
}

#[cfg(test)]
mod tests;
