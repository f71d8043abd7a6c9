//! The references that are no fields of objects, until the profile gets to them.

use super::key;
use crate::address::Address;
use crate::direct::root_walk::{RootSink, RootWalk};
use crate::direct::trace::ROOTS;
use heapstats_analysis::graph::{Key, Origin};
use heapstats_analysis::profile::{Relocation, relocate, relocate_keys};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Found {
    pub(super) roots: Vec<(Origin, Vec<Key>)>,
    owner: Key,
    /// By their owner, the references that the JVM has on behalf of an object.
    pub(super) owned: FxHashMap<Key, Vec<Key>>,
    pub(super) unowned: Vec<Key>,
    /// For each loader data that has been read, its owner if it has one.
    pub(super) owners: FxHashMap<Address, Option<Key>>,
}

impl Found {
    pub(super) fn by(walk: &mut RootWalk) -> Found {
        let mut found = Found::default();
        ROOTS.into_iter().rev().for_each(|source| walk.open(&mut found, source, ()));
        found.owners = walk.owners().map(|(data, owner)| (data, owner.map(key))).collect();
        found
    }

    pub(super) fn relocate(&mut self, now: Relocation) {
        let lists = self.roots.iter_mut().map(|roots| &mut roots.1).chain(self.owned.values_mut());
        lists.chain([&mut self.unowned]).for_each(|keys| relocate(keys, |key| key, now));
        relocate_keys(&mut self.owned, now);
        self.owners.retain(|_, owner| {
            owner.as_mut().is_none_or(|it| now(*it).map(|to| *it = to).is_some())
        });
    }
}

impl RootSink for Found {
    type Label = ();
    type Root = usize;

    fn origin(&mut self, origin: Origin) -> usize {
        self.roots.push((origin, Vec::new()));
        self.roots.len() - 1
    }

    fn label_of(_: usize) {}

    fn root(&mut self, object: Address, root: usize) {
        self.roots[root].1.push(key(object));
    }

    fn resume(&mut self, owner: Address) {
        self.owner = key(owner);
    }

    fn owned(&mut self, target: Address, (): ()) {
        self.owned.entry(self.owner).or_default().push(key(target));
    }

    fn unowned(&mut self, target: Address, (): ()) {
        self.unowned.push(key(target));
    }
}
