//! Forces a collection of the whole heap, and proves that one ran.
//!
//! The specification promises that. But up to JDK 20 HotSpot drops the request while a thread is in
//! a JNI critical section, as one that inflates a jar is, and runs a young collection soon after.

use super::clock::Clock;
use super::soft;
use crate::{Error, Result, Survey, Weak, frame};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// Enough for threads that spend most of their time in critical sections.
const REQUESTS: u32 = 60;
const BETWEEN_REQUESTS: Duration = Duration::from_millis(1);
/// Each dropped request adds this to the wait, which makes five seconds in all. One section can
/// last long: it may inflate a large array, or its thread may be waiting for a core.
const BACK_OFF: Duration = Duration::from_millis(3);

static FULL_COLLECTIONS: OnceLock<&AtomicU32> = OnceLock::new();
static IS_IGNORED: AtomicBool = AtomicBool::new(false);
static CLEARS_SOFT: AtomicBool = AtomicBool::new(false);

/// Gives the JVM's own count, on a JVM where a young collection could pass for the one asked for.
pub fn count_full_collections_with(counter: &'static AtomicU32) {
    FULL_COLLECTIONS.get_or_init(|| counter);
}

/// Says that the JVM ignores each request, so that no cycle of its own passes for one by chance.
pub fn expect_no_collections() {
    IS_IGNORED.store(true, Relaxed);
}

/// Says that a requested collection clears every soft reference, so that their referents are held.
pub fn protect_soft_references() {
    CLEARS_SOFT.store(true, Relaxed);
}

/// Fails if the collector runs none.
pub fn collect(survey: &Survey) -> Result<()> {
    timed(survey, &mut Clock::new(Duration::MAX))
}

pub(super) fn timed(survey: &Survey, clock: &mut Clock) -> Result<()> {
    if IS_IGNORED.load(Relaxed) {
        return Err(Error::NoCollection);
    }
    let jni = survey.jni;
    let _caches =
        CLEARS_SOFT.load(Relaxed).then(|| soft::hold_referents(survey, clock)).transpose()?;
    // One for all requests: each may end with a cycle that was under way, and spare a new one.
    let canary = frame(jni, || Weak::new(jni, jni.new_byte_array(0)?.into()))?;
    let count = || FULL_COLLECTIONS.get().map(|counter| counter.load(Relaxed));
    let mut request_all = || {
        for request in 0..REQUESTS {
            // Anew each time, as CMS also counts a concurrent cycle that starts during the wait.
            let before = count();
            clock.time(|_| survey.table.jvmti().force_collection())?;
            let is_dropped = before.is_some() && count() == before;
            if !is_dropped && canary.is_cleared(jni) {
                return Ok(());
            }
            let back_off = if is_dropped { BACK_OFF * request } else { Duration::ZERO };
            std::thread::sleep(BETWEEN_REQUESTS + back_off);
        }
        Err(Error::NoCollection)
    };
    let outcome = request_all();
    canary.delete(jni);
    outcome
}
