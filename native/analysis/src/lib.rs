//! What is computed from a heap, with no knowledge of a JVM.
//!
//! An engine feeds objects to a [`Visitor`]; [`Counts`] joins the visitor's numbers to the
//! [`Class`] records that name them. For the [`graph`] it writes a log instead, and a [`profile`]
//! leads the engine through the heap itself.

#![forbid(unsafe_code)]

mod class;
pub mod graph;
mod histogram;
pub mod jdk;
mod layout;
pub mod profile;
mod references;
mod snapshot;
mod stack;
mod structure;
mod visitor;

pub use class::{Class, Hierarchy, Id, Loader};
pub use histogram::Histogram;
pub use layout::Layout;
pub use references::{References, TooManyPairs};
pub use snapshot::{ClassCount, Collection, Counts, Engine, Jvm, ReferenceCount, Scope, Snapshot};
pub use stack::{Frames, Site, ThreadStack};
pub use visitor::{ClassIndex, Tally, Visitor};
