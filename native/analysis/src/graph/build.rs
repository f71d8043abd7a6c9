//! Turns a recording into a graph, in three passes over its streams.

use super::memory::{Result, TryPush, zeros};
use super::recording::Entry;
use super::{Graph, Key, Link, Node, Recording, RootKind, Stream, Type};
use crate::{Class, Id, Loader};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The JDK's own loaders, which are never collected.
const PERMANENT_LOADERS: [&str; 2] = ["jdk.internal.loader.ClassLoaders$", "sun.misc.Launcher$"];
const PAGE_SHIFT: u32 = 16;
const KEYS_PER_CELL: usize = 32;
const CELLS_PER_PAGE: usize = (1 << PAGE_SHIFT) / KEYS_PER_CELL;

/// Numbers the keys that have an object, in their order, so that neighbours in the heap stay so.
struct Numbering {
    /// Empty where there is no object. A cell has a bit for each key, and the first one's node.
    pages: Vec<Vec<[u32; 2]>>,
    nodes: usize,
}

impl Numbering {
    fn of(recording: &Recording) -> Result<Numbering> {
        let mut pages = vec![Vec::new(); (recording.keys >> PAGE_SHIFT) as usize + 1];
        for &word in recording.streams.iter().flat_map(Stream::blocks).flatten() {
            if let Entry::Object { key, .. } = Entry::of(word) {
                let (page, cell, bit) = Numbering::place(key);
                if pages[page].is_empty() {
                    pages[page] = zeros::<[u32; 2]>(CELLS_PER_PAGE)?;
                }
                pages[page][cell][0] |= bit;
            }
        }
        let mut next = 1;
        for [bits, first] in pages.iter_mut().flatten() {
            *first = next;
            next += bits.count_ones();
        }
        Ok(Numbering { pages, nodes: next as usize })
    }

    #[inline(always)]
    fn place(key: Key) -> (usize, usize, u32) {
        let cell = key as usize / KEYS_PER_CELL;
        (cell / CELLS_PER_PAGE, cell % CELLS_PER_PAGE, 1 << (key as usize % KEYS_PER_CELL))
    }

    #[inline(always)]
    fn node(&self, key: Key) -> Option<Node> {
        let (page, cell, bit) = Numbering::place(key);
        let [bits, first] = *self.pages.get(page)?.get(cell)?;
        (bits & bit != 0).then(|| first + (bits & (bit - 1)).count_ones())
    }
}

fn is_permanent(class: &Class) -> bool {
    let loader = &class.loader;
    let is_builtin = PERMANENT_LOADERS.iter().any(|name| loader.class_name.starts_with(name));
    (loader.id == Id::BOOTSTRAP || is_builtin) && !class.is_hidden()
}

impl Graph {
    /// The limit of objects, and of references.
    pub const MAX_COUNT: u64 = u32::MAX as u64 - 8;

    /// `classes` are the records of the recording's classes.
    pub fn build(
        mut recording: Recording,
        classes: Vec<Option<Arc<Class>>>,
        loaders: &[Arc<Loader>],
    ) -> Result<Graph> {
        let numbering = Numbering::of(&recording)?;
        let node = |key| numbering.node(key);
        let records: FxHashMap<_, _> = loaders.iter().map(|loader| (loader.id, loader)).collect();
        let loader = |(id, key): &(Id, Key)| Some((node(*key)?, Arc::clone(records.get(id)?)));
        let root = |&(key, origin)| Some((node(key)?, origin));
        let mut graph = Graph {
            kinds: zeros(numbering.nodes)?,
            words: zeros(numbering.nodes)?,
            first: zeros(numbering.nodes + 2)?,
            targets: Vec::new(),
            links: Vec::new(),
            referents: Vec::new(),
            roots: recording.roots.iter().filter_map(root).collect(),
            origins: std::mem::take(&mut recording.origins),
            types: Vec::new(),
            mirrors: FxHashMap::default(),
            loaders: recording.loaders.iter().filter_map(loader).collect(),
            wanted: recording.wanted.iter().map(|key| key.and_then(node)).collect(),
        };
        let mirrors = recording.classes.iter().map(|class| class.mirror.and_then(node));
        graph.add_types(classes.into_iter().zip(mirrors));
        graph.add_objects(&recording.streams, &numbering);
        let finalizable = graph.add_references(recording.streams, &numbering)?;
        drop(numbering);
        graph.root_the_rest(finalizable)?;
        // The oldest class first, so that what many share keeps its path from graph to graph.
        let mut roots = std::mem::take(&mut graph.roots);
        roots.sort_by_cached_key(|&(root, origin)| {
            (graph.origin(origin).kind, graph.mirrored(root).map(|class| class.id))
        });
        graph.roots = roots;
        Ok(graph)
    }

    fn add_origin(&mut self, kind: RootKind) -> u32 {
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
            self.types.push(Type { class, name, mirror, held: if is_root { 0 } else { mirror } });
        }
    }

    /// Leaves in `first[node + 1]` where the references of `node` are to start.
    fn add_objects(&mut self, streams: &[Stream], numbering: &Numbering) {
        let mut node = 0;
        for &word in streams.iter().flat_map(Stream::blocks).flatten() {
            match Entry::of(word) {
                Entry::Object { key, class, words } => {
                    node = numbering.node(key).unwrap_or(0) as usize;
                    (self.kinds[node], self.words[node]) = (class, words);
                }
                Entry::Size(words) => self.words[node] = words,
                Entry::Resumed(key) => node = numbering.node(key).unwrap_or(0) as usize,
                Entry::Reference(_, Link::WEAK | Link::FINAL) => {}
                Entry::Reference(..) => self.first[node + 2] += 1,
            }
        }
        let mut sum = 0;
        for first in &mut self.first {
            sum += *first;
            *first = sum;
        }
    }

    /// Frees the streams as it goes, and returns the objects that have yet to be finalized.
    fn add_references(&mut self, streams: Vec<Stream>, numbering: &Numbering) -> Result<Vec<Node>> {
        let count = self.first.pop().unwrap_or(0) as usize;
        (self.targets, self.links) = (zeros(count)?, zeros(count)?);
        let (mut node, mut finalizable) = (0, Vec::new());
        for block in streams.into_iter().flat_map(Stream::into_blocks) {
            for word in block {
                match Entry::of(word) {
                    Entry::Object { key, .. } | Entry::Resumed(key) => {
                        node = numbering.node(key).unwrap_or(0);
                    }
                    Entry::Size(_) => {}
                    Entry::Reference(key, link) => match (numbering.node(key), link) {
                        (None, Link::WEAK | Link::FINAL) => {}
                        (Some(target), Link::WEAK) => self.referents.try_push((node, target))?,
                        (Some(target), Link::FINAL) => finalizable.try_push(target)?,
                        (target, _) => {
                            let edge = self.first[node as usize + 1] as usize;
                            self.first[node as usize + 1] += 1;
                            (self.targets[edge], self.links[edge]) = (target.unwrap_or(node), link);
                        }
                    },
                }
            }
        }
        self.referents.sort_unstable();
        Ok(finalizable)
    }

    /// Makes every object reachable. A finalizer is a holder only of what nothing else holds: as
    /// one of all its objects, it would take each of them from its owner's retained size.
    fn root_the_rest(&mut self, finalizable: Vec<Node>) -> Result<()> {
        let mut reached = zeros::<bool>(self.kinds.len())?;
        let mut pending = Vec::new();
        let mut reach = |graph: &Graph, start: Node| {
            let is_new = !std::mem::replace(&mut reached[start as usize], true);
            pending.extend(is_new.then_some(start));
            while let Some(node) = pending.pop() {
                graph.each_held(node, |held, _| {
                    match std::mem::replace(&mut reached[held as usize], true) {
                        true => Ok(()),
                        false => pending.try_push(held),
                    }
                })?;
            }
            Ok(is_new)
        };
        self.roots.iter().try_for_each(|&(root, _)| reach(self, root).map(drop))?;
        let [finalizer, unknown] =
            [RootKind::Finalizer, RootKind::Unknown].map(|kind| self.add_origin(kind));
        let finalizable = finalizable.into_iter().map(|node| (node, finalizer));
        for root in finalizable.chain(self.nodes().map(|node| (node, unknown))) {
            if reach(self, root.0)? {
                self.roots.try_push(root)?;
            }
        }
        Ok(())
    }
}
