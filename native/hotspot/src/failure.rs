//! Why an engine cannot run, or gave no result.

/// Why an engine cannot run on this JVM, and what would let it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unsupported(pub String);

impl Unsupported {
    pub(crate) fn hooked() -> Unsupported {
        Unsupported(
            "Another native core has hooked the collector. Give all applications in this JVM one \
             release of HeapStats, and a heapstats.tmpdir that no cleaner empties."
                .into(),
        )
    }

    pub(crate) fn replaced() -> Unsupported {
        Unsupported("The JVM's library on disk is not the one that runs. Restart the JVM.".into())
    }

    /// The engine is off because of `failure`.
    pub fn doubted(failure: Failure) -> Self {
        Unsupported(format!(
            "It failed its self-check: {failure} Please report this, with the output of java -version."
        ))
    }

    pub(crate) fn missing(what: &str) -> Self {
        Unsupported(format!(
            "This JVM's library has no {what}, so it is not built as the tested ones are. \
             Use the latest update of a standard build of OpenJDK."
        ))
    }
}

/// Why a walk was abandoned.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The heap did not look as expected, so the engine must not run again.
    #[error("{0}")]
    Doubt(&'static str),
    /// The walk needs more native memory than it may have.
    #[error(
        "The heap walk needs more than its budget of {0} bytes of native memory. Raise \
         heapstats.memory.budget, which by default is half of what the container has free."
    )]
    Budget(usize),
    /// The graph's arrays cannot number this heap.
    #[error(
        "A heap graph has at most 4 billion objects or references, 1 million classes and 2 TB."
    )]
    GraphSize,
    /// This walk cannot be made on a JVM that has no symbols, though others can.
    #[error(
        "Without the JVM's symbols, the DIRECT engine cannot count the dead objects of this \
         collector. Leave out withEngine, or use SnapshotOptions.live()."
    )]
    NeedsSymbols,
    /// A concurrent collector gave no chance to read its heap.
    #[error("The collector was moving objects or clearing references for all of {0:?}. Try again.")]
    Busy(std::time::Duration),
    /// A trace beside the application had to let the collector go on.
    #[error("The profile was given up, as {0}. Try again, or take one with a pause.")]
    Interrupted(crate::Interruption),
    /// The JVM refused a call, or the walk ran into a limit that all engines have.
    #[error(transparent)]
    Jvmti(#[from] heapstats_jvmti::Error),
}
