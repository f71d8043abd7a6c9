//! The meeting point of engines and analyses.

use crate::graph::{Link, Origin};
use crate::{Class, TooManyPairs};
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

/// The visitor of a walk that counts nothing, as it is made for something else.
impl Visitor for () {
    type Label = ();
    type Output = ();

    const WANTS_REFERENCES: bool = false;

    fn object(&mut self, (): (), _: ClassIndex, _: u64) {}

    fn reference(&mut self, (): (), _: ClassIndex, _: ClassIndex, _: u64) {}

    fn instances(&self) -> u64 {
        0
    }

    fn merge(&mut self, (): ()) {}

    fn finish(self, _: &[Option<Arc<Class>>]) -> Result<(), TooManyPairs> {
        Ok(())
    }
}

/// Consumes the objects of one walk. Each thread fills a visitor of its own; they merge at the end.
///
/// # Labels
///
/// A visitor can have each queued reference carry a label, such as the id of the path that has led
/// to it. In a trace labels flow from [`root`](Self::root) to [`object`](Self::object), from there
/// to [`label`](Self::label) for each of the object's references, and on to `object` again.
///
/// A scan meets objects by no path, so there `object` gets the default label, and labels flow only
/// as far as [`reference`](Self::reference). JVMTI's walks have no queue, so on the portable engine
/// every label is the default.
pub trait Visitor: Default + Send + Sync + 'static {
    /// What each queued reference carries. `()` takes neither room nor time.
    type Label: Copy + Default + Send;

    /// What the walk results in.
    type Output;

    /// Whether the engine must call [`Visitor::reference`].
    const WANTS_REFERENCES: bool;

    /// An empty visitor for another thread or a later step of the same walk. Threads hand each
    /// other their queued references, so it must share whatever gives labels their meaning.
    fn fork(&self) -> Self {
        Self::default()
    }

    /// The label for the roots of that origin.
    fn root(&mut self, _origin: &Origin) -> Self::Label {
        Self::Label::default()
    }

    /// One object, with the label of the first reference that has reached it. It returns the label
    /// that the object has as a holder.
    fn object(&mut self, label: Self::Label, class: ClassIndex, bytes: u64) -> Self::Label;

    /// The label for a reference that is about to be queued, from that of its holder. A field's
    /// link has the engine's own number for it.
    #[inline(always)]
    fn label(&mut self, holder: Self::Label, _link: Link) -> Self::Label {
        holder
    }

    /// One field or element of an instance of `from` that holds an instance of `to`.
    fn reference(
        &mut self,
        label: Self::Label,
        from: ClassIndex,
        to: ClassIndex,
        target_bytes: u64,
    );

    /// How many objects it was given. The hooks check that against the collector's own count.
    fn instances(&self) -> u64;

    /// Adds what another thread saw.
    fn merge(&mut self, other: Self);

    /// Joins the numbers to `classes`, which is indexed by [`ClassIndex`].
    /// What was counted under `None` is left out.
    fn finish(self, classes: &[Option<Arc<Class>>]) -> Result<Self::Output, TooManyPairs>;
}
