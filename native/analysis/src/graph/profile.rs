//! A graph as the source of a profile.

use super::fields::FIRST_STATIC;
use super::memory::{Array, NoMemory, Result, TryPush};
use super::{Graph, Key, Link, Node, Origin};
use crate::profile::{
    self, Backlog, Bounds, ClassTraits, Counter, Label, Profile, Role, Seen, Source, Swept, Wanted,
};
use crate::{ClassIndex, Id, Visitor, jdk};
use rustc_hash::FxHashMap;

struct Marked<'g> {
    graph: &'g Graph,
    marks: Array<u8>,
    loaders: FxHashMap<Id, Node>,
    /// By type, whether it is a `ThreadLocal`.
    is_thread_local: Vec<bool>,
}

impl Graph {
    /// Its objects by path, with at most `limit` paths. The objects that the graph was asked about
    /// are the wanted ones.
    pub fn profile(&self, bounds: Bounds, limit: usize) -> Result<Profile> {
        let classes = self.classes();
        let wanted = Vec::from_iter(self.wanted.iter().map(|node| node.map(Key::from)));
        let traced = profile::trace(&mut Marked::of(self)?, Wanted::new(&wanted), bounds)?;
        let fields = |class: ClassIndex| {
            let fields = self.types[class.0 as usize].fields.iter();
            fields.map(|(link, field)| (link, field.clone())).collect()
        };
        Ok(traced.into_profile(&classes, fields, limit))
    }
}

impl Marked<'_> {
    fn of(graph: &Graph) -> Result<Marked<'_>> {
        let is_thread_local = |class: &crate::Class| class.is_subtype_of_any(jdk::THREAD_LOCALS);
        let types = graph.types.iter();
        let mut source = Marked {
            graph,
            marks: Array::touched(graph.objects.len())?,
            loaders: graph.loaders.iter().map(|(&node, loader)| (loader.id, node)).collect(),
            is_thread_local: types
                .map(|it| it.class.as_deref().is_some_and(is_thread_local))
                .collect(),
        };
        // A reference to an object that is not in the graph leads to node 0.
        source.claim(0);
        Ok(source)
    }
}

impl Source for Marked<'_> {
    type Error = NoMemory;

    fn classes(&self) -> Vec<ClassTraits> {
        let names = self.graph.types.iter().map(|kind| Some(&kind.class.as_ref()?.name));
        names.map(|name| ClassTraits::of(name.map(|it| it.as_bytes()))).collect()
    }

    fn first_static(&self) -> usize {
        FIRST_STATIC
    }

    fn roots(&mut self) -> Vec<(Origin, Vec<Key>)> {
        let runs = self.graph.roots.chunk_by(|a, b| a.1 == b.1);
        let keys = |run: &[(Node, u32)]| run.iter().map(|root| root.0.into()).collect();
        runs.map(|run| (self.graph.origin(run[0].1).clone(), keys(run))).collect()
    }

    fn claim(&mut self, object: Key) -> bool {
        std::mem::replace(&mut self.marks[object as usize], 1) == 0
    }

    fn is_claimed(&self, object: Key) -> bool {
        self.marks[object as usize] != 0
    }

    fn read(&mut self, object: Key) -> Result<Seen> {
        let (graph, node) = (self.graph, object as Node);
        let kind = graph.objects.kind(node);
        let role = match graph.mirrors.get(&node) {
            Some(&class) => Role::Mirror(Some(ClassIndex(class))),
            None if graph.loaders.contains_key(&node) => Role::Loader,
            None if self.is_thread_local[kind as usize] => Role::ThreadLocal,
            None if jdk::THREAD_LOCAL_ENTRIES.contains(&graph.class_name(node)) => {
                graph.referent(node).map_or(Role::Plain, |key| Role::Entry(key.into()))
            }
            None => Role::Plain,
        };
        let (bytes, slots) = (graph.bytes(node), graph.edges(node).len());
        Ok(Seen { class: ClassIndex(kind), bytes, slots, role })
    }

    fn references(&mut self, object: Key, all: &mut Vec<(Key, Link)>) {
        let graph = self.graph;
        let edges = graph.edges(object as Node);
        all.extend(edges.map(|edge| (graph.targets[edge].into(), graph.links[edge])));
    }

    fn mirror(&self, class: ClassIndex) -> Option<Key> {
        Some(self.graph.types[class.0 as usize].mirror.into())
    }

    fn keeper(&mut self, mirror: Key) -> Option<Key> {
        let kind = &self.graph.types[self.graph.mirrors[&(mirror as Node)] as usize];
        let class = kind.class.as_ref().filter(|class| !class.is_hidden());
        let loader = class.and_then(|class| self.loaders.get(&class.loader.id));
        (kind.held != 0).then(|| loader.map_or(mirror, |&loader| loader.into()))
    }

    fn sweep(
        &mut self,
        holders: &[(Key, Label)],
        mut counter: Counter,
        backlog: &mut Backlog,
        room: usize,
    ) -> Result<Swept> {
        let wanted = backlog.wanted();
        let (graph, mut swept, mut pending) = (self.graph, Swept::default(), holders.to_vec());
        while let Some((holder, from)) = pending.pop() {
            for edge in graph.edges(holder as Node) {
                let (object, link) = (graph.targets[edge].into(), graph.links[edge]);
                if link == Link::SOFT && swept.put_off.len() < room {
                    swept.put_off.push((object, from.by(link)));
                } else if self.claim(object) {
                    let seen = self.read(object)?;
                    let at = counter.object(from.by(link), seen.class, seen.bytes);
                    swept.found.extend(wanted.position(object).map(|position| (position, at)));
                    let is_special = matches!(seen.role, Role::Mirror(_) | Role::Loader);
                    (if is_special { &mut swept.special } else { &mut pending })
                        .try_push((object, at))?;
                }
            }
        }
        Ok(swept)
    }
}

#[cfg(test)]
mod restless;
#[cfg(test)]
mod tests;
