//! Sees to it that an `OutOfMemoryError` has its incident before the application gets the error, and
//! before the JVM exits because of it.

use crate::boundary::Result;
use crate::runtime::Runtime;
use crate::{incidents, recorders};
use heapstats_hotspot::{LastWords, Reaction, Unsupported};
use heapstats_jvmti::exhaustion::{self, Exhaustion, Handlers, Resource};
use jni::JNIEnv;
use parking_lot::Mutex;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// A JVM that fails within this time of an exhaustion has died of it.
const RECENT: Duration = Duration::from_secs(60);

type Armed = std::result::Result<Option<Arc<LastWords>>, Unsupported>;

static LAST_WORDS: Mutex<Armed> = Mutex::new(Ok(None));
static LATEST: Mutex<Option<Instant>> = Mutex::new(None);

/// The threads that are putting off the JVM's reaction.
static DIVERTED: AtomicUsize = AtomicUsize::new(0);

// Whether this thread has posted the event ahead of the JVM's reaction, and it has not arrived yet.
thread_local!(static IS_POSTING: Cell<bool> = const { Cell::new(false) });

/// Does nothing more if it is armed already.
pub(crate) fn arm(runtime: &Runtime, jni: JNIEnv, may_hook: bool) -> Result<()> {
    exhaustion::arm(jni, Handlers { on_error, report: incidents::report })?;
    if !matches!(*LAST_WORDS.lock(), Ok(Some(_))) {
        let release = may_hook.then_some(runtime.facts.release);
        let armed = LastWords::arm(runtime.table.jvmti(), release, before_reaction);
        *LAST_WORDS.lock() = armed.map(|armed| armed.map(Arc::new));
    }
    Ok(())
}

pub(crate) fn disarm() -> Result<()> {
    *LAST_WORDS.lock() = Ok(None);
    Ok(exhaustion::disarm()?)
}

/// Why the JVM may end on an error before that has its incident.
pub(crate) fn why_too_late() -> Option<Unsupported> {
    LAST_WORDS.lock().as_ref().err().cloned()
}

pub(crate) fn was_recent() -> bool {
    LATEST.lock().is_some_and(|at| at.elapsed() < RECENT)
}

fn on_error(error: Exhaustion) {
    let is_diverted = IS_POSTING.replace(false);
    if exhaustion::is_own_error() || error.is_of_a_reporter() {
        return;
    }
    let armed = LAST_WORDS.lock().clone().ok().flatten();
    let own_exit = match (armed.as_deref(), error.resource) {
        // The JVM's flag does not cover threads.
        (_, Some(Resource::Threads)) => None,
        (Some(LastWords::ExitsItself(flag)), _) => Some(flag),
        _ => None,
    };
    // An array that is too long is worth a report only if the JVM may end for it.
    if error.resource.is_some() || is_diverted || own_exit.is_some() {
        *LATEST.lock() = Some(Instant::now());
        exhaustion::await_report(&error);
    }
    if let Some(flag) = own_exit {
        recorders::dying_in(|| flag.exit(&error.words));
    }
}

fn before_reaction(reaction: Reaction) {
    if exhaustion::is_own_error() {
        return;
    }
    DIVERTED.fetch_add(1, SeqCst);
    let words = reaction.words();
    IS_POSTING.set(true);
    // SAFETY: the JVM posts each error that has such flags right after its reaction.
    exhaustion::flags_of(&words).inspect(|&flags| unsafe { reaction.post(flags) });
    let has_waited = !IS_POSTING.replace(false);
    // A compiler's thread cannot wait. It leaves the reaction to a thread that is waiting, if any.
    if DIVERTED.fetch_sub(1, SeqCst) == 1 || has_waited {
        if !has_waited {
            incidents::report_briefly(&words);
        }
        recorders::dying_in(|| reaction.run());
    }
}
