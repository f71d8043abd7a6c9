//! Keeps from one thread of a sweep what only the ordered walk can place.

use super::key;
use crate::address::Address;
use crate::direct::frontier::Listener;
use crate::heap::{Kind, Object};
use crate::walk::Team;
use heapstats_analysis::graph::Link;
use heapstats_analysis::profile::{Label, Swept, Wanted};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(super) struct Sweeper<'s> {
    pub(super) swept: Swept,
    pub(super) wanted: Arc<Wanted>,
    /// How many referents all threads have put off, and may.
    put_off: &'s AtomicUsize,
    room: usize,
}

impl<'s> Sweeper<'s> {
    pub(super) fn new(wanted: Arc<Wanted>, put_off: &'s AtomicUsize, room: usize) -> Self {
        Sweeper { swept: Swept::default(), wanted, put_off, room }
    }
}

impl Listener<Label> for Sweeper<'_> {
    fn puts_off(&mut self, _: &Team, referent: Address, link: Link, from: Label) -> bool {
        let has_room = self.put_off.load(Relaxed) < self.room
            && self.put_off.fetch_add(1, Relaxed) < self.room;
        self.swept.put_off.extend(has_room.then(|| (key(referent), from.by(link))));
        has_room
    }

    fn takes_over(&mut self, object: &Object, label: Label) -> bool {
        let is_special = matches!(object.shape.kind, Kind::Mirror | Kind::Loader);
        self.swept.special.extend(is_special.then_some((key(object.address), label)));
        is_special
    }

    #[inline(always)]
    fn object(&mut self, _: usize, object: &Object, label: Label) {
        if let Some(position) = self.wanted.position(key(object.address)) {
            self.swept.found.push((position, label));
        }
    }
}
