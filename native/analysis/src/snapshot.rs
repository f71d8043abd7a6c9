//! A finished snapshot, ready to encode.

use crate::{Class, Id, Loader, Tally};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// What a snapshot counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// What a full collection would keep.
    Live,
    /// Every object, dead or alive.
    All,
    /// What the collector marked in one cycle.
    Marked,
}

/// How a snapshot was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// By the JVMTI specification alone.
    Portable,
    /// By reading HotSpot's heap at a safepoint.
    Direct,
    /// By reading the marks of the collector, from inside its cycle.
    GcHook,
    /// From a heap dump that the JVM has written.
    HeapDump,
}

/// The instances of one class.
pub struct ClassCount {
    /// The class.
    pub class: Arc<Class>,
    /// Its instances.
    pub tally: Tally,
}

/// The references from instances of one class to instances of another.
pub struct ReferenceCount {
    /// The holders' class.
    pub from: Id,
    /// The targets' class.
    pub to: Id,
    /// The references, with a target's bytes counted for each.
    pub tally: Tally,
}

/// The numbers of one walk, most bytes first.
pub struct Counts {
    /// Each class that has instances.
    pub classes: Vec<ClassCount>,
    /// If asked for. Both ends of each are in `classes`.
    pub references: Option<Vec<ReferenceCount>>,
}

/// One cycle of a collector.
#[derive(Clone)]
pub struct Collection {
    /// The number that the JVM's log gives it.
    pub id: u64,
    /// The collector's name.
    pub collector: String,
    /// Why it ran, as the JVM's log words it.
    pub cause: String,
}

/// One run of one JVM.
#[derive(Clone)]
pub struct Jvm {
    /// Tells this run from every other.
    pub run_id: String,
    /// The `java.version` property.
    pub version: String,
    /// The collector's name.
    pub collector: String,
    /// The settings that decide object sizes.
    pub layout: String,
}

/// Everything that a snapshot says.
pub struct Snapshot<'a> {
    /// What was counted.
    pub scope: Scope,
    /// How.
    pub engine: Engine,
    /// When.
    pub taken_at: SystemTime,
    /// How long the application stood still for it.
    pub pause: Duration,
    /// Where.
    pub jvm: &'a Jvm,
    /// The cycle that it was read from, if any.
    pub collection: Option<&'a Collection>,
    /// The numbers.
    pub classes: &'a [ClassCount],
    /// If asked for.
    pub references: Option<&'a [ReferenceCount]>,
    /// Every loader that was known, with or without instances.
    pub loaders: Vec<Arc<Loader>>,
}
