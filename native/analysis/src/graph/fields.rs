//! The graph's own table of fields, and its one numbering of them.
//!
//! In a pause each engine writes down the number that costs it least: an offset, or JVMTI's index.
//! While the graph is built, each becomes a position in the table. So a graph needs no JVM to name
//! its fields, and one field has the same link whichever engine has copied the heap.

use super::{Graph, Link, Node, Type};
use crate::Class;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::sync::{Arc, OnceLock};

/// The links of a `Class` object from this number on are the static fields of its class. Those
/// below are the instance fields of `java.lang.Class`, of which there are a few dozen.
pub(super) const FIRST_STATIC: usize = 1 << 8;

/// A field that holds references.
#[derive(Clone, Debug)]
pub struct Field {
    /// The class that declares it.
    pub owner: Arc<Class>,
    /// Its name.
    pub name: Arc<str>,
    /// Whether it is in the `Class` object.
    pub is_static: bool,
    /// Whether nobody can assign it.
    pub is_final: bool,
}

/// Tells a graph that is being built what the field numbers in its log mean.
pub trait FieldSource: Sync {
    /// The reference fields of the instances of `class`, and its own static ones, each with the
    /// link that the log has for it. They come in the order of their declaration, from `Object`
    /// down.
    fn fields(&self, class: &Arc<Class>) -> Vec<(Link, Field)>;
}

/// The fields of one class. It stays empty unless one of them holds something in this graph.
#[derive(Default)]
pub(super) struct FieldTable {
    instance: Box<[Field]>,
    statics: Box<[Field]>,
}

impl FieldTable {
    /// Each field with its link.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Link, &Field)> {
        let instance = (0..).zip(&self.instance);
        let all = instance.chain((FIRST_STATIC..).zip(&self.statics));
        all.map(|(number, field)| (Link::field(number), field))
    }
}

impl Link {
    /// Whether it is a static field, given that its holder is a `Class` object.
    #[inline(always)]
    pub(super) fn is_static(self) -> bool {
        self.number().is_some_and(|number| number >= FIRST_STATIC)
    }
}

impl Graph {
    /// The field by which `holder` has a reference with that link, if it is a field with a name.
    pub(super) fn field(&self, holder: Node, link: Link) -> Option<&Field> {
        let number = link.number()?;
        match self.mirrors.get(&holder).filter(|_| number >= FIRST_STATIC) {
            Some(&kind) => self.types[kind as usize].fields.statics.get(number - FIRST_STATIC),
            None => self.kind(holder).fields.instance.get(number),
        }
    }
}

/// Turns the links of a log into those of its graph, and makes the graph's tables as it goes.
pub(super) struct Renumbering<'g> {
    source: &'g dyn FieldSource,
    types: &'g [Type],
    mirrors: &'g FxHashMap<Node, u32>,
    /// By type. Each is empty until its fields are needed.
    known: Vec<OnceLock<Known>>,
}

/// The fields of one type.
struct Known {
    table: FieldTable,
    /// By the log's number, the link of an instance field.
    instance: Box<[Link]>,
    /// By the log's link, that of a static field.
    statics: FxHashMap<Link, Link>,
}

impl<'g> Renumbering<'g> {
    pub(super) fn new(
        source: &'g dyn FieldSource,
        types: &'g [Type],
        mirrors: &'g FxHashMap<Node, u32>,
    ) -> Self {
        Renumbering {
            source,
            types,
            mirrors,
            known: types.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The graph's link for a reference of `holder`, which is an instance of the type `kind`.
    #[inline(always)]
    pub(super) fn link(&self, holder: Node, kind: u32, logged: Link) -> Link {
        let Some(number) = logged.number() else { return logged };
        match self.of(kind).instance.get(number) {
            Some(&link) if link != Link::UNNAMED => link,
            _ => self.static_link(holder, logged).unwrap_or(Link::UNNAMED),
        }
    }

    /// The table of each type.
    pub(super) fn into_tables(self) -> Vec<FieldTable> {
        self.known
            .into_iter()
            .map(|it| it.into_inner().map(|it| it.table).unwrap_or_default())
            .collect()
    }

    /// `None` for a field that the JVM has added to a class and does not name.
    #[cold]
    #[inline(never)]
    fn static_link(&self, holder: Node, logged: Link) -> Option<Link> {
        self.of(*self.mirrors.get(&holder)?).statics.get(&logged).copied()
    }

    #[inline(always)]
    fn of(&self, kind: u32) -> &Known {
        self.known[kind as usize].get_or_init(|| {
            let class = self.types[kind as usize].class.as_ref();
            Known::new(class.map_or(Vec::new(), |class| self.source.fields(class)))
        })
    }
}

impl Known {
    fn new(fields: Vec<(Link, Field)>) -> Known {
        // The sizes are found first, as growing and shrinking would take most of the time here.
        let of_instance = || fields.iter().filter(|(_, field)| !field.is_static);
        let last = of_instance().filter_map(|(logged, _)| logged.number()).max();
        let mut links = vec![Link::UNNAMED; last.map_or(0, |last| last + 1)];
        let mut instance = Vec::with_capacity(of_instance().count());
        let mut statics = Vec::with_capacity(fields.len() - instance.capacity());
        let mut static_links =
            FxHashMap::with_capacity_and_hasher(statics.capacity(), FxBuildHasher);
        for (logged, field) in fields {
            if field.is_static {
                static_links.insert(logged, Link::field(FIRST_STATIC + statics.len()));
                statics.push(field);
            } else if let Some(number) = logged.number() {
                links[number] = Link::field(instance.len());
                instance.push(field);
            }
        }
        let table = FieldTable { instance: instance.into(), statics: statics.into() };
        Known { table, instance: links.into(), statics: static_links }
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::fixture::Heap;
    use crate::graph::{Graph, Ignored, Link, Node, RootKind};

    fn path(graph: &Graph, to: Node, ignored: &Ignored) -> Vec<String> {
        graph.holders(to, ignored).unwrap().iter().map(Heap::words).collect()
    }

    /// A class whose static field holds its instance, which holds an order.
    fn shop() -> (Heap, Node) {
        let mut heap = Heap::default();
        let (shop, mirror) = (heap.object("Shop", 16), heap.object("java.lang.Class", 96));
        let order = heap.object("Order", 24);
        heap.mirror(mirror).root(mirror, RootKind::Class);
        heap.set(mirror, "static only", shop).set(shop, "order", order);
        (heap, order)
    }

    #[test]
    fn a_graph_names_its_fields_when_their_source_is_gone() {
        let (heap, order) = shop();
        let graph = heap.graph();
        drop(heap);

        let expected = ["Class: java.lang.Class static only order x1"];
        assert_eq!(path(&graph, order, &Ignored::default()), expected);
    }

    #[test]
    fn engines_that_number_fields_differently_give_the_same_links() {
        let (heap, _) = shop();
        let by_index = heap.graph_numbered(|position| position);
        let by_offset = heap.graph_numbered(|position| 40_000 - 3 * position);

        assert_eq!(by_index.links[..], by_offset.links[..]);
    }

    #[test]
    fn a_static_field_can_be_ignored() {
        let (heap, order) = shop();
        let fields = vec![("Shop".into(), "static only".into())];

        assert!(path(&heap.graph(), order, &Ignored { fields, ..Ignored::default() }).is_empty());
    }

    #[test]
    fn a_field_that_the_source_does_not_know_takes_no_other_fields_name() {
        let mut heap = Heap::default();
        let (shop, a, b) = (heap.rooted("Shop", 16), heap.object("A", 16), heap.object("B", 16));
        heap.set(shop, "known", a).link(shop, Link::field(9), b);
        let graph = heap.graph_numbered(|position| 9 - position);

        assert_eq!(path(&graph, b, &Ignored::default()), ["Jvm: Shop jvm x1"]);
    }
}
