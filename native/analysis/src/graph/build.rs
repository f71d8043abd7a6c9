//! Turns a log into a graph.

use super::contents::Excerpts;
use super::copies::Copies;
use super::explorer::Index;
use super::fields::FieldTable;
use super::memory::{Array, Result, TryPush};
use super::numbering::Keys;
use super::objects::Objects;
use super::passes::{Part, read_objects};
use super::pathless::{Kept, Reach};
use super::{FieldSource, Graph, GraphLog, Key, Node, RootKind, Type, has_prefix};
use crate::{Class, Id, Loader, Tally, jdk};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

fn is_permanent(class: &Class) -> bool {
    let loader = &class.loader;
    let is_builtin = has_prefix(&loader.class_name, jdk::PERMANENT_LOADER_PREFIXES);
    (loader.id == Id::BOOTSTRAP || is_builtin) && !class.is_hidden()
}

impl Graph {
    /// A graph has at most this many objects, and at most this many references.
    pub const MAX_COUNT: u64 = u32::MAX as u64 - 8;

    /// `classes` are the records of the log's classes. The graph copies what it needs of
    /// `fields`. An object with no path to it gets a root of unknown kind.
    pub fn build(
        log: GraphLog,
        classes: Vec<Option<Arc<Class>>>,
        loaders: &[Arc<Loader>],
        fields: &dyn FieldSource,
    ) -> Result<Graph> {
        let (mut graph, mut reach) = Graph::assemble(log, classes, loaders, fields)?;
        graph.root_the_rest(&mut reach)?;
        graph.sort_roots();
        Ok(graph)
    }

    /// As `build`, for a log that has dead objects too. It drops those with no path to them, unless
    /// the log `is_partial` and may lack that path. The instances of the classes that pass
    /// `is_held_unseen` are alive in any case.
    pub fn build_without_garbage(
        log: GraphLog,
        (classes, loaders): (Vec<Option<Arc<Class>>>, &[Arc<Loader>]),
        fields: &dyn FieldSource,
        is_held_unseen: impl Fn(&Class) -> bool,
        is_partial: bool,
    ) -> Result<(Graph, Kept, Tally)> {
        let (mut graph, mut reach) = Graph::assemble(log, classes, loaders, fields)?;
        let mut unseen = Vec::new();
        graph.instances(is_held_unseen).try_for_each(|node| unseen.try_push(node))?;
        graph.root_unreached(&mut reach, unseen, RootKind::Jvm)?;
        if is_partial {
            graph.root_the_rest(&mut reach)?;
        }
        let (all, kept) = (graph.total(), graph.keep_reached(reach)?);
        graph.sort_roots();
        let left = graph.total();
        Ok((graph, kept, Tally { count: all.count - left.count, bytes: all.bytes - left.bytes }))
    }

    fn assemble(
        mut log: GraphLog,
        classes: Vec<Option<Arc<Class>>>,
        loaders: &[Arc<Loader>],
        fields: &dyn FieldSource,
    ) -> Result<(Graph, Reach)> {
        let count = 1 + log.streams.iter().map(|it| it.objects as usize).sum::<usize>();
        let mut parts = Part::all(std::mem::take(&mut log.streams));
        let (mut objects, mut first) = (Objects::new(count)?, Array::dense(count + 1)?);
        let numbering = read_objects(&mut parts, Keys::below(log.keys)?, &mut objects, &mut first)?;
        let references = first[count] as usize;
        let node = |key| numbering.node(key);
        let records: FxHashMap<_, _> = loaders.iter().map(|loader| (loader.id, loader)).collect();
        let loader = |(id, key): &(Id, Key)| Some((node(*key)?, Arc::clone(records.get(id)?)));
        let root = |&(key, origin)| Some((node(key)?, origin));
        let mut graph = Graph {
            objects,
            first,
            targets: Array::dense(references)?,
            links: Array::dense(references)?,
            referents: Vec::new(),
            roots: log.roots.iter().filter_map(root).collect(),
            origins: std::mem::take(&mut log.origins),
            types: Vec::new(),
            mirrors: FxHashMap::default(),
            loaders: log.loaders.iter().filter_map(loader).collect(),
            wanted: log.wanted.iter().map(|key| key.and_then(node)).collect(),
            total: OnceLock::new(),
            copies: OnceLock::new(),
            contents: None,
            index: Index::default(),
        };
        let mirrors = log.classes.iter().map(|class| class.mirror.and_then(node));
        graph.add_types(classes.into_iter().zip(mirrors));
        let finalizable = graph.add_references(parts, &numbering, fields)?;
        if let Some(hashes) = log.hashes {
            graph.copies = Copies::of(&graph, hashes, node)?.into();
        }
        if let Some(excerpts) = log.excerpts {
            graph.show_keys(Arc::new(Excerpts::new(excerpts, count, node)?));
        }
        drop(numbering);
        // A finalizer counts as a holder only of what nothing else holds. If it held every
        // finalizable object, none of them would count towards the retained size of its real owner.
        let mut reach = graph.reach_from_roots()?;
        graph.root_unreached(&mut reach, finalizable, RootKind::Finalizer)?;
        Ok((graph, reach))
    }

    fn sort_roots(&mut self) {
        // The oldest class comes first, so that an object which many classes share has the same
        // path in every graph.
        let mut roots = std::mem::take(&mut self.roots);
        roots.sort_by_cached_key(|&(root, origin)| {
            (self.origin(origin).kind, self.mirrored(root).map(|class| class.id))
        });
        self.roots = roots;
    }

    pub(super) fn add_origin(&mut self, kind: RootKind) -> u32 {
        self.origins.push(kind.into());
        self.origins.len() as u32 - 1
    }

    fn add_types(&mut self, classes: impl Iterator<Item = (Option<Arc<Class>>, Option<Node>)>) {
        let origin = self.add_origin(RootKind::Class);
        let mut names = FxHashMap::default();
        for (position, (class, mirror)) in (0..).zip(classes) {
            let name = class.as_ref().map(|class| class.name.clone());
            let name = *names.entry(name).or_insert(position);
            let is_root = class.as_deref().is_some_and(is_permanent);
            self.mirrors.extend(mirror.map(|mirror| (mirror, position)));
            self.roots.extend(mirror.filter(|_| is_root).map(|mirror| (mirror, origin)));
            let mirror = mirror.unwrap_or(0);
            let held = if is_root { 0 } else { mirror };
            self.types.push(Type { class, fields: FieldTable::default(), name, mirror, held });
        }
    }
}
