//! Turns the numbers of a trace into names, merges the paths that then read alike, and keeps the
//! heaviest. It runs after the pause.

use super::label::{Label, PathId, Turn};
use super::tree;
use super::trie::Node;
use crate::graph::{Field, Link, Origin, RootKind, Via};
use crate::structure::Collections;
use crate::{Class, ClassIndex, Id, Tally};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// Classes whose names differ only in their digits are taken for generated copies of one another if
/// so many loaders define them.
const LOADERS_OF_GENERATED: usize = 8;

/// Whose fields the links from a path are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Holder {
    class: ClassIndex,
    is_static: bool,
}

/// The field that has a `ThreadLocal`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct KeyField {
    pub(super) holder: Holder,
    pub(super) link: Link,
}

impl Node {
    pub(super) fn holder(&self) -> Holder {
        match self.label.turn() {
            Turn::Statics(class) => Holder { class, is_static: true },
            _ => Holder { class: self.class, is_static: false },
        }
    }
}

/// The paths of one trace, in the numbers of its engine.
pub struct Traced {
    pub(super) nodes: Vec<Node>,
    pub(super) loops: FxHashSet<(ClassIndex, Link)>,
    pub(super) origins: Vec<Origin>,
    pub(super) key_fields: Vec<KeyField>,
    pub(super) paths_of_wanted: Vec<Option<PathId>>,
}

/// The last step of some paths.
pub struct Step {
    /// How it gets to its objects.
    pub via: Via,
    /// Their class.
    pub class: Option<Arc<Class>>,
    /// If it leads to static fields, their class.
    pub mirrored: Option<Arc<Class>>,
    /// If it leads to a thread's entry for a `ThreadLocal`, the field that has that.
    pub key: Option<Field>,
    /// Whether its field is a mere part of a structure, such as a map's table or a list's link.
    pub is_inner: bool,
}

/// One path of a profile.
#[derive(Clone, Copy, Default)]
pub struct Path {
    /// The position of the path that is one step shorter, which comes earlier.
    pub parent: u32,
    /// A position in [`Profile::steps`].
    pub step: u32,
    /// If the step is to a root, a position in [`Profile::origins`].
    pub origin: Option<u32>,
    /// The objects at its end.
    pub own: Tally,
    /// The objects beyond it whose paths are left out.
    pub rest: Tally,
}

/// The objects of a heap by the paths that have reached them.
pub struct Profile {
    /// The first is the empty path, which has no step.
    pub paths: Vec<Path>,
    /// Some may belong to paths that have been left out.
    pub steps: Vec<Step>,
    /// Where the roots come from.
    pub origins: Vec<Origin>,
    /// The instances of each class on all paths, including those that have been left out.
    pub tallies: FxHashMap<Id, Tally>,
    /// For each wanted object that was reached, the position of its path.
    pub paths_of_wanted: Vec<Option<u32>>,
    /// What is known to be live and has no path.
    pub unplaced: Tally,
}

impl Profile {
    /// The objects on all paths.
    pub fn placed(&self) -> Tally {
        let mut sum = Tally::default();
        self.paths.iter().flat_map(|path| [path.own, path.rest]).for_each(|it| sum += it);
        sum
    }
}

/// What tells one step from another: its kind, its field, its class, its statics and its key.
type StepKey = (std::mem::Discriminant<Via>, Option<FieldKey>, [Option<Id>; 2], Option<FieldKey>);
type FieldKey = (Id, Arc<str>);

struct Namer<'n, F> {
    traced: &'n Traced,
    classes: &'n [Option<Arc<Class>>],
    /// For each class, the one that stands for it and for its copies in other loaders.
    originals: FxHashMap<Id, &'n Arc<Class>>,
    collections: Collections<'n>,
    read_fields: F,
    fields: FxHashMap<ClassIndex, Vec<(Link, Field)>>,
    steps: Vec<Step>,
    positions: FxHashMap<StepKey, u32>,
}

impl Traced {
    /// The classes that need names, some more than once.
    pub fn classes(&self) -> impl Iterator<Item = ClassIndex> {
        let of_nodes = self.nodes[1..].iter().flat_map(|node| [node.class, node.holder().class]);
        of_nodes.chain(self.key_fields.iter().map(|field| field.holder.class))
    }

    /// The classes whose fields need names, some more than once.
    pub fn holders(&self) -> impl Iterator<Item = ClassIndex> {
        let parents = self.nodes.iter().map(|node| node.label.path()).filter(|&path| path != 0);
        let holders = parents.map(|path| self.nodes[path as usize].holder());
        holders.chain(self.key_fields.iter().map(|field| field.holder)).map(|it| it.class)
    }

    /// Keeps at most `limit` paths. `classes` is indexed by [`ClassIndex`], and `read_fields` gives
    /// the fields of one as [`crate::graph::FieldSource`] does.
    pub fn into_profile(
        mut self,
        classes: &[Option<Arc<Class>>],
        read_fields: impl FnMut(ClassIndex) -> Vec<(Link, Field)>,
        limit: usize,
    ) -> Profile {
        let (class_root, unknown_root) = (self.origins.len() as u32, self.origins.len() as u32 + 1);
        self.origins.extend([RootKind::Class, RootKind::Unknown].map(Origin::from));
        let mut namer = Namer {
            traced: &self,
            classes,
            originals: originals(classes),
            collections: Collections::among(classes.iter().flatten()),
            read_fields,
            fields: FxHashMap::default(),
            steps: Vec::new(),
            positions: FxHashMap::default(),
        };
        let mut paths = vec![Path { rest: self.nodes[0].rest, ..Path::default() }];
        let (mut merged, mut known) = (vec![0], FxHashMap::default());
        let mut tallies = FxHashMap::<_, Tally>::default();
        for node in &self.nodes[1..] {
            let (parent, step) = (merged[node.label.path() as usize], namer.step(node));
            let origin = (parent == 0).then(|| match node.label.turn() {
                Turn::Root(origin) => origin,
                Turn::Statics(_) => class_root,
                _ => unknown_root,
            });
            let position = *known.entry((parent, step, origin)).or_insert_with(|| {
                paths.push(Path { parent, step, origin, ..Path::default() });
                paths.len() as u32 - 1
            });
            merged.push(position);
            paths[position as usize].rest += node.rest;
            // A snapshot leaves out the objects of a class that has no name.
            if let Some(class) = &namer.steps[step as usize].class {
                paths[position as usize].own += node.own;
                *tallies.entry(class.id).or_default() += node.own;
            }
        }
        let (steps, kept) = (namer.steps, keep_heaviest(&mut paths, limit));
        let position = |path: PathId| kept[merged[path as usize] as usize];
        let paths_of_wanted = self.paths_of_wanted.iter().map(|it| it.map(position)).collect();
        let (origins, unplaced) = (self.origins, Tally::default());
        Profile { paths, steps, origins, tallies, paths_of_wanted, unplaced }
    }
}

/// Returns for each of the earlier paths the position of the one on which its objects now count.
fn keep_heaviest(paths: &mut Vec<Path>, limit: usize) -> Vec<u32> {
    let parent = |position: usize| paths[position].parent as usize;
    let mut weights = Vec::from_iter(paths.iter().map(|path| path.own.bytes + path.rest.bytes));
    tree::accumulate(&mut weights, parent);
    let heavy = weights.iter().filter(|&&bytes| bytes > 0).count();
    let stays = tree::heaviest(&weights, heavy.min(limit).max(1));
    let positions = tree::positions(&stays, parent);
    let mut kept: Vec<Path> = Vec::new();
    for (position, path) in paths.iter().enumerate() {
        if stays[position] {
            kept.push(Path { parent: positions[path.parent as usize], ..*path });
        } else {
            kept[positions[position] as usize].rest += path.own;
            kept[positions[position] as usize].rest += path.rest;
        }
    }
    *paths = kept;
    positions
}

/// A loader that leaks brings the same classes again and again, each of them light. The oldest
/// copy of each stands for all, so that their paths add up.
fn originals(classes: &[Option<Arc<Class>>]) -> FxHashMap<Id, &Arc<Class>> {
    // A superclass may declare a field and have no instances.
    let lineage =
        |class| std::iter::successors(Some(class), |it: &&Arc<Class>| it.supertypes().first());
    let mut classes = Vec::from_iter(classes.iter().flatten().flat_map(lineage));
    classes.sort_unstable_by_key(|class| class.id);
    classes.dedup_by_key(|class| class.id);
    let mut by_pattern = FxHashMap::<_, Vec<_>>::default();
    for class in classes {
        by_pattern.entry(class.name.replace(char::is_numeric, "")).or_default().push(class);
    }
    let mut originals = FxHashMap::default();
    for alike in by_pattern.into_values() {
        let loaders = FxHashSet::from_iter(alike.iter().map(|class| class.loader.id));
        let is_generated = loaders.len() >= LOADERS_OF_GENERATED && 2 * loaders.len() > alike.len();
        let mut by_name = FxHashMap::default();
        for class in &alike {
            let name = if is_generated { "" } else { &*class.name };
            originals.insert(class.id, *by_name.entry(name).or_insert(*class));
        }
    }
    originals
}

impl<F: FnMut(ClassIndex) -> Vec<(Link, Field)>> Namer<'_, F> {
    fn original(&self, class: &Arc<Class>) -> Arc<Class> {
        Arc::clone(self.originals.get(&class.id).copied().unwrap_or(class))
    }

    fn class(&self, index: ClassIndex) -> Option<Arc<Class>> {
        self.classes[index.0 as usize].as_ref().map(|class| self.original(class))
    }

    fn field(&mut self, holder: Holder, link: Link) -> Option<Field> {
        let fields =
            self.fields.entry(holder.class).or_insert_with(|| (self.read_fields)(holder.class));
        let is_it = |it: &&(Link, Field)| it.0 == link && it.1.is_static == holder.is_static;
        fields.iter().find(is_it).map(|(_, field)| field.clone())
    }

    fn key_of(&self, field: &Field) -> FieldKey {
        (self.original(&field.owner).id, field.name.clone())
    }

    fn via(&mut self, label: Label) -> Via {
        let holder = self.traced.nodes[label.path() as usize].holder();
        match label.turn() {
            _ if label.path() == 0 => Via::Root,
            Turn::Link(Link::SOFT) => Via::Soft,
            _ if label.has_gap() => Via::Gap,
            Turn::Link(Link::ELEMENT) | Turn::Entry(_) => Via::Element,
            Turn::Link(Link::CLASS) => Via::Class,
            Turn::Link(link) if link.number().is_some() => {
                self.field(holder, link).map_or(Via::Jvm, Via::Field)
            }
            Turn::Loader => Via::Loader,
            Turn::Statics(_) => Via::ClassOfLoader,
            _ => Via::Jvm,
        }
    }

    fn is_inner(&self, field: &Field, label: Label) -> bool {
        let (name, holder) = (&*field.owner.name, self.traced.nodes[label.path() as usize].class);

        let is_loop = |link| self.traced.loops.contains(&(holder, link));
        !field.is_static
            && (self.collections.has_inner_fields(name)
                || matches!(label.turn(), Turn::Link(link) if is_loop(link)))
    }

    /// The position of the last step to `node`.
    fn step(&mut self, node: &Node) -> u32 {
        let (via, class) = (self.via(node.label), self.class(node.class));
        let (mirrored, key) = match node.label.turn() {
            Turn::Statics(class) => (self.class(class), None),
            Turn::Entry(key) => {
                let KeyField { holder, link } = self.traced.key_fields[key as usize];
                (None, self.field(holder, link))
            }
            _ => (None, None),
        };
        let (field, is_inner) = match &via {
            Via::Field(field) => (Some(self.key_of(field)), self.is_inner(field, node.label)),
            _ => (None, false),
        };
        let ids = [&class, &mirrored].map(|it| it.as_ref().map(|class| class.id));
        let step_key =
            (std::mem::discriminant(&via), field, ids, key.as_ref().map(|it| self.key_of(it)));
        match self.positions.entry(step_key) {
            Entry::Occupied(known) => {
                self.steps[*known.get() as usize].is_inner |= is_inner;
                *known.get()
            }
            Entry::Vacant(new) => {
                self.steps.push(Step { via, class, mirrored, key, is_inner });
                *new.insert(self.steps.len() as u32 - 1)
            }
        }
    }
}
