//! Stops the world with nothing but JVMTI: starts a heap walk, works inside its first callback,
//! and aborts it.

use crate::heap_walk::Step;
use crate::{Result, Survey, Tag};
use jvmti_sys::JVMTI_HEAP_FILTER_UNTAGGED;
use std::time::{Duration, Instant};

/// The walk reports each thread's object and then its stack, oldest thread first.
const ANCHORED_THREADS: usize = 4;

/// Proof that the world stands still and the heap is parsable. Raw heap reads borrow it.
pub struct Safepoint(());

impl Safepoint {
    /// For code that runs inside a collector's own pause.
    ///
    /// # Safety
    /// What it proves must hold as long as it lives.
    pub unsafe fn assume() -> Safepoint {
        Safepoint(())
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
                result = Some(work(&Safepoint(())));
            }
            Step::Abort
        })?;
        Ok((result.expect("the system classes are tagged roots"), start.elapsed()))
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
