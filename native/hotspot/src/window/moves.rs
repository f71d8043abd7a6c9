//! What one young collection has done to the objects of each region.

use crate::address::Address;
use crate::heap::forwardee;
use heapstats_analysis::graph::Key;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Stayed,
    /// The region has been freed. The header of each object that has survived points at its copy.
    Emptied,
    /// Some of its objects have moved, and their old places have been overwritten.
    Lost,
}

pub(crate) struct Moves {
    start: Address,
    shift: u32,
    /// By region.
    fates: Vec<Fate>,
}

impl Moves {
    /// # Safety
    /// As long as it lives, the regions that are `Emptied` must stay as the collection has left them.
    pub(crate) unsafe fn new(start: Address, region_bytes: usize, fates: Vec<Fate>) -> Moves {
        Moves { start, shift: region_bytes.ilog2(), fates }
    }

    /// Where the object is now. `None` if it has died, or if that cannot be told.
    #[inline]
    pub(crate) fn of(&self, object: Address) -> Option<Address> {
        match self.fates.get(object.0.wrapping_sub(self.start.0) >> self.shift) {
            // SAFETY: by the contract of `new`, the region can still be read.
            Some(Fate::Emptied) => unsafe { forwardee(object) },
            Some(Fate::Lost) => None,
            Some(Fate::Stayed) | None => Some(object),
        }
    }

    /// Likewise where an object's key is its address.
    pub(crate) fn of_key(&self, object: Key) -> Option<Key> {
        self.of(Address(object as usize)).map(|it| it.0 as Key)
    }

    /// The regions whose objects have not stayed.
    pub(crate) fn left(&self) -> impl Iterator<Item = Range<Address>> {
        let bottom = |index: usize| self.start.plus(index << self.shift);
        let left = self.fates.iter().enumerate().filter(|(_, fate)| **fate != Fate::Stayed);
        left.map(move |(index, _)| bottom(index)..bottom(index + 1))
    }

    pub(crate) fn has_lost_any(&self) -> bool {
        self.fates.contains(&Fate::Lost)
    }
}
