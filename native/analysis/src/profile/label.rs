//! The one word that travels with each queued reference.

use crate::ClassIndex;
use crate::graph::Link;

/// A path's position in the trie. 0 is the empty path, from which the roots start.
pub(super) type PathId = u32;

/// Set where the holder has no path of its own, and counts on that of an object further up.
const GAP: u64 = 1 << 63;
const KIND_SHIFT: u32 = 29;

/// The last step to an object, before the object's class is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    /// There is none: the label is that of the object itself, which has been counted.
    Arrived,
    Link(Link),
    /// To a root, with the position of its origin.
    Root(u32),
    /// To the static fields of that class.
    Statics(ClassIndex),
    /// To a thread's entry for a `ThreadLocal`, with the position of the field that has that.
    Entry(u32),
    /// From a `Class` object to its loader.
    Loader,
}

/// A path and one more step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label(pub(super) u64);

impl Label {
    /// Of an object that has been counted on that path.
    pub(super) fn at(path: PathId) -> Label {
        Label(u64::from(path) << u32::BITS)
    }

    /// Of an object that lies somewhere beyond that path.
    pub(super) fn beyond(path: PathId) -> Label {
        Label(Label::at(path).0 | GAP)
    }

    pub(super) fn path(self) -> PathId {
        ((self.0 & !GAP) >> u32::BITS) as PathId
    }

    pub(super) fn has_gap(self) -> bool {
        self.0 & GAP != 0
    }

    /// The label for a reference of the object that has this one.
    #[inline(always)]
    pub fn by(self, link: Link) -> Label {
        self.then(Turn::Link(link))
    }

    #[inline(always)]
    pub(super) fn then(self, turn: Turn) -> Label {
        let (kind, number) = match turn {
            Turn::Arrived => (0, 0),
            Turn::Link(link) => (1, bytemuck::cast::<_, u16>(link).into()),
            Turn::Root(origin) => (2, origin),
            Turn::Statics(class) => (3, class.0),
            Turn::Entry(key) => (4, key),
            Turn::Loader => (5, 0),
        };
        Label(self.0 & !u64::from(u32::MAX) | u64::from(kind << KIND_SHIFT | number))
    }

    pub(super) fn turn(self) -> Turn {
        let number = self.0 as u32 & ((1 << KIND_SHIFT) - 1);
        match self.0 as u32 >> KIND_SHIFT {
            0 => Turn::Arrived,
            1 => Turn::Link(bytemuck::cast(number as u16)),
            2 => Turn::Root(number),
            3 => Turn::Statics(ClassIndex(number)),
            4 => Turn::Entry(number),
            _ => Turn::Loader,
        }
    }

    /// The same step from the path that `place` is at or beyond.
    pub(super) fn moved_to(self, place: Label) -> Label {
        Label(place.0 | self.0 & (GAP | u64::from(u32::MAX)))
    }
}
