//! A path from a root, with the names of its classes and fields.

use super::search::{Holder, Tree};
use super::{Edge, Field, Graph, Link, Node, Origin, RootKind, has_prefix};
use crate::{Class, Loader, Tally, jdk};
use std::collections::VecDeque;
use std::sync::Arc;

/// A longer path keeps this many hops at each end.
const HOPS_AT_AN_END: usize = 100;

/// How a path gets to its next object.
#[derive(Clone, Debug)]
pub enum Via {
    /// It starts there.
    Root,
    /// By a field.
    Field(Field),
    /// By an array's element.
    Element,
    /// From an instance to its class.
    Class,
    /// By a soft reference's referent.
    Soft,
    /// By a reference that only the JVM has, or a field that it has added and does not name.
    Jvm,
    /// By hops that are left out.
    Gap,
    /// From a `Class` object to its loader. Only a profile has this step and the next.
    Loader,
    /// From a loader to one of its classes.
    ClassOfLoader,
}

/// What a weak reference on a path refers to, such as the key of a `WeakHashMap`'s entry.
#[derive(Debug)]
pub struct WeakKey {
    /// The referent's class.
    pub class: Option<Arc<Class>>,
    /// For a `ThreadLocal` or `ClassValue` the field that has it, a static one if there is any.
    pub field: Option<Field>,
    /// Whether it is alive only through what the path leads to.
    pub is_inside: bool,
}

/// One object of a path.
#[derive(Debug)]
pub struct Hop {
    /// How the one before holds it.
    pub via: Via,
    /// Which reference of the graph that is.
    pub edge: Edge,
    /// Its class.
    pub class: Option<Arc<Class>>,
    /// The class that it is the `Class` object of.
    pub mirrored: Option<Arc<Class>>,
    /// The loader that it is.
    pub loader: Option<Arc<Loader>>,
    /// How many hops in a row this stands for.
    pub repeats: u64,
    /// `None` unless it is a weak reference whose referent is alive.
    pub key: Option<WeakKey>,
    /// Whether it is the target, or part of what has to go with the target.
    pub is_inside: bool,
    /// If the graph shows keys, the one under which a map has the object.
    pub map_key: Option<Box<str>>,
    /// If the graph shows keys, the object's own name.
    pub name: Option<Box<str>>,
}

/// A path that stands for all that are like it.
#[derive(Debug)]
pub struct Trace {
    /// Its root.
    pub origin: Origin,
    /// From the root on.
    pub hops: Vec<Hop>,
    /// How many paths it stands for, and the bytes of the objects at their ends.
    pub tally: Tally,
    /// What those objects keep alive.
    pub retained: u64,
}

/// Makes the traces of one search.
pub(super) struct Tracer<'g> {
    pub(super) graph: &'g Graph,
    pub(super) tree: &'g Tree,
}

/// A hop before it has names. A gap has no holder.
#[derive(Clone, Copy)]
struct Run {
    holder: Option<Holder>,
    node: Node,
    repeats: u64,
}

impl Graph {
    /// How `holder` has a reference with that link.
    pub(super) fn via(&self, holder: Node, link: Link) -> Via {
        match link {
            Link::ELEMENT => Via::Element,
            Link::CLASS => Via::Class,
            Link::SOFT => Via::Soft,
            _ => self.field(holder, link).cloned().map_or(Via::Jvm, Via::Field),
        }
    }

    /// The hop to `node`, as far as it does not depend on the rest of a path. A gap has no holder.
    pub(super) fn hop(&self, holder: Option<Holder>, node: Node) -> Hop {
        let (via, map_key) = match holder {
            None => (Via::Gap, None),
            Some(Holder::Root(_)) => (Via::Root, None),
            Some(Holder::Object(parent, link)) => {
                (self.via(parent, link), self.texts().and_then(|it| it.map_key(parent, link)))
            }
        };
        Hop {
            via,
            edge: Edge::new(holder, node),
            class: self.kind(node).class.clone(),
            mirrored: self.mirrored(node).cloned(),
            loader: self.loaders.get(&node).cloned(),
            repeats: 1,
            key: None,
            is_inside: false,
            map_key,
            name: self.texts().and_then(|texts| texts.name(node)),
        }
    }
}

impl Tracer<'_> {
    /// The path to an object that the search reached.
    pub(super) fn to(&self, node: Node, tally: Tally, retained: u64) -> Trace {
        self.along(node, |node| self.tree.holder(node), tally, retained)
    }

    /// The path that `holder` leads back along, from `end` to a root.
    pub(super) fn along(
        &self,
        end: Node,
        holder: impl Fn(Node) -> Option<Holder>,
        tally: Tally,
        retained: u64,
    ) -> Trace {
        let (mut near, mut far, mut skipped) = (Vec::new(), VecDeque::<Run>::new(), 0);
        let mut run = Run { holder: holder(end), node: end, repeats: 1 };
        while let Some(Holder::Object(node, link)) = run.holder {
            let above = Run { holder: holder(node), node, repeats: 1 };
            let is_repeat = matches!(above.holder, Some(Holder::Object(_, its)) if its == link)
                && self.graph.objects.kind(node) == self.graph.objects.kind(run.node)
                && !self.graph.mirrors.contains_key(&node)
                && self.tree.is_inside(node) == self.tree.is_inside(run.node);
            if is_repeat {
                run = Run { holder: above.holder, repeats: run.repeats + 1, ..run };
            } else if near.len() < HOPS_AT_AN_END {
                near.push(std::mem::replace(&mut run, above));
            } else {
                far.push_back(std::mem::replace(&mut run, above));
                if far.len() > HOPS_AT_AN_END {
                    skipped += far.pop_front().map_or(0, |run| run.repeats);
                }
            }
        }
        if let (1.., Some(&Run { holder: Some(Holder::Object(node, _)), .. })) =
            (skipped, near.last())
        {
            near.push(Run { holder: None, node, repeats: skipped });
        }
        let origin = match run.holder {
            Some(Holder::Root(origin)) => self.graph.origin(origin).clone(),
            _ => RootKind::Unknown.into(),
        };
        let runs = near.into_iter().chain(far).chain([run]).rev();
        Trace { origin, hops: runs.map(|run| self.hop(run)).collect(), tally, retained }
    }

    fn hop(&self, Run { holder, node, repeats }: Run) -> Hop {
        let (graph, hop) = (self.graph, self.graph.hop(holder, node));
        let paired_key = || {
            let (texts, Holder::Object(array, Link::ELEMENT)) = graph.texts().zip(holder)? else {
                return None;
            };
            let Holder::Object(map, _) = self.tree.holder(array)? else { return None };
            jdk::PAIRED_MAPS
                .contains(&graph.class_name(map))
                .then(|| texts.paired_key(array, node))?
        };
        Hop {
            repeats,
            key: self.weakly_held(node).map(|key| self.key(key)),
            is_inside: self.tree.is_inside(node),
            map_key: hop.map_key.or_else(paired_key),
            ..hop
        }
    }

    /// The referent of `node`, if it is a weak reference. From JDK 25 on, a `ClassValue`'s entry
    /// has a weak reference in place of being one, so for such an entry it looks one step further.
    fn weakly_held(&self, node: Node) -> Option<Node> {
        let graph = self.graph;
        let is_entry = jdk::CLASS_VALUE_ENTRIES.contains(&graph.class_name(node));
        let parts = graph.edges(node).take_while(|_| is_entry).map(|edge| graph.targets[edge]);
        let versions = parts.filter_map(|part| graph.referent(part));
        let mut versions =
            versions.filter(|&it| has_prefix(graph.class_name(it), jdk::CLASS_VALUES));
        graph.referent(node).or_else(|| versions.next())
    }

    fn key(&self, referent: Node) -> WeakKey {
        let graph = self.graph;
        let edge = |holder, held| graph.edges(holder).find(|&edge| graph.targets[edge] == held);
        // A `ClassValue` has inner objects that stand for it.
        let key = has_prefix(graph.class_name(referent), jdk::CLASS_VALUES).then(|| {
            let mut owners = graph.instances(|class| class.is_subtype_of_any(jdk::CLASS_VALUES));
            owners.find(|&owner| edge(owner, referent).is_some())
        });
        let key = key.flatten().unwrap_or(referent);
        let field_of = |holder| graph.field(holder, graph.links[edge(holder, key)?]);
        let is_named = |class: &Class| class.is_subtype_of_any(jdk::KEYS_NAMED_BY_FIELD);
        let class = graph.kind(key).class.clone();
        let field = class.as_deref().filter(|class| is_named(class)).and_then(|_| {
            let mirrors = graph.types.iter().map(|kind| kind.mirror);
            mirrors
                .chain(graph.nodes())
                .filter_map(field_of)
                .find(|field| !has_prefix(&field.owner.name, jdk::CLASS_VALUES))
                .cloned()
        });
        WeakKey { class, field, is_inside: self.tree.holder(key).is_none() }
    }
}
