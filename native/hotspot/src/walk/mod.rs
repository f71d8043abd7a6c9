//! What both engines count with.

mod queue;
mod scan;
mod team;

pub(crate) use queue::{AHEAD, Queue, Queued};
pub(crate) use scan::{Scanner, scan};
pub use team::Limits;
pub(crate) use team::Team;

use heapstats_analysis::{ClassIndex, Visitor};

/// What one thread, or all together, counted.
#[derive(Default)]
pub(crate) struct Walked<V> {
    pub(crate) visitor: V,
    /// The classes met, some more than once.
    pub(crate) met: Vec<ClassIndex>,
}

impl<V: Visitor> FromIterator<Walked<V>> for Walked<V> {
    fn from_iter<I: IntoIterator<Item = Walked<V>>>(threads: I) -> Self {
        let merge = |mut all: Self, one: Self| {
            all.visitor.merge(one.visitor);
            all.met.extend(one.met);
            all
        };
        threads.into_iter().reduce(merge).unwrap_or_default()
    }
}
