//! What each thread alone keeps alive, by its object and its stack.

use crate::Tally;
use crate::graph::memory::Result;
use crate::graph::retained::Label;
use crate::graph::{Graph, RootKind};
use rustc_hash::FxHashMap;
use std::sync::Arc;

impl Graph {
    /// Threads that have one name count as one.
    pub(super) fn held_by_threads(&self) -> Result<Vec<(Arc<str>, Tally)>> {
        let (mut numbers, mut threads) = (FxHashMap::default(), Vec::new());
        let mut group = |name: &Arc<str>| {
            *numbers.entry(name.clone()).or_insert_with(|| {
                threads.push((name.clone(), Tally::default()));
                threads.len() - 1
            })
        };
        let groups =
            Vec::from_iter(self.origins.iter().map(|it| it.thread.as_ref().map(&mut group)));
        // A thread's group and the JVM refer to its object too, but only while it runs.
        let objects = self.roots.iter().filter(|root| self.origin(root.1).kind == RootKind::Thread);
        let members = objects.filter_map(|&(root, origin)| Some((root, groups[origin as usize]?)));
        let labels = self.labels::<u32>(members, |origin| groups[origin as usize])?;
        for node in self.nodes() {
            if let Some(group) = labels[node as usize].group() {
                threads[group].1 += Tally { count: 1, bytes: self.bytes(node) };
            }
        }
        Ok(threads)
    }
}
