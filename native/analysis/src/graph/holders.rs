//! Who holds one object.
//!
//! Some objects can only go together with it: a loader's classes and their instances, and whatever
//! has one of those in a final field. They are its inside. Each reference from the rest of the heap
//! to the inside keeps it alive alone, and so is a holder of its own.

use super::memory::Result;
use super::parallel::both;
use super::search::{Gate, Holder, Tree};
use super::shapes::Shapes;
use super::trace::Tracer;
use super::{Graph, Ignored, Link, Node, RootKind, Trace, has_prefix};
use crate::{Class, Id, Tally, jdk};
use rustc_hash::{FxHashMap, FxHashSet};

/// How often the inside is searched for. Each round costs a search of the heap, and widens the
/// inside by following final fields back along the best paths.
const ROUNDS: usize = 3;
const MAX_WIDENED: usize = 1 << 16;
const MAX_HOLDERS: usize = 100;

/// An object, with the loader that it is or is a class of.
#[derive(Clone, Copy)]
struct Subject {
    node: Node,
    loader: Option<(Node, Id)>,
}

impl Graph {
    /// One trace for each kind of holder, best first, counting the references that are like it.
    /// The caller's frames and finalizers are named only if nothing else is.
    pub fn holders(&self, node: Node, ignored: &Ignored) -> Result<Vec<Trace>> {
        let target = self.target(node);
        // For each object that has joined the inside, its way further in.
        let mut inward = FxHashMap::default();
        let (tree, retained) = both(
            || self.search(self.family(target), ignored),
            || self.retained_bytes(self.family(target)),
        );
        let (mut tree, retained) = (tree?, retained?);
        for _ in 1..ROUNDS {
            if !self.widen(&tree, &mut inward) {
                break;
            }
            drop(tree);
            tree = self.search(self.family(target).chain(inward.keys().copied()), ignored)?;
        }
        let kinds = self.kinds_of_gates(&tree)?;
        if kinds.is_empty() {
            return Ok(Vec::new());
        }
        let tracer = Tracer { graph: self, tree: &tree };
        let trace = |(gate, count): (Gate, u64)| {
            let mut holders = FxHashMap::from_iter([(gate.to, gate.holder)]);
            let mut at = gate.to;
            while at != node {
                let (link, next) =
                    inward.get(&at).copied().unwrap_or_else(|| self.way_in(target, at));
                holders.entry(next).or_insert(Holder::Object(at, link));
                at = next;
            }
            let holder = |node| holders.get(&node).copied().or_else(|| tree.holder(node));
            tracer.along(node, holder, Tally { count, bytes: self.bytes(node) }, retained)
        };
        Ok(kinds.into_iter().map(trace).collect())
    }

    /// A loader with its classes and their instances; anything else alone.
    pub fn with_its_classes(&self, node: Node) -> impl Iterator<Item = Node> {
        self.family(self.target(node))
    }

    fn target(&self, node: Node) -> Subject {
        let unloadable =
            self.mirrors.get(&node).filter(|&&kind| self.types[kind as usize].held != 0);
        let class = unloadable.and(self.mirrored(node)).filter(|class| !class.is_hidden());
        let id =
            class.map(|class| &class.loader).or(self.loaders.get(&node)).map(|loader| loader.id);
        Subject { node, loader: id.and_then(|id| Some((self.loader(id)?, id))) }
    }

    fn family(&self, target: Subject) -> impl Iterator<Item = Node> {
        let of_loader = target.loader.map(|(loader, id)| {
            let is_its = move |class: &Class| class.loader.id == id;
            let types =
                self.types.iter().filter(move |kind| kind.class.as_deref().is_some_and(is_its));
            let mirrors = types.map(|kind| kind.mirror).filter(|&mirror| mirror != 0);
            self.instances(is_its).chain(mirrors).chain([loader])
        });
        of_loader.into_iter().flatten().chain([target.node])
    }

    /// The next hop from a member of a loader's family towards the target.
    fn way_in(&self, target: Subject, member: Node) -> (Link, Node) {
        match (target.loader, self.kind(member).mirror) {
            (Some((loader, _)), _) if member == loader => (Link::JVM, target.node),
            (Some((loader, _)), mirror) if mirror == 0 || self.mirrors.contains_key(&member) => {
                (Link::JVM, loader)
            }
            (_, mirror) => (Link::CLASS, mirror),
        }
    }

    /// Takes in the objects that hold the inside by a field that nobody can clear. An entry of a
    /// collection can be removed, however final its fields are. False if there are none.
    fn widen(&self, tree: &Tree, inward: &mut FxHashMap<Node, (Link, Node)>) -> bool {
        let mut known = FxHashMap::default();
        let mut is_fixed = |node: Node, link| {
            !self.mirrors.contains_key(&node)
                && *known.entry((self.objects.kind(node), link)).or_insert_with(|| {
                    let field = self.field(node, link);
                    field.is_some_and(|field| {
                        field.is_final && !has_prefix(&field.owner.name, jdk::COLLECTION_PREFIXES)
                    })
                })
        };
        let before = inward.len();
        for gate in &tree.gates {
            let (mut holder, mut held) = (Some(gate.holder), gate.to);
            while let Some(Holder::Object(node, link)) = holder {
                if !is_fixed(node, link)
                    || inward.contains_key(&node)
                    || inward.len() >= MAX_WIDENED
                {
                    break;
                }
                inward.insert(node, (link, held));
                (holder, held) = (tree.holder(node), node);
            }
        }
        inward.len() > before
    }

    /// The best gate of each shape, with how many there are.
    fn kinds_of_gates(&self, tree: &Tree) -> Result<Vec<(Gate, u64)>> {
        let is_thread = |origin| self.origin(origin).kind == RootKind::Thread;
        let threads: FxHashSet<_> =
            self.roots.iter().filter(|root| is_thread(root.1)).map(|root| root.0).collect();
        // A live thread is held because it runs. Other references to it mostly end when it does, so
        // they are left out.
        let gates = tree.gates.iter().filter(|gate| {
            !threads.contains(&gate.to) || matches!(gate.holder, Holder::Root(at) if is_thread(at))
        });
        let rank = |gate: &Gate| gate.kind.max(RootKind::Jvm);
        let best = gates.clone().map(rank).min();

        let mut shapes = Shapes::new(self, tree)?;
        let (mut kinds, mut positions) =
            (Vec::<(Gate, u64)>::new(), FxHashMap::<_, usize>::default());
        for &gate in gates.filter(|gate| Some(rank(gate)) == best) {
            let shape = match gate.holder {
                Holder::Root(origin) => (shapes.of_root(origin), Link::JVM),
                Holder::Object(node, link) => (shapes.of(node)?, link),
            };
            if let Some(&position) = positions.get(&shape) {
                kinds[position].1 += 1;
            } else if kinds.len() < MAX_HOLDERS {
                positions.insert(shape, kinds.len());
                kinds.push((gate, 1));
            }
        }
        Ok(kinds)
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::fixture::{Heap, any_heap, reached_without, seeded};
    use crate::graph::{Ignored, Link, Node, RootKind};
    use proptest::prelude::*;

    fn holders(heap: &Heap, node: Node, ignored: &Ignored) -> Vec<String> {
        let traces = heap.graph().holders(node, ignored).unwrap();
        traces.iter().map(Heap::words).collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn an_object_has_a_holder_unless_all_paths_are_ignored(heap in any_heap(), step in 2..9usize) {
            let graph = heap.graph();
            let objects: Vec<_> = graph.nodes().step_by(step).collect();
            let reached = reached_without(&graph, &objects);
            let ignored = Ignored { objects, ..Ignored::default() };

            for node in graph.nodes() {
                let traces = graph.holders(node, &ignored).unwrap();
                prop_assert_eq!(!traces.is_empty(), reached.contains(&node));
            }
        }
    }

    #[test]
    fn two_holders_of_a_final_wrapper_are_two_and_of_a_plain_field_one() {
        for (field, expected) in [
            ("FINAL", vec!["Jvm: A one FINAL x1", "Jvm: B other FINAL x1"]),
            ("plain", vec!["Jvm: A one plain x1"]),
        ] {
            let mut heap = Heap::default();
            let (a, b) = (heap.rooted("A", 16), heap.rooted("B", 16));
            let (wrapper, target) = (heap.object("Wrapper", 16), heap.object("Target", 16));
            heap.set(a, "one", wrapper).set(b, "other", wrapper).set(wrapper, field, target);

            assert_eq!(holders(&heap, target, &Ignored::default()), expected);
        }
    }

    #[test]
    fn the_callers_frame_is_named_only_when_nothing_else_holds() {
        let mut heap = Heap::default();
        let (cache, target) = (heap.rooted("Cache", 16), heap.object("Target", 16));
        heap.root(target, RootKind::Caller).link(cache, Link::SOFT, target);

        assert_eq!(holders(&heap, target, &Ignored::default()), ["Jvm: Cache soft x1"]);
        let soft = Ignored { soft: true, ..Ignored::default() };
        assert_eq!(holders(&heap, target, &soft), ["Caller: Target x1"]);
    }

    #[test]
    fn an_ignored_field_hides_no_longer_path() {
        let mut heap = Heap::default();
        let (a, b, target) = (heap.rooted("A", 16), heap.object("B", 16), heap.object("T", 16));
        heap.set(a, "near", target).set(a, "far", b).set(b, "last", target);

        let ignored = Ignored { fields: vec![("A".into(), "near".into())], ..Ignored::default() };
        assert_eq!(holders(&heap, target, &ignored), ["Jvm: A far last x1"]);
    }

    #[test]
    fn a_path_of_any_length_is_short() {
        for (classes, most_hops) in [(["A", "A"], 2), (["A", "B"], 202)] {
            let mut heap = Heap::default();
            let mut last = heap.rooted("A", 16);
            for index in 1..10_000 {
                let next = heap.object(classes[index % 2], 16);
                heap.set(std::mem::replace(&mut last, next), "next", next);
            }

            let traces = heap.graph().holders(last, &Ignored::default()).unwrap();
            assert!(traces[0].hops.len() <= most_hops + 1);
            assert_eq!(traces[0].hops.iter().map(|hop| hop.repeats).sum::<u64>(), 10_000);
        }
    }
}
