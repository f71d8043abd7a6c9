//! All that a walk has put off. Every label and every key that outlasts one step is in here, so that
//! it can be brought up to date when the trie is pruned, or when objects have moved.

use super::Wanted;
use super::label::{Label, PathId};
use super::trie::Trie;
use crate::Tally;
use crate::graph::{Key, Origin};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::mem::take;
use std::sync::Arc;

/// Added to a path's bytes for each reference that waits on it, which puts it before all others.
const BUSY: u64 = 1 << 42;
/// Likewise where so many objects wait on it that it is known to be heavy.
const WIDE: u64 = 1 << 54;

/// An object with the label that has led to it, or with its own once it has been counted.
pub(super) type Item = (Key, Label);

#[derive(Clone, Copy, Default)]
struct Load {
    /// The items in the queue that have this path.
    queued: u32,
    /// The references that have been followed from this path.
    spread: u32,
}

/// A long array, which the application may replace by another while the walk runs.
#[derive(Clone, Copy)]
pub(super) struct Table {
    pub(super) holder: Key,
    /// The label that has led from the holder to the array.
    pub(super) label: Label,
    pub(super) bytes: u64,
}

/// The keys that a walk holds.
#[derive(Default)]
pub struct Backlog {
    pub(super) roots: Vec<(Origin, Vec<Key>)>,
    pub(super) wanted: Arc<Wanted>,
    /// The referents of final references, which have not been claimed.
    pub(super) finalizable: Vec<Key>,
    /// For each `ThreadLocal` that a field has, the position of that field.
    pub(super) thread_locals: FxHashMap<Key, u32>,
    pub(super) tables: Vec<Table>,
    /// Objects at the top of a heap in use, which get a second look if much is missing.
    pub(super) tops: Vec<Item>,
    /// During that look, by path, its own and its other objects as they were before.
    pub(super) earlier: Vec<[Tally; 2]>,
    /// Objects that have been claimed, in the order in which they were reached.
    queue: VecDeque<Item>,
    /// By path.
    loads: Vec<Load>,
    /// How many paths have items in the queue.
    queued_paths: usize,
    /// The objects whose references wait for a wave, by their label and in the order of the first.
    waves: VecDeque<(Label, Vec<Key>)>,
    /// The number of the wave that a label's next object joins, counted from the first ever.
    open_waves: FxHashMap<Label, usize>,
    past_waves: usize,
    in_waves: usize,
    /// The objects whose references wait for the sweep of the present wave.
    pub(super) to_sweep: Vec<Item>,
    /// The referents of soft references, which have not been claimed.
    pub(super) soft: Vec<Item>,
    /// By their keeper, the `Class` objects that wait for that to get its path.
    pub(super) mirrors: FxHashMap<Key, Vec<Item>>,
    /// Those keepers in the order in which they were first needed.
    pub(super) needed_keepers: Vec<Key>,
    /// For each keeper that has its path, the label that leads on to its classes.
    pub(super) keepers: FxHashMap<Key, Label>,
    /// The label of each wanted object that has been counted, by the object's position.
    pub(super) found: Vec<(u32, Label)>,
}

/// Gives each of `items` the key that it has `now`, and drops those that have none.
pub fn relocate<T>(items: &mut Vec<T>, key: fn(&mut T) -> &mut Key, now: Relocation) {
    items.retain_mut(|item| now(*key(item)).map(|moved| *key(item) = moved).is_some());
}

/// Says what has become of a key. `None` if its object is gone.
pub type Relocation<'r> = &'r dyn Fn(Key) -> Option<Key>;

/// Likewise the keys of a map.
pub fn relocate_keys<V>(map: &mut FxHashMap<Key, V>, now: Relocation) {
    // An object may move to where another was, so all that move are taken out first.
    let moved = Vec::from_iter(map.extract_if(|&key, _| now(key) != Some(key)));
    map.extend(moved.into_iter().filter_map(|(key, value)| Some((now(key)?, value))));
}

impl Backlog {
    pub(super) fn new(roots: Vec<(Origin, Vec<Key>)>, wanted: Wanted) -> Backlog {
        Backlog { roots, wanted: Arc::new(wanted), ..Backlog::default() }
    }

    /// The objects whose paths the caller wants to know.
    pub fn wanted(&self) -> Arc<Wanted> {
        self.wanted.clone()
    }

    /// Objects have moved, or are gone.
    pub fn relocate(&mut self, now: Relocation) {
        self.loads.iter_mut().for_each(|load| load.queued = 0);
        self.queued_paths = 0;
        for (object, label) in take(&mut self.queue) {
            now(object).inspect(|&object| self.push((object, label)));
        }
        let lists = self.roots.iter_mut().map(|roots| &mut roots.1);
        let lists = lists.chain(self.waves.iter_mut().map(|wave| &mut wave.1));
        for keys in lists.chain([&mut self.finalizable, &mut self.needed_keepers]) {
            relocate(keys, |key| key, now);
        }
        self.in_waves = self.waves.iter().map(|wave| wave.1.len()).sum();
        for items in
            self.mirrors.values_mut().chain([&mut self.to_sweep, &mut self.soft, &mut self.tops])
        {
            relocate(items, |item| &mut item.0, now);
        }
        relocate(&mut self.tables, |table| &mut table.holder, now);
        relocate_keys(&mut self.mirrors, now);
        relocate_keys(&mut self.keepers, now);
        relocate_keys(&mut self.thread_locals, now);
        self.wanted = Arc::new(self.wanted.relocated(now));
    }

    /// How many objects wait for their references to be followed.
    pub(super) fn len(&self) -> usize {
        self.queue.len() + self.in_waves + self.to_sweep.len()
    }

    fn load(&mut self, path: PathId) -> &mut Load {
        if self.loads.len() <= path as usize {
            self.loads.resize(path as usize + 1, Load::default());
        }
        &mut self.loads[path as usize]
    }

    pub(super) fn push(&mut self, item: Item) {
        let load = self.load(item.1.path());
        load.queued += 1;
        self.queued_paths += usize::from(load.queued == 1);
        self.queue.push_back(item);
    }

    /// The oldest item, which gives the shortest paths. While more than `most_paths` have items, it
    /// is the newest, so that paths get finished and the light ones can be dropped.
    pub(super) fn pop(&mut self, most_paths: usize) -> Option<Item> {
        let is_crowded = self.queued_paths > most_paths;
        let item = if is_crowded { self.queue.pop_back() } else { self.queue.pop_front() }?;
        let load = self.load(item.1.path());
        load.queued -= 1;
        self.queued_paths -= usize::from(load.queued == 0);
        Some(item)
    }

    /// The object that is so many places from the front.
    pub(super) fn ahead(&self, places: usize) -> Option<Key> {
        self.queue.get(places).map(|item| item.0)
    }

    /// Counts so many more references from that path, and returns their sum so far.
    pub(super) fn spread(&mut self, path: PathId, references: usize) -> usize {
        let load = self.load(path);
        load.spread = load.spread.saturating_add(references as u32);
        load.spread as usize
    }

    pub(super) fn join_wave(&mut self, (object, at): Item) {
        let number = *self.open_waves.entry(at).or_insert_with(|| {
            self.waves.push_back((at, Vec::new()));
            self.past_waves + self.waves.len() - 1
        });
        self.waves[number - self.past_waves].1.push(object);
        self.in_waves += 1;
    }

    /// Moves the next wave into the queue. False if there is none.
    pub(super) fn start_wave(&mut self) -> bool {
        let Some((at, objects)) = self.waves.pop_front() else { return false };
        self.open_waves.remove(&at);
        self.past_waves += 1;
        self.in_waves -= objects.len();
        objects.into_iter().for_each(|object| self.push((object, at)));
        true
    }

    /// Has `trie` drop its light paths, and keeps those on which something waits.
    pub(super) fn prune(&mut self, trie: &mut Trie) {
        let mut weights = vec![0u64; trie.nodes.len()];
        let waiting = self.queue.iter().chain(&self.soft).chain(self.mirrors.values().flatten());
        waiting.for_each(|item| weights[item.1.path() as usize] = BUSY);
        let wide = self.waves.iter().map(|wave| wave.0).chain(self.to_sweep.iter().map(|it| it.1));
        wide.for_each(|label| weights[label.path() as usize] = WIDE);

        let places = trie.prune(weights, BUSY);
        let items = self
            .queue
            .iter_mut()
            .chain(&mut self.to_sweep)
            .chain(&mut self.soft)
            .chain(&mut self.tops);
        let items = items.chain(self.mirrors.values_mut().flatten()).map(|item| &mut item.1);
        let labels = items.chain(self.waves.iter_mut().map(|wave| &mut wave.0));
        let labels = labels.chain(self.found.iter_mut().map(|found| &mut found.1));
        let labels = labels.chain(self.tables.iter_mut().map(|table| &mut table.label));
        for label in labels.chain(self.keepers.values_mut()) {
            *label = label.moved_to(places[label.path() as usize]);
        }

        if !self.earlier.is_empty() {
            let mut moved = vec![[Tally::default(); 2]; trie.nodes.len()];
            for ([own, rest], place) in take(&mut self.earlier).into_iter().zip(&places) {
                moved[place.path() as usize][usize::from(place.has_gap())] += own;
                moved[place.path() as usize][1] += rest;
            }
            self.earlier = moved;
        }

        self.open_waves = self.waves.iter().map(|wave| wave.0).zip(self.past_waves..).collect();
        let mut loads = vec![Load::default(); trie.nodes.len()];
        for (load, place) in self.loads.iter().zip(places) {
            let sum = &mut loads[place.path() as usize];
            sum.queued += load.queued;
            sum.spread = if place.has_gap() { sum.spread } else { load.spread };
        }
        self.queued_paths = loads.iter().filter(|load| load.queued > 0).count();
        self.loads = loads;
    }
}
