//! The order in which a profile reaches objects.
//!
//! An object that several paths lead to counts on the first. Two profiles can be compared only if
//! that is the same path each time, so nothing here is left to a race between threads.
//!
//! 1. The top of the heap goes breadth first on one thread, from static fields, then threads, then
//!    JNI references.
//! 2. A path that fans out widely, such as the table of a large map, is put off. Each such path then
//!    has a *wave* to itself, and a large wave ends in a *sweep* on all threads. So threads race only
//!    for what lies beyond one holder.
//! 3. A loader that no field leads to is reached from an instance of one of its classes.
//! 4. The same follows for frames, the JVM's own roots, soft references and finalizers, in turn.
//!
//! A class's static fields hang from its loader, whichever path has led to the `Class` object.

use super::backlog::{Backlog, Item};
use super::label::{Label, Turn};
use super::naming::{KeyField, Traced};
use super::trie::Trie;
use super::{Counter, Role, Seen, Source, Wanted};
use crate::graph::{Key, Link, Origin, RootKind};
use crate::{ClassIndex, Tally};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Objects are prefetched so many places before their turn.
const AHEAD: usize = 8;
/// What one path and one waiting object take at most, while their tables grow.
const BYTES_PER_PATH: usize = 112;
const BYTES_PER_ITEM: usize = 48;
/// One step of the walk adds fewer paths than this.
const PATHS_PER_STEP: usize = 4;

/// The limits of one walk.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The most paths at any time.
    pub(crate) paths: usize,
    /// The most objects that wait, and the most referents that are put off.
    pub(crate) items: usize,
    /// A path with more references than this waits for a wave.
    pub(crate) wide: usize,
    /// A wave follows so many references on one thread, as starting others would take longer.
    pub(crate) wave: usize,
    /// After so many objects on one thread, all that is left is swept together.
    pub(crate) serial: u64,
}

impl Bounds {
    /// For a walk that may take about half of `budget` bytes.
    pub fn within(budget: usize) -> Bounds {
        Bounds {
            paths: (budget / 3 / BYTES_PER_PATH).clamp(1 << 10, 96 << 10),
            items: (budget / 6 / BYTES_PER_ITEM).clamp(1 << 11, 1 << 17),
            wide: 1 << 11,
            wave: 1 << 14,
            serial: 2 << 20,
        }
    }

    /// The most native memory that such a walk takes for itself.
    pub fn bytes(&self) -> usize {
        self.paths * BYTES_PER_PATH + self.items * BYTES_PER_ITEM
    }
}

pub(super) struct Walk<'w, S> {
    pub(super) source: &'w mut S,
    pub(super) bounds: Bounds,
    pub(super) trie: Trie,
    pub(super) backlog: Backlog,
    origins: Vec<Origin>,
    /// Threads whose names differ only in their digits share their origins.
    positions: FxHashMap<Origin, u32>,
    /// The fields that have a `ThreadLocal`.
    key_fields: Vec<KeyField>,
    /// During a wave, how many more references it may follow before its sweep.
    allowance: Option<usize>,
    visited: u64,
    references: Vec<(Key, Link)>,
}

/// Counts all of `source` by path.
pub fn trace<S: Source>(
    source: &mut S,
    wanted: Wanted,
    bounds: Bounds,
) -> Result<Traced, S::Error> {
    let mut paths_of_wanted = vec![None; wanted.count];
    let mut walk = Walk {
        trie: Trie::new(source.classes(), bounds.paths),
        backlog: Backlog::new(source.roots(), wanted),
        source,
        bounds,
        origins: Vec::new(),
        positions: FxHashMap::default(),

        key_fields: Vec::new(),
        allowance: None,
        visited: 0,
        references: Vec::new(),
    };
    walk.run()?;
    for (position, at) in walk.backlog.found {
        paths_of_wanted[position as usize] = Some(at.path());
    }
    let (Trie { nodes, loops, .. }, origins, key_fields) =
        (walk.trie, walk.origins, walk.key_fields);
    Ok(Traced { nodes, loops, origins, key_fields, paths_of_wanted })
}

impl<S: Source> Walk<'_, S> {
    fn run(&mut self) -> Result<(), S::Error> {
        // Each thread is claimed beforehand, or whatever refers to it would get its thread-locals.
        for (_, threads) in self.backlog.roots.iter_mut().filter(|it| it.0.kind == RootKind::Thread)
        {
            threads.retain(|&thread| self.source.claim(thread));
        }
        self.start_from_classes(self.roots_of(&[RootKind::Class, RootKind::Jvm]))?;
        self.start_from_callers_loaders(self.roots_of(&[RootKind::Caller]))?;
        self.drain()?;
        for (origin, thread) in self.roots_of(&[RootKind::Thread]) {
            let label = self.root(&self.origin(origin));
            self.backlog.push((thread, label));
        }
        self.drain()?;
        for kinds in [
            &[RootKind::JniGlobal][..],
            &[RootKind::Frame, RootKind::Caller],
            &[RootKind::Jvm, RootKind::Class],
        ] {
            for (origin, object) in self.roots_of(kinds) {
                self.reach_root(&self.origin(origin), object);
            }
            self.finish_strong()?;
        }
        self.finish_weaker()?;
        for position in 0..self.backlog.roots.len() {
            let (origin, objects) = &mut self.backlog.roots[position];
            if matches!(origin.kind, RootKind::Finalizer | RootKind::Unknown) {
                objects.reverse();
                while let Some(object) = self.backlog.roots[position].1.pop() {
                    self.reach_root(&self.origin(position), object);
                    self.finish_weaker()?;
                }
            }
        }
        self.look_again()?;
        let (label, trie) = (self.root(&RootKind::Jvm.into()), &mut self.trie);
        self.source.count_pathless(&mut |class, bytes| {
            let at = trie.arrive(label, class);
            trie.add(at, class, Tally { count: 1, bytes });
        })
    }

    /// The roots of those kinds, each with the position of its origin among the backlog's.
    fn roots_of(&self, kinds: &[RootKind]) -> Vec<(usize, Key)> {
        let all = self.backlog.roots.iter().enumerate();
        let chosen = all.filter(|(_, (origin, _))| kinds.contains(&origin.kind));
        chosen.flat_map(|(at, (_, objects))| objects.iter().map(move |&it| (at, it))).collect()
    }

    fn origin(&self, position: usize) -> Origin {
        self.backlog.roots[position].0.clone()
    }

    /// The label for the roots of that origin. It does not matter which thread has asked.
    fn root(&mut self, origin: &Origin) -> Label {
        let kind = if origin.kind == RootKind::Caller { RootKind::Frame } else { origin.kind };
        let thread = origin.thread.as_ref().map(|it| it.replace(char::is_numeric, "").into());
        let like = Origin { kind, thread, method: origin.method.clone() };
        let position = *self.positions.entry(like).or_insert_with(|| {
            self.origins.push(Origin { kind, ..origin.clone() });
            self.origins.len() as u32 - 1
        });
        Label::default().then(Turn::Root(position))
    }

    fn reach_root(&mut self, origin: &Origin, object: Key) {
        if !self.source.is_claimed(object) {
            let label = self.root(origin);
            self.reach(object, label);
        }
    }

    fn reach(&mut self, object: Key, label: Label) {
        if self.source.claim(object) {
            self.backlog.push((object, label));
        }
    }

    /// Queues those of `roots` that are classes which are never unloaded.
    fn start_from_classes(&mut self, roots: Vec<(usize, Key)>) -> Result<(), S::Error> {
        let label = self.root(&RootKind::Class.into());
        for (_, root) in roots {
            let is_mirror = matches!(self.source.read(root)?.role, Role::Mirror(_));
            if is_mirror && self.source.keeper(root).is_none() {
                self.reach(root, label);
            }
        }
        Ok(())
    }

    /// The classes of a loader that the caller runs in count as roots too. That is usually the
    /// application's own, and the way to it would only be a detour at the start of every path.
    fn start_from_callers_loaders(&mut self, held: Vec<(usize, Key)>) -> Result<(), S::Error> {
        let (classes, jvm) = (self.root(&RootKind::Class.into()), self.root(&RootKind::Jvm.into()));
        for (_, object) in held {
            let keeper = match self.source.read(object)?.role {
                Role::Mirror(_) => self.source.keeper(object).filter(|&it| it != object),
                Role::Loader => Some(object),
                _ => None,
            };
            if let Some(loader) = keeper {
                self.backlog.keepers.insert(loader, classes);
                self.reach(loader, jvm);
            }
        }
        Ok(())
    }

    /// Follows all that has been reached, apart from soft and final references.
    pub(super) fn finish_strong(&mut self) -> Result<(), S::Error> {
        loop {
            self.drain()?;
            if self.backlog.start_wave() {
                self.wave()?;
            } else if !self.reach_new_tables() && !self.reach_keepers() && !self.reach_classes() {
                return Ok(());
            }
        }
    }

    /// Follows all that is left of what has been reached.
    pub(super) fn finish_weaker(&mut self) -> Result<(), S::Error> {
        loop {
            self.finish_strong()?;
            let late = self.source.late_roots();
            if !late.is_empty() {
                late.into_iter().for_each(|root| self.reach_root(&RootKind::Jvm.into(), root));
            } else if !self.backlog.soft.is_empty() {
                let soft = std::mem::take(&mut self.backlog.soft);
                soft.into_iter().for_each(|(referent, label)| self.reach(referent, label));
            } else if !self.backlog.finalizable.is_empty() {
                let (all, origin) =
                    (std::mem::take(&mut self.backlog.finalizable), RootKind::Finalizer);
                all.into_iter().for_each(|referent| self.reach_root(&origin.into(), referent));
            } else {
                return Ok(());
            }
        }
    }

    /// Queues the loaders that only `Class` objects have led to. False if there are none.
    fn reach_keepers(&mut self) -> bool {
        for keeper in std::mem::take(&mut self.backlog.needed_keepers) {
            if let Some(&[(_, first), ..]) = self.backlog.mirrors.get(&keeper).map(Vec::as_slice) {
                self.reach(keeper, first.then(Turn::Loader));
            }
        }
        self.backlog.len() > 0
    }

    /// Queues the classes that only instances have led to. False if there are none.
    fn reach_classes(&mut self) -> bool {
        for (class, instance) in std::mem::take(&mut self.trie.met) {
            if let Some(mirror) = self.source.mirror(class) {
                self.reach(mirror, instance.by(Link::CLASS));
            }
        }
        self.backlog.len() > 0
    }

    /// Follows the wave that is in the queue to its end.
    fn wave(&mut self) -> Result<(), S::Error> {
        while self.visited > self.bounds.serial && self.backlog.start_wave() {}
        self.allowance = Some(self.bounds.wave);
        self.drain()?;
        self.allowance = None;
        if self.backlog.to_sweep.is_empty() {
            return Ok(());
        }
        // The trie cannot be pruned while threads share it.
        if self.trie.room() < self.bounds.paths / 4 {
            self.backlog.prune(&mut self.trie);
        }
        let holders = std::mem::take(&mut self.backlog.to_sweep);
        let (shared, room) = (Arc::new(Mutex::new(std::mem::take(&mut self.trie))), self.room());
        let counter = Counter::new(shared.clone());
        let swept = self.source.sweep(&holders, counter, &mut self.backlog, room)?;
        self.trie = std::mem::take(&mut shared.lock());
        self.backlog.found.extend(swept.found);
        swept.special.into_iter().for_each(|item| self.backlog.push(item));
        swept.put_off.into_iter().for_each(|item| self.put_off(item));
        Ok(())
    }

    /// How many more referents may be put off.
    fn room(&self) -> usize {
        self.bounds.items.saturating_sub(self.backlog.soft.len() + self.backlog.finalizable.len())
    }

    fn put_off(&mut self, (referent, label): Item) {
        match label.turn() {
            _ if self.source.is_claimed(referent) => {}
            Turn::Link(Link::FINAL) => self.backlog.finalizable.push(referent),
            _ => self.backlog.soft.push((referent, label)),
        }
    }

    fn drain(&mut self) -> Result<(), S::Error> {
        loop {
            self.source.rest(&mut self.backlog)?;
            if self.trie.room() < PATHS_PER_STEP {
                self.backlog.prune(&mut self.trie);
            }
            self.backlog.ahead(AHEAD).inspect(|&object| self.source.prefetch(object));
            let Some((object, label)) = self.backlog.pop(self.bounds.paths / 4) else {
                return Ok(());
            };
            let seen = self.source.read(object)?;
            let is_counted = label.turn() == Turn::Arrived;
            let at = if is_counted { label } else { self.count(object, label, &seen) };
            match seen.role {
                Role::Mirror(class) => self.follow_mirror((object, at), seen.class, class),
                Role::Loader => {
                    self.place_keeper(object, at);
                    self.follow((object, at));
                }
                _ if seen.slots == 0 => {}
                _ => self.follow_or_wait((object, at), seen.slots),
            }
        }
    }

    fn count(&mut self, object: Key, mut label: Label, seen: &Seen) -> Label {
        match seen.role {
            Role::ThreadLocal => self.note_key(object, label),
            Role::Entry(key) => {
                label = self
                    .backlog
                    .thread_locals
                    .get(&key)
                    .map_or(label, |&key| label.then(Turn::Entry(key)));
            }
            _ => {}
        }
        let at = self.trie.arrive(label, seen.class);
        self.trie.add(at, seen.class, Tally { count: 1, bytes: seen.bytes });
        let wanted = self.backlog.wanted.position(object);
        self.backlog.found.extend(wanted.map(|position| (position, at)));
        self.visited += 1;
        self.note_top((object, at), seen);
        at
    }

    /// A `ThreadLocal` is best known by the field that has it, which is what `label` has led through.
    fn note_key(&mut self, key: Key, label: Label) {
        let Turn::Link(link) = label.turn() else { return };
        if label.has_gap() || self.backlog.thread_locals.len() >= self.bounds.paths / 8 {
            return;
        }
        let holder = &self.trie.nodes[label.path() as usize];
        let field = KeyField { holder: holder.holder(), link };
        if self.key_fields.last() != Some(&field) {
            self.key_fields.push(field);
        }
        self.backlog.thread_locals.insert(key, self.key_fields.len() as u32 - 1);
    }

    fn follow_or_wait(&mut self, (object, at): Item, slots: usize) {
        let has_room = self.backlog.len() + slots <= self.bounds.items;
        match &mut self.allowance {
            Some(left) if has_room && slots <= *left => *left -= slots,
            Some(_) => return self.backlog.to_sweep.push((object, at)),
            None => {
                let is_narrow = self.backlog.spread(at.path(), slots) <= self.bounds.wide;
                if !(has_room && is_narrow && self.visited <= self.bounds.serial) {
                    return self.backlog.join_wave((object, at));
                }
            }
        }
        self.follow((object, at));
    }

    fn follow(&mut self, (object, at): Item) {
        let mut references = std::mem::take(&mut self.references);
        self.source.references(object, &mut references);
        for (target, link) in references.drain(..) {
            match link {
                Link::SOFT | Link::FINAL if self.room() > 0 => self.put_off((target, at.by(link))),
                _ if self.source.claim(target) => {
                    self.note_table(object, target, at.by(link));
                    self.backlog.push((target, at.by(link)));
                }
                _ => {}
            }
        }
        self.references = references;
    }

    fn place_keeper(&mut self, keeper: Key, at: Label) {
        self.backlog.keepers.entry(keeper).or_insert(at.by(Link::JVM));
        let mirrors = self.backlog.mirrors.remove(&keeper).unwrap_or_default();
        mirrors.into_iter().for_each(|item| self.backlog.push(item));
    }

    /// `class` is `java.lang.Class`, and `mirrored` the class that the object stands for.
    fn follow_mirror(&mut self, item: Item, class: ClassIndex, mirrored: Option<ClassIndex>) {
        let (mirror, at) = item;
        let from = match self.source.keeper(mirror) {
            None => self.root(&RootKind::Class.into()),
            Some(keeper) if keeper == mirror => {
                self.place_keeper(mirror, at);
                at.by(Link::JVM)
            }
            Some(keeper) => match self.backlog.keepers.get(&keeper) {
                Some(&label) => label,
                None => {
                    let waiting = self.backlog.mirrors.entry(keeper).or_default();
                    self.backlog.needed_keepers.extend(waiting.is_empty().then_some(keeper));
                    return waiting.push(item);
                }
            },
        };
        // The fields of `Class` itself share one path among all classes of a loader. A class gets a
        // path of its own only if a static field of it leads to something new.
        let (shared, first_static) = (self.trie.arrive(from, class), self.source.first_static());
        let mut references = std::mem::take(&mut self.references);
        self.source.references(mirror, &mut references);
        for (target, link) in references.drain(..) {
            if self.source.claim(target) {
                let holder = match mirrored.filter(|_| link.number() >= Some(first_static)) {
                    Some(it) => {
                        self.trie.arrive(Label::at(from.path()).then(Turn::Statics(it)), class)
                    }
                    None => shared,
                };
                self.backlog.push((target, holder.by(link)));
            }
        }
        self.references = references;
    }
}
