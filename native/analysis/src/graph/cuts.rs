//! Who else holds an object, once some references on the paths to it are taken as gone.

use super::memory::{NoMemory, Result};
use super::search::Holder;
use super::shapes::Shapes;
use super::{Graph, Ignored, Link, Node, Trace};
use crate::structure::name_of_like_threads;

/// One reference of a graph, or one of its roots. Its numbers mean nothing in another graph.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The holder in the upper half, and its link in the lower. For a root it is just the position
    /// of its origin.
    pub from: u64,
    /// The object that it holds, or for a run of like hops the last.
    pub to: Node,
}

impl Edge {
    pub(super) fn new(holder: Option<Holder>, to: Node) -> Edge {
        let from = match holder {
            Some(Holder::Object(node, link)) => {
                u64::from(node) << Node::BITS | u64::from(bytemuck::cast::<_, u16>(link))
            }
            Some(Holder::Root(origin)) => origin.into(),
            None => 0,
        };
        Edge { from, to }
    }

    fn holder(self) -> Holder {
        match (self.from >> Node::BITS) as Node {
            0 => Holder::Root(self.from as u32),
            node => Holder::Object(node, bytemuck::cast(self.from as u16)),
        }
    }
}

impl Graph {
    /// As [`Graph::holders`], without the `cuts` and without all references that are like them.
    pub fn holders_without(
        &self,
        node: Node,
        cuts: &[Edge],
        ignored: &Ignored,
    ) -> Result<Vec<Trace>> {
        let mut without = ignored.clone();
        let tree = self.search([], ignored)?;
        let mut shapes = Shapes::new(self, &tree)?;
        for cut in cuts {
            match cut.holder() {
                Holder::Root(origin) => self.cut_root(cut.to, origin, &mut without),
                Holder::Object(holder, link) => {
                    let (shape, held) = (shapes.of(holder)?, self.kind(cut.to).name);
                    for other in self.having_reference(self.kind(holder).name, link, held) {
                        if shapes.of(other)? == shape {
                            without.cut.links.try_reserve(1).map_err(|_| NoMemory)?;
                            without.cut.links.insert((other, link, held));
                        }
                    }
                }
            }
        }
        drop(shapes);
        drop(tree);
        self.holders(node, &without)
    }

    /// The objects of the class `name` that have an object of the class `held` by that link.
    fn having_reference(&self, name: u32, link: Link, held: u32) -> impl Iterator<Item = Node> {
        self.nodes().filter(move |&node| {
            self.kind(node).name == name
                && self.held(node).any(|(to, its)| its == link && self.kind(to).name == held)
        })
    }

    /// A thread goes with its stack, and with the other threads of its pool.
    fn cut_root(&self, node: Node, origin: u32, ignored: &mut Ignored) {
        if let Some(like) = self.origin(origin).thread.as_deref().map(name_of_like_threads) {
            let names = self.origins.iter().filter_map(|origin| origin.thread.as_deref());
            let names = names.filter(|name| name_of_like_threads(name) == like);
            ignored.threads.extend(names.map(String::from));
        }
        let is_like = |&&(root, its): &&(Node, u32)| {
            self.origin(its) == self.origin(origin)
                && (root == node
                    || (self.kind(root).name == self.kind(node).name
                        && !self.mirrors.contains_key(&root)))
        };
        ignored.cut.roots.extend(self.roots.iter().filter(is_like));
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::fixture::Heap;
    use crate::graph::{Ignored, Link};

    #[test]
    fn a_cut_takes_all_like_references_and_shows_the_holder_behind_them() {
        let mut heap = Heap::default();
        let (list, far) = (heap.rooted("List", 16), heap.rooted("Far", 16));
        let (call, target) = (heap.object("Call", 16), heap.object("Target", 16));
        for _ in 0..50 {
            let entry = heap.object("Entry", 16);
            heap.link(list, Link::ELEMENT, entry).set(entry, "call", call);
        }
        let (one, two) = (heap.object("One", 16), heap.object("Two", 16));
        heap.set(far, "one", one).set(one, "two", two).set(two, "call", call);
        heap.set(call, "target", target);

        let (graph, none) = (heap.graph(), Ignored::default());
        let first = graph.holders(target, &none).unwrap().remove(0);
        assert_eq!(Heap::words(&first), "Jvm: List [] call target x1");
        let second = graph.holders_without(target, &[first.hops[1].edge], &none).unwrap().remove(0);
        assert_eq!(Heap::words(&second), "Jvm: Far one two call target x1");
        let both = [first.hops[1].edge, second.hops[0].edge];
        assert!(graph.holders_without(target, &both, &none).unwrap().is_empty());
    }
}
