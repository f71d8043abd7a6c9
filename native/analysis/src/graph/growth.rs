//! Which paths have gained objects between two graphs.

use super::memory::Result;
use super::merged::Kind;
use super::shapes::{PathName, Shapes};
use super::trace::Tracer;
use super::{Graph, Ignored, Node, Trace};
use crate::Tally;
use rustc_hash::FxHashMap;

/// Lazy initialization adds an object here and there. A leak adds one in at least every 100 runs.
const MIN_OBJECTS: u64 = 3;
const MAX_RUNS_PER_OBJECT: u64 = 100;

/// What lies at the ends of each kind of path, in a form that outlasts its graph.
pub struct Footprint(FxHashMap<PathName, Tally>);

impl Footprint {
    fn of(kinds: &[Kind], names: &[PathName]) -> Footprint {
        let mut tallies = FxHashMap::<_, Tally>::default();
        kinds
            .iter()
            .for_each(|kind| *tallies.entry(names[kind.shape as usize]).or_default() += kind.tally);
        Footprint(tallies)
    }

    fn get(&self, name: PathName) -> Tally {
        self.0.get(&name).copied().unwrap_or_default()
    }

    /// By class, what paths have lost and not got back. That includes shared objects which have
    /// only moved to a better path, and those must not count as growth of the new path.
    fn lost(&self, after: &Footprint, idle: &Footprint) -> FxHashMap<u64, Tally> {
        let mut lost = FxHashMap::<_, Tally>::default();
        for (&name, before) in self.0.iter().filter(|it| after.get(*it.0) == idle.get(*it.0)) {
            let after = after.get(name);
            *lost.entry(name.class).or_default() += Tally {
                count: before.count.saturating_sub(after.count),
                bytes: before.bytes.saturating_sub(after.bytes),
            };
        }
        lost
    }
}

/// What `runs` have added, if it is a leak. What changes as much by itself is not their doing.
fn leaked([before, after, idle]: [Tally; 3], runs: u64) -> Option<Tally> {
    let (count, bytes) =
        (after.count.saturating_sub(before.count), after.bytes.checked_sub(before.bytes)?);
    let is_enough = match count {
        0 => bytes > runs / 2,
        _ => count >= MIN_OBJECTS.min(runs).max(runs / MAX_RUNS_PER_OBJECT),
    };
    (is_enough && 2 * idle.bytes.abs_diff(after.bytes) < bytes).then_some(Tally { count, bytes })
}

impl Graph {
    /// How many of `targets` lie at the end of each kind of path.
    pub fn footprint(
        &self,
        targets: impl Iterator<Item = Node>,
        ignored: &Ignored,
    ) -> Result<Footprint> {
        let tree = self.search([], ignored)?;
        let mut shapes = Shapes::new(self, &tree)?;
        Ok(Footprint::of(&self.kinds(targets, &mut shapes)?, &shapes.lasting_names()))
    }

    /// The paths to `targets` that have grown in the `runs` since `before`, each with its growth.
    /// `idle` is from after this graph, and as much time with no runs.
    pub fn grown(
        &self,
        targets: impl Iterator<Item = Node> + Clone,
        [before, idle]: [&Footprint; 2],
        runs: u64,
        ignored: &Ignored,
    ) -> Result<Vec<Trace>> {
        let tree = self.search([], ignored)?;
        let mut shapes = Shapes::new(self, &tree)?;
        let kinds = self.kinds(targets.clone(), &mut shapes)?;
        let names = shapes.lasting_names();
        let mut after = Footprint::of(&kinds, &names);
        let lost = before.lost(&after, idle);
        let grown = kinds.into_iter().filter_map(|kind| {
            let name = names[kind.shape as usize];
            let (after, mut with_moved) = (after.0.remove(&name)?, before.get(name));
            with_moved += lost.get(&name.class).copied().unwrap_or_default();
            leaked([with_moved, after, idle.get(name)], runs)?;
            Some(Kind { tally: leaked([before.get(name), after, idle.get(name)], runs)?, ..kind })
        });
        self.traces(grown.collect(), targets, &shapes, &Tracer { graph: self, tree: &tree })
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::fixture::Heap;
    use crate::graph::{Graph, Ignored, Link};

    /// Three lists of orders, of these lengths.
    fn heap(lengths: [usize; 3]) -> Heap {
        let mut heap = Heap::default();
        let shop = heap.rooted("Shop", 16);
        for (field, length) in ["leak", "lazy", "clock"].into_iter().zip(lengths) {
            let list = heap.object("List", 16);
            heap.set(shop, field, list);
            for _ in 0..length {
                let order = heap.object("Order", 24);
                heap.link(list, Link::ELEMENT, order);
            }
        }
        heap
    }

    fn grown(lengths: [[usize; 3]; 3]) -> Vec<String> {
        let ([before, after, idle], ignored) = (lengths.map(heap), &Ignored::default());
        let orders = |graph: &Graph| {
            Vec::from_iter(graph.instances(|class| &*class.name == "Order")).into_iter()
        };
        let [before, idle] = [before, idle].map(|heap| {
            let graph = heap.graph();
            graph.footprint(orders(&graph), ignored).unwrap()
        });
        let graph = after.graph();
        let grown = graph.grown(orders(&graph), [&before, &idle], 100, ignored);
        grown.unwrap().iter().map(Heap::words).collect()
    }

    #[test]
    fn only_what_grows_with_the_runs_and_rests_without_them_has_leaked() {
        assert_eq!(grown([[50, 0, 50], [150, 2, 150], [150, 2, 250]]), ["Jvm: Shop leak [] x100"]);
    }

    #[test]
    fn objects_that_have_changed_their_path_have_not_leaked() {
        assert!(grown([[0, 80, 5], [80, 0, 5], [80, 0, 5]]).is_empty());
    }
}
