//! Stops the world with nothing but JVMTI: starts a heap walk, works inside its first callback,
//! and aborts it.

use crate::heap_walk::{EdgeKind, Step};
use crate::{Result, Survey, Tag};
use jvmti_sys::JVMTI_HEAP_FILTER_UNTAGGED;
use std::time::{Duration, Instant};

/// The walk reports each thread's object and then its stack, oldest thread first.
const ANCHORED_THREADS: usize = 4;

/// HotSpot has an object's address this many words before the tag that it lends to a callback.
const ADDRESS_BEFORE_TAG: usize = 2;

/// Proof that the world stands still. Raw heap reads borrow it.
pub struct Safepoint(Vec<ReportedRoot>);

/// A root as JVMTI reports it.
#[derive(Clone, Copy)]
pub struct ReportedRoot {
    /// Who has it.
    pub report: Report,
    /// The object's address. The specification does not promise it, so it must be checked.
    pub object: usize,
}

/// The kinds of root, in the order in which HotSpot first reports them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Report {
    /// A thread's own object. The roots of its frames follow, from the newest frame on.
    Thread,
    /// With the `jmethodID` of the frame, or 0.
    Frame(usize),
    /// A JNI global reference.
    JniGlobal,
    /// A class that is never unloaded.
    SystemClass,
    /// Any other root. Among the stacks it is a virtual thread, whose frames and carrier follow.
    Other,
}

impl Safepoint {
    /// For code that runs inside a collector's own pause.
    ///
    /// # Safety
    /// What it proves must hold as long as it lives.
    pub unsafe fn assume() -> Safepoint {
        Safepoint(Vec::new())
    }

    /// It has none, unless it is from [`Survey::pause_after_roots`].
    pub fn roots(&self) -> &[ReportedRoot] {
        &self.0
    }
}

impl Survey<'_> {
    /// Runs `work` on the VM thread at a safepoint, and says how long the world stood still.
    pub fn pause<T: Send>(
        &self,
        work: impl FnOnce(&Safepoint) -> T + Send,
    ) -> Result<(T, Duration)> {
        self.anchor()?;
        let (mut work, mut result) = (Some(work), None);
        let start = Instant::now();
        // Without the filter, JDK 17 and later first suspend every thread and materialize its
        // scalar-replaced objects. With an initial object, 17 and earlier pass over the whole heap.
        self.table.jvmti().each_edge(JVMTI_HEAP_FILTER_UNTAGGED, |_| {
            if let Some(work) = work.take() {
                result = Some(work(&Safepoint(Vec::new())));
            }
            Step::Abort
        })?;
        Ok((result.expect("the system classes are tagged roots"), start.elapsed()))
    }

    /// As `pause`, after JVMTI has reported the roots before the first of the kind `end`. `None` if
    /// there is no such root. It takes as long as the stacks are deep.
    ///
    /// To go on to the last root would have JDK 17 and earlier pass over the whole heap.
    ///
    /// # Safety
    /// The JVM must be HotSpot.
    pub unsafe fn pause_after_roots<T: Send>(
        &self,
        end: Report,
        work: impl FnOnce(&Safepoint) -> T + Send,
    ) -> Result<(Option<T>, Duration)> {
        let (mut work, mut result, mut roots) = (Some(work), None, Vec::new());
        let start = Instant::now();
        self.table.jvmti().each_edge(0, |edge| {
            let report = match edge.kind {
                EdgeKind::Thread => Report::Thread,
                EdgeKind::Frame(_, method) => Report::Frame(method),
                EdgeKind::JniGlobal => Report::JniGlobal,
                EdgeKind::SystemClass => Report::SystemClass,
                _ => Report::Other,
            };
            if let Some(work) = work.take_if(|_| report == end) {
                result = Some(work(&Safepoint(std::mem::take(&mut roots))));
            }
            if work.is_none() {
                return Step::Abort;
            }
            let tag = std::ptr::from_mut(edge.to).expose_provenance();
            let place = std::ptr::with_exposed_provenance::<usize>(tag);
            // SAFETY: the tag is a field of a record on the VM thread's stack.
            roots.push(ReportedRoot { report, object: unsafe { *place.sub(ADDRESS_BEFORE_TAG) } });
            Step::Skip
        })?;
        Ok((result, start.elapsed()))
    }

    /// Tags the first roots, or the walk would scan every stack before its first callback.
    fn anchor(&self) -> Result<()> {
        let jvmti = self.table.jvmti();
        jvmti.threads(self.jni)?.each_of_first(ANCHORED_THREADS, |thread| {
            match jvmti.tag(thread)? {
                Tag::NONE => jvmti.set_tag(thread, Tag::ANCHOR),
                _ => Ok(()),
            }
        })
    }
}
