//! Turns a graph back into a log, from which an equal graph can be built.

use super::{Field, FieldSource, Graph, GraphLog, Link, LoggedClass, Node, RootKind, Stream, Type};
use crate::{Class, ClassIndex, Id, Loader};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The fields of a graph, with the links that it has for them.
struct OwnFields<'g>(FxHashMap<Id, &'g Type>);

impl FieldSource for OwnFields<'_> {
    fn fields(&self, class: &Arc<Class>) -> Vec<(Link, Field)> {
        let fields = self.0.get(&class.id).into_iter().flat_map(|kind| kind.fields.iter());
        fields.map(|(link, field)| (link, field.clone())).collect()
    }
}

impl Graph {
    /// The keys of the log are this graph's nodes. It has no excerpts, whatever the graph shows.
    /// `hashes` is asked for a stream only if the graph knows which arrays are equal.
    pub fn to_log(&self, mut objects: Stream, hashes: impl FnOnce() -> Stream) -> GraphLog {
        let mut referents = self.referents.iter().peekable();
        for node in self.nodes() {
            objects.object(node.into(), ClassIndex(self.objects.kind(node)), self.bytes(node));
            for edge in self.edges(node) {
                let link = self.links[edge];
                objects.reference_if(link != Link::LOST, self.targets[edge].into(), link);
            }
            while let Some(&(from, referent)) = referents.next_if(|pair| pair.0 <= node) {
                objects.reference_if(from == node, referent.into(), Link::WEAK);
            }
        }
        let hashes = self.copies.get().map(|copies| {
            let mut stream = hashes();
            copies.write(&mut stream);
            vec![stream]
        });
        let logged = |kind: &Type| LoggedClass {
            id: kind.class.as_ref().map(|class| class.id),
            mirror: (kind.mirror != 0).then_some(kind.mirror.into()),
        };
        // Building makes roots of the classes that are never unloaded.
        let is_implied = |&(root, origin): &(Node, u32)| {
            self.origin(origin).kind == RootKind::Class
                && self.mirrors.get(&root).is_some_and(|&it| self.types[it as usize].held == 0)
        };
        let roots = self.roots.iter().filter(|root| !is_implied(root));
        GraphLog {
            streams: vec![objects],
            keys: self.objects.len() as u64,
            classes: self.types.iter().map(logged).collect(),
            loaders: self.loaders.iter().map(|(&node, loader)| (loader.id, node.into())).collect(),
            roots: roots.map(|&(root, origin)| (root.into(), origin)).collect(),
            origins: self.origins.clone(),
            hashes,
            ..GraphLog::default()
        }
    }

    /// The records of its classes, by [`ClassIndex`].
    pub fn classes(&self) -> Vec<Option<Arc<Class>>> {
        self.types.iter().map(|kind| kind.class.clone()).collect()
    }

    /// The loaders that are in it or have a class in it, oldest first.
    pub fn loaders(&self) -> Vec<Arc<Loader>> {
        let of_classes = self.types.iter().filter_map(|kind| Some(&kind.class.as_ref()?.loader));
        let mut loaders = Vec::from_iter(of_classes.chain(self.loaders.values()).cloned());
        loaders.sort_unstable_by_key(|loader| loader.id);
        loaders.dedup_by_key(|loader| loader.id);
        loaders
    }

    /// What the links in [`Graph::to_log`] mean.
    pub fn field_source(&self) -> impl FieldSource {
        let types = self.types.iter().filter_map(|kind| Some((kind.class.as_ref()?.id, kind)));
        OwnFields(types.collect())
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::fixture::{any_heap, seeded};
    use crate::graph::{Graph, Stream};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_graph_that_is_built_again_is_the_same(heap in any_heap()) {
            let graph = heap.graph();
            let log = graph.to_log(Stream::default(), Stream::default);
            let again =
                Graph::build(log, graph.classes(), &graph.loaders(), &graph.field_source()).unwrap();

            prop_assert_eq!(again.total(), graph.total());
            prop_assert_eq!(&again.roots, &graph.roots);
            for node in graph.nodes() {
                prop_assert!(again.held(node).eq(graph.held(node)));
            }
        }
    }
}
