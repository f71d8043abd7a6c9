//! The questions that a caller asks of a graph, in the caller's terms: ids and tracked objects.

use super::memory::Result;
use super::{Graph, Ignored, Node, Pile, Trace, WasteKind};
use crate::{Class, Id, Tally};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// All holders of one object cost a few searches of the heap. When more objects than this are to be
/// explained, each gets only its best path.
const MAX_THOROUGH: usize = 32;

/// What a question is about.
#[derive(Clone, PartialEq, Eq)]
pub enum Target {
    /// The object at this position among those that were tracked when the graph was taken.
    Tracked(usize),
    /// The loader with this id, with its classes and their instances.
    Loader(Id),
    /// The instances of the class with this id.
    Instances(Id),
    /// The instances of the class with this id, and of its subtypes.
    Subtypes(Id),
    /// The instances of the classes of this name, or of their subtypes if they can have none of
    /// their own. If one of them has this id, it alone is meant.
    Named(String, Id),
}

/// One trace of an answer.
pub struct Finding {
    /// Which of the objects asked about it leads to.
    pub target: usize,
    /// The path.
    pub trace: Trace,
    /// Set if it is a suspect, or a further holder of one.
    pub pile: Option<Pile>,
    /// Set if the objects at its end could be done without.
    pub waste: Option<WasteKind>,
}

impl From<Trace> for Finding {
    fn from(trace: Trace) -> Finding {
        Finding { target: 0, trace, pile: None, waste: None }
    }
}

/// People write a nested class with a dot too.
fn is_name_of(name: &str, class: &Class) -> bool {
    let is_alike = |(typed, own)| typed == own || (typed, own) == (b'.', b'$');
    name.len() == class.name.len() && name.bytes().zip(class.name.bytes()).all(is_alike)
}

fn findings(traces: Vec<Trace>) -> Vec<Finding> {
    traces.into_iter().map(Finding::from).collect()
}

impl Graph {
    /// By type, whether its instances are the `target`.
    pub(super) fn types_of(&self, target: &Target) -> Arc<[bool]> {
        let classes = || self.types.iter().map(|kind| kind.class.as_ref());
        // The value says whether its subtypes are meant too.
        let meant: FxHashMap<Id, bool> = match *target {
            Target::Instances(id) => FxHashMap::from_iter([(id, false)]),
            Target::Subtypes(id) => FxHashMap::from_iter([(id, true)]),
            Target::Named(ref name, id) => {
                let named = classes().flatten().filter(|class| is_name_of(name, class));
                let named: FxHashMap<_, _> =
                    named.map(|it| (it.id, !it.is_array() && !it.is_concrete())).collect();
                named.get(&id).map_or(named.clone(), |&its| FxHashMap::from_iter([(id, its)]))
            }
            Target::Tracked(_) | Target::Loader(_) => FxHashMap::default(),
        };
        let has_subtypes = meant.values().any(|&it| it);
        let extends =
            |class: &Class| class.ancestors().iter().any(|it| meant.get(&it.id) == Some(&true));
        let is_meant =
            |class: &Arc<Class>| meant.contains_key(&class.id) || (has_subtypes && extends(class));
        classes().map(|class| class.is_some_and(is_meant)).collect()
    }

    pub(super) fn instances_of(
        &self,
        target: &Target,
    ) -> impl Iterator<Item = Node> + Clone + use<'_> {
        self.of_types(self.types_of(target))
    }

    /// The objects among the first `count` tracked ones that were reached.
    pub fn tracked(&self, count: usize) -> Vec<Node> {
        self.wanted[..count].iter().flatten().copied().collect()
    }

    /// The count and the own bytes of `target`, whoever holds it.
    pub fn tally_of(&self, target: Target) -> Tally {
        match target {
            Target::Tracked(index) => self.tally(self.wanted[index].into_iter()),
            Target::Loader(id) => self.tally(self.loader(id).into_iter()),
            _ => self.tally(self.instances_of(&target)),
        }
    }

    /// The bytes of `target`, and of all that is reached only through it.
    pub fn retained_by(&self, target: Target) -> Result<u64> {
        match target {
            Target::Tracked(index) => self.retained_bytes(self.wanted[index]),
            Target::Loader(id) => {
                let family = self.loader(id).into_iter().flat_map(|it| self.with_its_classes(it));
                self.retained_bytes(family)
            }
            _ => self.retained_bytes(self.instances_of(&target)),
        }
    }

    /// For one object its holders, and for instances their merged paths.
    pub fn paths_to(&self, target: Target, ignored: &Ignored) -> Result<Vec<Finding>> {
        let holders =
            |node: Option<Node>| node.map_or(Ok(Vec::new()), |it| self.holders(it, ignored));
        let traces = match target {
            Target::Tracked(index) => holders(self.wanted[index]),
            Target::Loader(id) => holders(self.loader(id)),
            _ => self.paths(self.instances_of(&target), ignored),
        };
        traces.map(findings)
    }

    /// `groups` has a group's number for each tracked object. Of each group, the first object that
    /// was reached is explained, and its findings have that number as their target.
    pub fn explain(&self, groups: &[usize], ignored: &Ignored) -> Result<Vec<Finding>> {
        let mut first = BTreeMap::new();
        for (node, &group) in self.wanted.iter().zip(groups) {
            node.inspect(|&node| _ = first.entry(group).or_insert(node));
        }
        let (groups, nodes): (Vec<_>, Vec<_>) = first.into_iter().unzip();
        let traces: Vec<Vec<_>> = if nodes.len() <= MAX_THOROUGH {
            nodes.iter().map(|&node| self.holders(node, ignored)).collect::<Result<_>>()?
        } else {
            self.best_paths(&nodes)?.into_iter().map(Vec::from_iter).collect()
        };
        let of_group =
            |(target, traces)| findings(traces).into_iter().map(move |it| Finding { target, ..it });
        Ok(groups.into_iter().zip(traces).flat_map(of_group).collect())
    }

    /// The paths to instances of `classes` that have grown in the `runs` between `before` and this
    /// graph. `idle` is from after this graph, and as much time with no runs. Each of the two comes
    /// with the holders that do not count in it.
    pub fn grown_between(
        &self,
        [before, idle]: [(&Graph, &Ignored); 2],
        classes: &[Id],
        runs: u64,
        ignored: &Ignored,
    ) -> Result<Vec<Finding>> {
        let is_asked = |class: &Class| classes.contains(&class.id);
        let footprint =
            |(graph, ignored): (&Graph, _)| graph.footprint(graph.instances(is_asked), ignored);
        let (before, idle) = (footprint(before)?, footprint(idle)?);
        self.grown(self.instances(is_asked), [&before, &idle], runs, ignored).map(findings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Link;
    use crate::graph::fixture::Heap;

    /// A list of that many tracked orders.
    fn orders(count: usize) -> Heap {
        let mut heap = Heap::default();
        let list = heap.rooted("List", 16);
        for _ in 0..count {
            let order = heap.object("Order", 24);
            heap.link(list, Link::ELEMENT, order).track(order);
        }
        heap
    }

    #[test]
    fn a_class_is_asked_about_by_its_id() {
        let heap = orders(3);
        let (graph, id) = (heap.graph(), heap.id("Order"));

        assert_eq!(graph.tally_of(Target::Instances(id)), Tally { count: 3, bytes: 72 });
        assert_eq!(graph.retained_by(Target::Instances(heap.id("List"))).unwrap(), 88);
        let paths = graph.paths_to(Target::Subtypes(id), &Ignored::default()).unwrap();
        assert_eq!(Heap::words(&paths[0].trace), "Jvm: List [] x3");
    }

    #[test]
    fn a_loader_that_was_not_reached_has_no_paths_and_retains_nothing() {
        let (graph, gone) = (orders(1).graph(), Target::Loader(Id(99)));

        assert!(graph.paths_to(gone.clone(), &Ignored::default()).unwrap().is_empty());
        assert_eq!(graph.retained_by(gone).unwrap(), 0);
    }

    #[test]
    fn each_group_is_explained_once_however_many_there_are() {
        for count in [2, MAX_THOROUGH + 1] {
            let groups = Vec::from_iter((0..2 * count).map(|index| index / 2));
            let found = orders(2 * count).graph().explain(&groups, &Ignored::default()).unwrap();

            assert!(found.iter().map(|finding| finding.target).eq(0..count));
        }
    }
}
