//! Takes a profile beside the application, in the window of a concurrent cycle.
//!
//! The caller's thread traces. Asking for a cycle blocks on most collectors, so a second thread does
//! that. The cycle's count says how much is live, and so how much the trace has missed.

use crate::boundary::{Error, Result};
use crate::calls::FailureKind;
use crate::cycles::{self, Shared};
use crate::engines::Request;
use crate::runtime::Runtime;
use crate::{pauses, profiles};
use heapstats_analysis::profile::Profile;
use heapstats_analysis::{Site, Tally};
use heapstats_hotspot::{Failure, Hooks, Interruption, Limits, TraceCanary, Unsupported, Visit};
use heapstats_jvmti::allocations::Samples;
use heapstats_jvmti::attached;
use jni::{JNIEnv, JavaVM};
use parking_lot::Mutex;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

/// A profile is taken once more if more than one part in so many has no path, and more than these
/// bytes.
const UNPLACED_PART: u64 = 20;
const FEW_BYTES: u64 = 1 << 20;
/// Shenandoah opens the window in its second cycle. A full collection opens none.
const MOST_CYCLES: usize = 3;
/// How often the caller looks whether the thread that asks for cycles has given up.
const LOOK: Duration = Duration::from_millis(20);

/// Why no more such profiles are taken.
static OFF: Mutex<Option<Unsupported>> = Mutex::new(None);

pub(crate) struct Concurrent {
    pub(crate) profile: Profile,
    pub(crate) sites: Vec<Site>,
}

pub(crate) fn why_off() -> Option<Unsupported> {
    OFF.lock().clone()
}

/// A profile of at most `limit` paths, and how long the application has stood still for it.
pub(crate) fn profile(
    runtime: &Runtime,
    jni: JNIEnv,
    request: &Request,
    limit: usize,
) -> Result<(Concurrent, Duration)> {
    let mut paused = Duration::ZERO;
    let mut attempt =
        || attempt(runtime, jni, request, limit, &mut paused).map_err(switch_off_on_doubt);
    let best = match attempt() {
        Ok(first) if first.is_whole() => first,
        Ok(first) => {
            let unplaced = first.profile.unplaced.bytes;
            log::debug!("A profile has left {unplaced} bytes unplaced, and is taken once more.");
            attempt().ok().filter(|it| it.profile.unplaced.bytes < unplaced).unwrap_or(first)
        }
        // The cycle that has been let go may have made room.
        Err(Error::Walk(Failure::Interrupted(reason))) if reason != Interruption::Exit => {
            attempt()?
        }

        Err(error) => return Err(error),
    };
    Ok((best, paused))
}

impl Concurrent {
    fn is_whole(&self) -> bool {
        let (placed, unplaced) = (self.profile.placed().bytes, self.profile.unplaced.bytes);
        unplaced <= FEW_BYTES.max((placed + unplaced) / UNPLACED_PART)
    }
}

fn switch_off_on_doubt(error: Error) -> Error {
    let Error::Walk(doubt @ Failure::Doubt(_)) = error else { return error };
    let reason = Unsupported::doubted(doubt);
    log::warn!("Profiles take a pause from now on. {reason}");
    *OFF.lock() = Some(reason.clone());
    Error::NoHooks(reason)
}

fn attempt(
    runtime: &Runtime,
    jni: JNIEnv,
    request: &Request,
    limit: usize,
    paused: &mut Duration,
) -> Result<Concurrent> {
    let hooks = runtime.engines.installed_hooks(runtime.table, jni)?;
    let copier = runtime.engines.copier.get().map_err(Error::NoHooks)?;
    let (vm, limits) =
        (&jni.get_java_vm()?, Limits { deadline: request.cycle_deadline, ..request.limits() });
    let (canary, mut samples) = (TraceCanary::new(jni)?, None);
    let trace = |mut visit: Visit| {
        let wanted = samples.insert(visit.meanwhile(|| Samples::hold(jni))?).objects();
        copier.profile_during(visit, (runtime.table, jni), (&canary, &wanted), limits)
    };
    let name = |(survey, paths, pause)| {
        *paused += pause;
        pauses::add(pause);
        Ok(profiles::name(survey, paths, limit)?.ok_or(heapstats_jvmti::Error::Unnamed(1))?)
    };
    let (mut profile, count) = in_window(hooks, || ask(runtime, hooks, vm, request), trace, name)?;

    let canary = runtime.engines.probed_hooks().map_err(Error::NoHooks)?.1;
    let live = count.with(&runtime.table.survey(jni), canary, |_, counts| {
        let mut live = Tally::default();
        counts.classes.iter().for_each(|row| live += row.tally);
        live
    })?;
    let placed = profile.placed();
    profile.unplaced = Tally {
        count: live.count.saturating_sub(placed.count),
        bytes: live.bytes.saturating_sub(placed.bytes),
    };
    let sites = samples.map_or(Vec::new(), |it| it.sites_by_path(&profile.paths_of_wanted));
    Ok(Concurrent { profile, sites })
}

/// Runs `trace` in the window of a cycle that `ask` brings about, and `finish` once the cycle
/// has been let go. It gives that cycle's count too.
fn in_window<T, F>(
    hooks: &Hooks,
    ask: impl FnOnce() -> Result<Arc<Shared>> + Send,
    trace: impl FnOnce(Visit) -> std::result::Result<T, Failure>,
    finish: impl FnOnce(T) -> Result<F>,
) -> Result<(F, Arc<Shared>)> {
    thread::scope(|scope| {
        let reservation = hooks.reserve_window().map_err(Error::NoHooks)?;
        let asking = thread::Builder::new().spawn_scoped(scope, ask).map_err(Error::Io)?;
        let traced = loop {
            let has_given_up = asking.is_finished();
            match reservation.enter(LOOK) {
                Some(visit) => break visit.and_then(trace),
                None if has_given_up => {
                    break Err(Failure::Interrupted(Interruption::FullCollection));
                }
                None => {}
            }
        };
        drop(reservation);
        let finished = traced.map_err(Error::from).and_then(finish);
        match (finished, asking.join().unwrap_or_else(|panic| resume_unwind(panic))) {
            // Why there was no cycle says more than that there was no window.
            (Ok(_) | Err(Error::Walk(Failure::Interrupted(_))), Err(error)) | (Err(error), _) => {
                Err(error)
            }
            (Ok(finished), Ok(count)) => Ok((finished, count)),
        }
    })
}

/// Asks for cycles until one has got to the window, and returns the count of the last.
fn ask(runtime: &Runtime, hooks: &Hooks, vm: &JavaVM, request: &Request) -> Result<Arc<Shared>> {
    attached(vm, c"heapstats-cycle", |jni| {
        let no_room = || {
            Error::Stated(FailureKind::HEAP_FULL, "The Java heap has no room for a thread.".into())
        };
        jni.ok_or_else(no_room)?;
        let window = hooks.window().map_err(Error::NoHooks)?;
        let cycle = || {
            cycles::request(
                hooks,
                runtime.table.fresh_id(),
                false,
                request.limits(),
                request.cycle_deadline,
            )
        };
        (1..MOST_CYCLES)
            .try_fold(cycle()?, |last, _| if window.is_wanted() { cycle() } else { Ok(last) })
    })
}
