//! The meeting point of engines and analyses.

use crate::{Class, Counts, TooManyPairs};
use std::ops::AddAssign;
use std::sync::Arc;

/// A class's number within one walk. Engines keep these small, so visitors index by them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassIndex(pub u32);

/// How many objects or references, and the bytes of the objects concerned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many.
    pub count: u64,
    /// Their bytes together.
    pub bytes: u64,
}

impl AddAssign for Tally {
    #[inline(always)]
    fn add_assign(&mut self, other: Tally) {
        self.count += other.count;
        self.bytes += other.bytes;
    }
}

/// Consumes the objects of one walk. Each thread fills a visitor of its own; they merge at the end.
pub trait Visitor: Default + Send {
    /// Whether the engine must call [`Visitor::reference`].
    const WANTS_REFERENCES: bool;

    /// One object.
    fn object(&mut self, class: ClassIndex, bytes: u64);

    /// One field or element of an instance of `from` that holds an instance of `to`.
    fn reference(&mut self, from: ClassIndex, to: ClassIndex, target_bytes: u64);

    /// Adds what another thread saw.
    fn merge(&mut self, other: Self);

    /// Joins the numbers to `classes`, which is indexed by [`ClassIndex`].
    /// What was counted under `None` is left out.
    fn finish(self, classes: &[Option<Arc<Class>>]) -> Result<Counts, TooManyPairs>;
}
