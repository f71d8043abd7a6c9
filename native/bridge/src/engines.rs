//! Picks the engine for a walk, and falls back aloud.

use crate::boundary::{Error, Result};
use crate::memory;
use crate::runtime::Runtime;
use heapstats_analysis::{Counts, Engine, Scope, Snapshot, Visitor};
use heapstats_format::{Encoded, encode_snapshot};
use heapstats_hotspot::{Canaries, Direct, Failure, Limits, Unsupported};
use heapstats_jvmti::{Reachability, Survey, Tracked, portable};
use parking_lot::Mutex;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// Past this, memory is the limit and not the cores.
const MAX_DEFAULT_THREADS: usize = 16;

/// How one walk is to run. Zero threads or memory mean the default.
pub(crate) struct Request {
    pub(crate) engine: Wanted,
    pub(crate) threads: usize,
    pub(crate) memory: usize,
    pub(crate) deadline: Duration,
    pub(crate) inject_panic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Portable,
    Direct,
    Best,
}

type Proof = std::result::Result<Arc<Direct>, Unsupported>;

/// The outcome of the self-check, once there is one. It changes only during a survey.
#[derive(Default)]
pub(crate) struct Engines(Mutex<Option<Proof>>);

impl Request {
    fn limits(&self) -> Limits {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let half_of_free = || memory::free_bytes(Path::new("/")).unwrap_or(usize::MAX) / 2;
        Limits {
            threads: if self.threads > 0 { self.threads } else { cores().min(MAX_DEFAULT_THREADS) },
            memory: if self.memory > 0 { self.memory } else { half_of_free() },
            deadline: self.deadline,
            inject_panic: self.inject_panic,
        }
    }
}

impl Engines {
    /// Runs the self-check, unless it has run.
    pub(crate) fn prove(&self, survey: &Survey, release: u32, canaries: &Canaries) {
        if self.0.lock().is_none() {
            let proof = Direct::prove(survey, release, canaries).map(Arc::new);
            if let Err(reason) = &proof {
                log::info!("The DIRECT engine is off. {reason}");
            }
            *self.0.lock() = Some(proof);
        }
    }

    pub(crate) fn direct(&self) -> Proof {
        self.0.lock().clone().unwrap_or_else(|| Err(Unsupported("It has not been proved.".into())))
    }

    fn walk<T>(
        &self,
        request: &Request,
        direct: impl FnOnce(&Direct, Limits) -> std::result::Result<T, Failure>,
        portable: impl FnOnce(Duration) -> heapstats_jvmti::Result<T>,
    ) -> Result<(T, Engine)> {
        if request.engine != Wanted::Portable {
            let reason = match self.direct().map(|engine| direct(&engine, request.limits())) {
                Ok(Err(doubt @ Failure::Doubt(_))) => {
                    let reason = Unsupported::doubted(doubt);
                    log::warn!("The DIRECT engine is off from now on. {reason}");
                    *self.0.lock() = Some(Err(reason.clone()));
                    reason
                }
                Ok(result) => return Ok((result?, Engine::Direct)),
                Err(reason) => reason,
            };
            if request.engine == Wanted::Direct {
                return Err(Error::Forced(reason));
            }
        }
        Ok((portable(request.deadline)?, Engine::Portable))
    }

    pub(crate) fn census(
        &self,
        survey: &Survey,
        request: &Request,
        objects: &[&Tracked],
    ) -> Result<(Reachability, Engine)> {
        self.walk(
            request,
            |direct, limits| direct.census(survey, objects, limits),
            |deadline| portable::census(survey, objects, deadline),
        )
    }
}

impl Runtime {
    pub(crate) fn snapshot<V: Visitor>(
        &self,
        survey: &Survey,
        scope: Scope,
        request: &Request,
    ) -> Result<Encoded> {
        let ((counts, pause), engine): ((Counts, _), _) = self.engines.walk(
            request,
            |direct, limits| direct.snapshot::<V>(survey, scope, limits),
            |deadline| portable::snapshot::<V>(survey, scope, deadline),
        )?;
        let taken_at = SystemTime::now();
        // So that no loader is listed that has been collected.
        self.table.flush(survey.jni);
        let (jvm, loaders) = (&self.jvm, self.table.loaders());
        log::debug!("A snapshot of {scope:?} on {engine:?} paused for {pause:?}.");
        Ok(encode_snapshot(&Snapshot { scope, engine, taken_at, pause, jvm, counts, loaders }))
    }
}
