//! What the JVMTI specification alone can do: the class table and the portable engine.
//!
//! All tags and walks share one environment, the [`ClassTable`]'s. JDK 17 posts the frees that a heap walk
//! discovers to the environment that walks, whichever owns the tags, so a second environment
//! would swallow unloads.

pub mod allocations;
mod attach;
mod class_table;
mod env;
mod error;
pub mod exhaustion;
pub mod facts;
mod fail_point;
mod handles;
mod heap_walk;
mod pause;
pub mod portable;
mod signature;
mod stacks;
mod start;
mod tag;
mod tracked;

pub use attach::attached;
pub use class_table::{
    ClassTable, FieldCatalog, FieldId, FieldNumbering, Survey, UnloadQueue, Watched,
};
pub use env::Jvmti;
pub use error::{Error, Result};
pub use fail_point::FailPoint;
pub use handles::{Weak, frame};
pub use pause::{Report, ReportedRoot, Safepoint};
pub use signature::decode;
pub use stacks::stacks;
pub use start::when_live;
pub use tag::Tag;
pub use tracked::{Reachability, Tracked};
