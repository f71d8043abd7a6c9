//! The best path to each object: from the kind of root that is easiest to break, then the shortest.

use super::memory::{Array, NoMemory, Result, TryPush};
use super::{Graph, Link, Node, RootKind};
use crate::{Class, Id};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::sync::Arc;

/// These four stand in a node's place in `parents`, for an object that has no parent.
const UNREACHED: Node = 0;
const ROOT: Node = Node::MAX;
const INSIDE: Node = Node::MAX - 1;
const BLOCKED: Node = Node::MAX - 2;

/// The holders that do not count. No path goes through one.
#[derive(Default)]
pub struct Ignored {
    /// Each a class's name, and that of a field which it declares or inherits.
    pub fields: Vec<(String, String)>,
    /// The names of threads.
    pub threads: FxHashSet<String>,
    /// Single objects.
    pub objects: Vec<Node>,
    /// All soft references.
    pub soft: bool,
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

    pub(super) fn is_inside(&self, node: Node) -> bool {
        self.parents[node as usize] == INSIDE
    }
}

struct Search<'g> {
    graph: &'g Graph,
    tree: Tree,
    queue: VecDeque<Node>,
    /// Soft references, which wait until the strong paths of their kind of root are known.
    soft: Vec<(Node, Node, RootKind)>,
    allows_soft: bool,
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
        let (origins, gates) = Default::default();
        let mut search = Search {
            graph: self,
            tree: Tree { parents, links, origins, gates },
            queue: VecDeque::new(),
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
        classes.chain(graph.roots.iter().copied().filter(|root| !is_ignored(root.1))).collect()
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
            }
            (INSIDE, _) => return self.tree.gates.try_push(gate),
            _ => return Ok(()),
        }
        if self.queue.len() == self.queue.capacity() {
            self.queue.try_reserve(1).map_err(|_| NoMemory)?;
        }
        self.queue.push_back(gate.to);
        Ok(())
    }

    fn drain(&mut self, kind: RootKind, is_soft: bool) -> Result<()> {
        let graph = self.graph;
        let blocks_fields = !(self.instance_fields.is_empty() && self.static_fields.is_empty());
        while let Some(node) = self.queue.pop_front() {
            for (to, link) in graph.held(node) {
                match link {
                    Link::SOFT if self.allows_soft => {}
                    Link::SOFT if !is_soft => self.soft.try_push((node, to, kind))?,
                    _ if blocks_fields && self.is_blocked(node, link) => {}
                    _ => self.offer(Gate { holder: Holder::Object(node, link), to, kind })?,
                }
            }
        }
        Ok(())
    }

    fn is_blocked(&self, node: Node, link: Link) -> bool {
        self.instance_fields.contains(&(self.graph.objects.kind(node), link))
            || self.static_fields.contains(&(node, link))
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
