//! Heaps built in memory. A field is final if its name is in capitals, and static if its name
//! begins with "static".

use super::{
    Field, FieldSource, Graph, GraphLog, Link, LoggedClass, Node, RootKind, Stream, Trace, Via,
};
use crate::{Class, ClassIndex, Id, Loader};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeSet;
use std::sync::Arc;

/// So that keys have gaps, and cross pages. They run against the order of the nodes.
const KEY_STEP: u64 = 777;
/// The ids before it are those of the two loaders.
const FIRST_CLASS_ID: u64 = 2;

#[derive(Debug, Default)]
pub(super) struct Heap {
    classes: Vec<&'static str>,
    fields: Vec<&'static str>,
    objects: Vec<(usize, u64)>,
    references: Vec<(Node, Link, Node)>,
    roots: Vec<(Node, RootKind)>,
    /// The `Class` object of the first class, which its instances keep alive.
    mirror: Option<Node>,
    tracked: Vec<Node>,
}

/// Every class has every field.
struct EveryField<'h> {
    names: &'h [&'static str],
    number: fn(usize) -> usize,
}

impl FieldSource for EveryField<'_> {
    fn fields(&self, class: &Arc<Class>) -> Vec<(Link, Field)> {
        let field = |(position, &name): (usize, &&str)| {
            let (is_static, is_final) = (name.starts_with("static"), name == name.to_uppercase());
            let field = Field { owner: class.clone(), name: name.into(), is_static, is_final };
            (Link::field((self.number)(position)), field)
        };
        self.names.iter().enumerate().map(field).collect()
    }
}

fn position(names: &mut Vec<&'static str>, name: &'static str) -> usize {
    names.iter().position(|&known| known == name).unwrap_or_else(|| {
        names.push(name);
        names.len() - 1
    })
}

impl Heap {
    pub(super) fn object(&mut self, class: &'static str, bytes: u64) -> Node {
        self.objects.push((position(&mut self.classes, class), bytes));
        self.objects.len() as Node
    }

    pub(super) fn rooted(&mut self, class: &'static str, bytes: u64) -> Node {
        let node = self.object(class, bytes);
        self.root(node, RootKind::Jvm);
        node
    }

    pub(super) fn root(&mut self, node: Node, kind: RootKind) -> &mut Heap {
        self.roots.push((node, kind));
        self
    }

    pub(super) fn link(&mut self, from: Node, link: Link, to: Node) -> &mut Heap {
        self.references.push((from, link, to));
        self
    }

    pub(super) fn set(&mut self, from: Node, field: &'static str, to: Node) -> &mut Heap {
        let link = Link::field(position(&mut self.fields, field));
        self.link(from, link, to)
    }

    pub(super) fn mirror(&mut self, node: Node) -> &mut Heap {
        self.mirror = Some(node);
        self
    }

    pub(super) fn track(&mut self, node: Node) {
        self.tracked.push(node);
    }

    pub(super) fn id(&self, class: &str) -> Id {
        Id(FIRST_CLASS_ID + self.classes.iter().position(|&it| it == class).unwrap() as u64)
    }

    pub(super) fn graph(&self) -> Graph {
        self.graph_numbered(|position| position)
    }

    /// As from an engine that gives each field the `number` for its position.
    pub(super) fn graph_numbered(&self, number: fn(usize) -> usize) -> Graph {
        let key = |node: Node| (self.objects.len() as u64 - u64::from(node)) * KEY_STEP;
        let [mut objects, mut references] = [(); 2].map(|()| Stream::default());
        for (index, &(class, bytes)) in self.objects.iter().enumerate() {
            objects.object(key(index as Node + 1), ClassIndex(class as u32), bytes);
        }
        for &(from, link, to) in &self.references {
            references.resume(key(from));
            references.reference(key(to), link.number().map_or(link, |it| Link::field(number(it))));
        }
        let mut classes = vec![LoggedClass::default(); self.classes.len()];
        classes[0].mirror = self.mirror.map(key);
        let log = GraphLog {
            streams: vec![references, objects],
            keys: key(0),
            classes,
            roots: self.roots.iter().map(|root| key(root.0)).zip(0..).collect(),
            origins: self.roots.iter().map(|root| root.1.into()).collect(),
            wanted: self.tracked.iter().map(|&node| Some(key(node))).collect(),
            ..GraphLog::default()
        };
        let loader = Arc::new(Loader::new(Id(1), "PluginLoader", "", Some(Id::BOOTSTRAP)));
        let class =
            |(name, id): (&&str, u64)| Some(Arc::new(Class::new(Id(id), name, loader.clone())));
        let classes = self.classes.iter().zip(FIRST_CLASS_ID..).map(class).collect();
        let fields = EveryField { names: &self.fields, number };
        let space = super::Space::new(usize::MAX, 2, |_| None);
        space.enter(|| Graph::build(log, classes, &[], &fields)).unwrap()
    }

    /// The kind of root, its class, each hop and the count.
    pub(super) fn words(trace: &Trace) -> String {
        let hops = trace.hops.iter().map(|hop| match &hop.via {
            Via::Root => hop.class.as_ref().unwrap().name.to_string(),
            Via::Field(field) => field.name.to_string(),
            Via::Element => "[]".into(),
            other => format!("{other:?}").to_lowercase(),
        });
        format!(
            "{:?}: {} x{}",
            trace.origin.kind,
            Vec::from_iter(hops).join(" "),
            trace.tally.count
        )
    }
}

pub(super) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Some of its objects have no path, and become roots of unknown kind.
pub(super) fn any_heap() -> impl Strategy<Value = Heap> {
    (1..40 as Node).prop_flat_map(|count| {
        let node = || 1..=count;
        let objects = prop::collection::vec((0..4usize, 1..60u64), count as usize);
        let references = prop::collection::vec((node(), 0..3usize, node()), 0..3 * count as usize);
        (objects, references, prop::collection::vec(node(), 0..3), node()).prop_map(
            |(objects, references, roots, mirror)| Heap {
                classes: vec!["A", "B", "C", "D"],
                fields: vec!["one", "two", "FINAL"],
                objects: objects.into_iter().map(|(class, words)| (class, 8 * words)).collect(),
                references: references
                    .into_iter()
                    .map(|(a, n, b)| (a, Link::field(n), b))
                    .collect(),
                roots: roots.into_iter().map(|root| (root, RootKind::Jvm)).collect(),
                mirror: Some(mirror),
                tracked: Vec::new(),
            },
        )
    })
}

/// The naive answer that the others are held to.
pub(super) fn reached_without(graph: &Graph, removed: &[Node]) -> BTreeSet<Node> {
    let mut reached = BTreeSet::new();
    let mut pending: Vec<_> = graph.roots.iter().map(|root| root.0).collect();
    while let Some(node) = pending.pop() {
        if node != 0 && !removed.contains(&node) && reached.insert(node) {
            pending.extend(&graph.targets[graph.edges(node)]);
            pending.push(graph.kind(node).mirror);
        }
    }
    reached
}
