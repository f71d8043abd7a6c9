//! Turns a log into a graph, in three passes over its streams.
//!
//! Objects are numbered in the order in which the engine met them. Each is then near its holder, so
//! the passes, and every search after them, go through memory mostly in order.

use super::contents::Excerpts;
use super::copies::Copies;
use super::explorer::Index;
use super::fields::{FieldTable, Renumbering};
use super::memory::{Array, Result, TryPush};
use super::numbering::{Keys, Numbering};
use super::objects::Objects;
use super::pathless::{Kept, Reach};
use super::stream::Entry;
use super::{FieldSource, Graph, GraphLog, Key, Link, Node, RootKind, Stream, Type, has_prefix};
use crate::{Class, Id, Loader, Tally, jdk};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// A block of a stream, with how many of its words are written.
type Block = (Array<u64>, usize);

/// The first two passes, which number the objects and count the references of each. Afterwards
/// `first[node + 1]` is where the references of `node` are to start, and the last element of
/// `first` is the count of all references.
fn read_objects(
    blocks: &[Block],
    mut keys: Keys,
    objects: &mut Objects,
    first: &mut [u32],
) -> Result<Numbering> {
    let words = || blocks.iter().map(|(block, used)| &block[..*used]);
    let (mut node, mut resumed, mut is_resumed) = (0, Vec::<(Key, u32)>::new(), false);
    for words in words() {
        for &word in words {
            match Entry::of(word) {
                Entry::Object { key, class, words } => {
                    (node, is_resumed) = (node + 1, false);
                    keys.add(key);
                    objects.set(node, class, words)?;
                }
                Entry::Size(words) => objects.set(node, objects.kind(node), words)?,
                Entry::Resumed(key) => resumed.try_push((key, 0)).map(|()| is_resumed = true)?,
                Entry::Reference(_, Link::WEAK | Link::FINAL) => {}
                Entry::Reference(..) => match resumed.last_mut().filter(|_| is_resumed) {
                    Some((_, count)) => *count += 1,
                    None => first[node as usize + 2] += 1,
                },
            }
        }
    }
    let (mut numbering, mut node) = (Numbering::new(keys)?, 0);
    words().flatten().for_each(|&word| {
        if let Entry::Object { key, .. } = Entry::of(word) {
            node += 1;
            numbering.set(key, node);
        }
    });
    for (key, count) in resumed {
        first[numbering.node(key).unwrap_or(0) as usize + 2] += count;
    }
    let mut sum = 0;
    for first in first {
        sum += *first;
        *first = sum;
    }
    Ok(numbering)
}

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
        let blocks: Vec<_> = log.streams.drain(..).flat_map(Stream::into_blocks).collect();
        let (mut objects, mut first) = (Objects::new(count)?, Array::touched(count + 2)?);
        let numbering = read_objects(&blocks, Keys::below(log.keys)?, &mut objects, &mut first)?;
        let references = first[count + 1] as usize;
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
            copies: OnceLock::new(),
            contents: None,
            index: Index::default(),
        };
        let mirrors = log.classes.iter().map(|class| class.mirror.and_then(node));
        graph.add_types(classes.into_iter().zip(mirrors));
        let finalizable = graph.add_references(blocks, &numbering, fields)?;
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

    /// The third pass, which writes the references. It frees the blocks as it goes, and returns
    /// the objects that have yet to be finalized.
    fn add_references(
        &mut self,
        blocks: Vec<Block>,
        numbering: &Numbering,
        fields: &dyn FieldSource,
    ) -> Result<Vec<Node>> {
        let (first, targets, links) = (&mut *self.first, &mut *self.targets, &mut *self.links);
        let mut renumbering = Renumbering::new(fields, &mut self.types, &self.mirrors);
        let (mut last, mut node, mut kind, mut finalizable) = (0, 0, 0, Vec::new());
        for (block, used) in blocks {
            for &word in &block[..used] {
                match Entry::of(word) {
                    Entry::Object { class, .. } => (last, node, kind) = (last + 1, last + 1, class),
                    Entry::Resumed(key) => {
                        node = numbering.node(key).unwrap_or(0);
                        kind = self.objects.kind(node);
                    }
                    Entry::Size(_) => {}
                    Entry::Reference(key, link) => match (numbering.node(key), link) {
                        (None, Link::WEAK | Link::FINAL) => {}
                        (Some(target), Link::WEAK) => self.referents.try_push((node, target))?,
                        (Some(target), Link::FINAL) => finalizable.try_push(target)?,
                        (target, _) => {
                            let edge = first[node as usize + 1] as usize;
                            first[node as usize + 1] += 1;
                            let link = renumbering.link(node, kind, link);
                            (targets[edge], links[edge]) =
                                target.map_or((node, Link::LOST), |it| (it, link));
                        }
                    },
                }
            }
        }
        self.referents.sort_unstable();
        Ok(finalizable)
    }
}
