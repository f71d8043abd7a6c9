//! Failures, worded for the exception that the user sees.

use heapstats_analysis::TooManyPairs;
use std::time::Duration;

/// The result of anything that asks the JVM.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) const INVALID_OBJECT: i32 = 20;
pub(crate) const WRONG_PHASE: i32 = 112;

/// Why a call gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A JVMTI function failed.
    #[error("The JVM refused the JVMTI call {function}: {}.", describe(*.code))]
    Jvmti {
        /// Its name.
        function: &'static str,
        /// Its `jvmtiError`.
        code: i32,
    },
    /// A JNI function failed.
    #[error("A JNI call failed: {0}.")]
    Jni(#[from] jni::errors::Error),
    /// The JVM was built without JVMTI.
    #[error("This JVM does not offer JVMTI 1.2. Use a full JDK or JRE.")]
    NoJvmti,
    /// The system refused a thread.
    #[error("Cannot start a thread: {0}.")]
    NoThread(std::io::Error),
    /// Only one environment in a JVM may sample.
    #[error(
        "Another agent, such as a profiler, samples allocations in this JVM, and only one may."
    )]
    NoSampling,
    /// A walk was abandoned so that the application could go on.
    #[error(
        "The heap walk was abandoned after {0:?}. Raise heapstats.pause.deadline if the \
         application can stand still for longer."
    )]
    Deadline(Duration),
    /// The collector ignored the request for a collection.
    #[error(
        "A LIVE snapshot needs a collection here, and the collector ran none. Remove \
         -XX:+DisableExplicitGC, try again when fewer threads are in JNI critical sections, or use \
         SnapshotOptions.all()."
    )]
    NoCollection,
    /// Each walk met classes that were gone before they could be named.
    #[error("Classes were unloaded before they could be named, in each of {0} walks. Try again.")]
    Unnamed(u32),
    /// The heap has too many objects for a tag on each.
    #[error(
        "On the PORTABLE engine a heap graph has at most 2,000,000 objects, and this heap has \
         more. HeapStats.capabilities() says why the DIRECT engine is off."
    )]
    TooManyTags,
    /// The graph needs more native memory than it may have.
    #[error(
        "The heap graph needs about {} MB of native memory, and its budget is {} MB. Raise \
         heapstats.memory.budget, which by default is half of what the container has free.",
        .needed.div_ceil(1 << 20), .budget >> 20
    )]
    GraphBudget {
        /// In bytes.
        needed: u64,
        /// In bytes.
        budget: usize,
    },
    /// See [`TooManyPairs`].
    #[error(transparent)]
    TooManyPairs(#[from] TooManyPairs),
}

impl Error {
    pub(crate) fn is_jvmti(&self, wanted: i32) -> bool {
        matches!(self, Error::Jvmti { code, .. } if *code == wanted)
    }
}

fn describe(code: i32) -> String {
    match code {
        98 => "it lacks a capability that HeapStats needs".into(),
        110 => "it is out of memory".into(),
        WRONG_PHASE => "it is shutting down".into(),
        _ => format!("error {code}"),
    }
}
