//! The best path to each object: from the kind of root that is easiest to break, then the shortest.

use super::memory::{Array, NodeSet, Result, TryPush};
use super::soft::SoftlyHeld;
use super::{Graph, Link, Node, RootKind};
use crate::{Class, Id};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// These four stand in a node's place in `parents`, for an object that has no parent.
const UNREACHED: Node = 0;
const ROOT: Node = Node::MAX;
const INSIDE: Node = Node::MAX - 1;
const BLOCKED: Node = Node::MAX - 2;

/// The holders that do not count. No path goes through one.
#[derive(Clone, Default)]
pub struct Ignored {
    /// Each a class's name, and that of a field which it declares or inherits.
    pub fields: Vec<(String, String)>,
    /// The names of threads.
    pub threads: FxHashSet<String>,
    /// Single objects.
    pub objects: Vec<Node>,
    /// All soft references.
    pub soft: bool,
    /// Single references and roots.
    pub cut: Cut,
}

/// The references and roots that a search takes as gone.
#[derive(Clone, Default)]
pub struct Cut {
    /// Each a holder, its link, and the [`super::Type::name`] of what it holds by that.
    pub(super) links: FxHashSet<(Node, Link, u32)>,
    /// Each with the position of its origin.
    pub(super) roots: FxHashSet<(Node, u32)>,
    /// If it is set, so is each reference that does not count by it.
    pub(super) soft: Option<Arc<SoftlyHeld>>,
}

/// What holds an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    /// A root, by the position of its origin.
    Root(u32),
    Object(Node, Link),
}

/// A reference from the objects that were reached to one that was declared inside.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub(super) holder: Holder,
    pub(super) to: Node,
    pub(super) kind: RootKind,
}

pub(super) struct Tree {
    parents: Array<Node>,
    links: Array<Link>,
    origins: FxHashMap<Node, u32>,
    /// The roots that start a path, each with its origin, in the order in which they were reached.
    pub(super) roots: Vec<(Node, u32)>,
    /// Its first `reached` places have the objects that were reached, at first in that order.
    order: Array<Node>,
    reached: usize,
    /// The references into the inside, those with the best path first.
    pub(super) gates: Vec<Gate>,
}

impl Tree {
    /// `None` unless the search reached `node`.
    pub(super) fn holder(&self, node: Node) -> Option<Holder> {
        match self.parents[node as usize] {
            UNREACHED | INSIDE | BLOCKED => None,
            ROOT => Some(Holder::Root(self.origins[&node])),
            parent => Some(Holder::Object(parent, self.links[node as usize])),
        }
    }

    /// Whether the best path to `node` ends with that link of `parent`.
    #[inline(always)]
    pub(super) fn is_child(&self, parent: Node, link: Link, node: Node) -> bool {
        self.parents[node as usize] == parent && self.links[node as usize] == link
    }

    /// The object before `node` on its path; 0 for a root. `node` must have been reached.
    #[inline(always)]
    pub(super) fn parent(&self, node: Node) -> Node {
        Some(self.parents[node as usize]).filter(|&parent| parent != ROOT).unwrap_or(0)
    }

    /// The objects that the search reached. Each comes after its holder.
    pub(super) fn reached(&self) -> &[Node] {
        &self.order[..self.reached]
    }

    /// Puts the objects that were reached in the order of their nodes, as far as each can still come
    /// after its holder. A pass over them then goes through memory in order.
    pub(super) fn sort_reached(&mut self) -> Result<()> {
        let (mut placed, mut end) = (NodeSet::new(self.parents.len())?, 0);
        placed.insert(0);
        for mut node in 1..self.parents.len() as Node {
            if matches!(self.parents[node as usize], UNREACHED | INSIDE | BLOCKED) {
                continue;
            }
            let start = end;
            while placed.insert(node) {
                self.order[end] = node;
                (end, node) = (end + 1, self.parent(node));
            }
            if end - start > 1 {
                self.order[start..end].reverse();
            }
        }
        Ok(())
    }

    /// The objects whose best path ends with that link.
    pub(super) fn reached_by(&self, link: Link) -> impl Iterator<Item = Node> {
        let nodes = (0..).zip(self.links.iter()).filter(move |it| *it.1 == link).map(|it| it.0);
        nodes.filter(|&node| matches!(self.holder(node), Some(Holder::Object(..))))
    }

    pub(super) fn is_inside(&self, node: Node) -> bool {
        self.parents[node as usize] == INSIDE
    }
}

struct Search<'g> {
    graph: &'g Graph,
    tree: Tree,
    /// How many of the objects that were reached have had their references followed.
    done: usize,
    /// Soft references, which wait until the strong paths of their kind of root are known.
    soft: Vec<(Node, Node, RootKind)>,
    allows_soft: bool,
    cut: &'g Cut,
    /// The ignored fields. An instance field goes by the position of its holder's type, and a
    /// static one by its `Class` object.
    instance_fields: FxHashSet<(u32, Link)>,
    static_fields: FxHashSet<(Node, Link)>,
}

impl Graph {
    /// Searches all but what lies in or behind `inside`.
    pub(super) fn search(
        &self,
        inside: impl IntoIterator<Item = Node>,
        ignored: &Ignored,
    ) -> Result<Tree> {
        let count = self.objects.len();
        let (parents, links) = (Array::touched(count)?, Array::touched(count)?);
        let (origins, roots, gates) = Default::default();
        let mut search = Search {
            graph: self,
            tree: Tree {
                parents,
                links,
                origins,
                roots,
                order: Array::dense(count)?,
                reached: 0,
                gates,
            },
            done: 0,
            cut: &ignored.cut,
            soft: Vec::new(),
            allows_soft: ignored.soft,
            instance_fields: FxHashSet::default(),
            static_fields: FxHashSet::default(),
        };
        inside.into_iter().for_each(|node| search.tree.parents[node as usize] = INSIDE);
        search.block_fields(ignored);
        let roots = search.roots(ignored);

        // Static fields and threads are searched together, so the shorter path from either wins.
        let rank = |&(_, origin): &(Node, u32)| self.origin(origin).kind.max(RootKind::Thread);
        for roots in roots.chunk_by(|one, other| rank(one) == rank(other)) {
            let kind = rank(&roots[0]);
            if kind >= RootKind::Caller {
                search.follow_soft()?;
            }
            for &(root, origin) in roots {
                search.offer(Gate { holder: Holder::Root(origin), to: root, kind })?;
            }
            search.drain(kind, false)?;
        }
        search.follow_soft().map(|()| search.tree)
    }

    /// The classes of the loaders that the caller runs in or has at hand. Such a loader is no leak,
    /// so a path reads best from the static field on, as it does for the application's loader.
    fn callers_classes(&self) -> impl Iterator<Item = Node> {
        let roots = self.roots.iter().filter(|root| self.origin(root.1).kind == RootKind::Caller);
        let loader = |&(root, _): &(Node, u32)| {
            self.mirrored(root).map(|class| &class.loader).or(self.loaders.get(&root))
        };
        let parents: FxHashMap<Id, _> =
            self.loaders.values().map(|loader| (loader.id, loader.parent)).collect();
        let mut ids = FxHashSet::default();
        for mut next in roots.filter_map(loader).map(|loader| Some(loader.id)) {
            while let Some(id) = next.filter(|&id| ids.insert(id)) {
                next = parents.get(&id).copied().flatten();
            }
        }
        let is_theirs = move |class: &Class| ids.contains(&class.loader.id) && !class.is_hidden();
        let types = self.types.iter().filter(|kind| kind.held != 0);
        types
            .filter(move |kind| kind.class.as_deref().is_some_and(&is_theirs))
            .map(|kind| kind.held)
    }
}

impl Search<'_> {
    fn block_fields(&mut self, ignored: &Ignored) {
        for (class_name, field_name) in &ignored.fields {
            let is_named = |class: &Arc<Class>| *class.name == **class_name;
            for (position, kind) in (0..).zip(&self.graph.types) {
                let Some(class) = &kind.class else { continue };
                if !is_named(class) && !class.ancestors().into_iter().any(is_named) {
                    continue;
                }
                let named = kind.fields.iter().filter(|(_, field)| *field.name == **field_name);
                for (link, field) in named {
                    match field.is_static {
                        true => self.static_fields.insert((kind.mirror, link)),
                        false => self.instance_fields.insert((position, link)),
                    };
                }
            }
        }
    }

    /// Blocks the ignored objects and threads, and returns the roots that are left, best first.
    fn roots(&mut self, ignored: &Ignored) -> Vec<(Node, u32)> {
        let (graph, parents) = (self.graph, &mut self.tree.parents);
        let is_ignored = |origin| {
            graph
                .origin(origin)
                .thread
                .as_deref()
                .is_some_and(|name| ignored.threads.contains(name))
        };
        let threads = graph.roots.iter().filter(|&&(_, origin)| {
            graph.origin(origin).kind == RootKind::Thread && is_ignored(origin)
        });
        for &node in threads.map(|(thread, _)| thread).chain(&ignored.objects) {
            parents[node as usize] = BLOCKED;
        }
        let class = graph.origins.iter().position(|origin| origin.kind == RootKind::Class);
        let classes = graph.callers_classes().filter(|&node| parents[node as usize] != INSIDE);
        let classes = classes.filter_map(|node| Some((node, class? as u32)));
        let others = graph.roots.iter().copied().filter(|root| !is_ignored(root.1));
        classes.chain(others).filter(|root| !ignored.cut.roots.contains(root)).collect()
    }

    #[inline(always)]
    fn offer(&mut self, gate: Gate) -> Result<()> {
        let to = gate.to as usize;
        match (self.tree.parents[to], gate.holder) {
            (UNREACHED, Holder::Object(parent, link)) => {
                (self.tree.parents[to], self.tree.links[to]) = (parent, link);
            }
            (UNREACHED, Holder::Root(origin)) => {
                self.tree.parents[to] = ROOT;
                self.tree.origins.insert(gate.to, origin);
                self.tree.roots.try_push((gate.to, origin))?;
            }
            (INSIDE, _) => return self.tree.gates.try_push(gate),
            _ => return Ok(()),
        }
        self.tree.order[self.tree.reached] = gate.to;
        self.tree.reached += 1;
        Ok(())
    }

    fn drain(&mut self, kind: RootKind, is_soft: bool) -> Result<()> {
        let graph = self.graph;
        let blocks = !(self.instance_fields.is_empty()
            && self.static_fields.is_empty()
            && self.cut.links.is_empty()
            && self.cut.soft.is_none());
        while let Some(&node) = self.tree.reached().get(self.done) {
            self.done += 1;
            graph.prefetch_held(&self.tree.reached()[self.done..]);
            for (to, link) in graph.held(node) {
                match link {
                    _ if blocks && self.is_blocked(node, link, to) => {}
                    Link::SOFT if self.allows_soft => {}
                    Link::SOFT if !is_soft => self.soft.try_push((node, to, kind))?,

                    _ => self.offer(Gate { holder: Holder::Object(node, link), to, kind })?,
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn is_blocked(&self, node: Node, link: Link, to: Node) -> bool {
        let (graph, Cut { links, soft, .. }) = (self.graph, self.cut);
        self.instance_fields.contains(&(graph.objects.kind(node), link))
            || self.static_fields.contains(&(node, link))
            || (!links.is_empty() && links.contains(&(node, link, graph.kind(to).name)))
            || soft.as_ref().is_some_and(|soft| !soft.counts(node, link, to))
    }

    fn follow_soft(&mut self) -> Result<()> {
        let soft = std::mem::take(&mut self.soft);
        for references in soft.chunk_by(|one, other| one.2 == other.2) {
            for &(node, to, kind) in references {
                self.offer(Gate { holder: Holder::Object(node, Link::SOFT), to, kind })?;
            }
            self.drain(references[0].2, true)?;
        }
        Ok(())
    }
}
