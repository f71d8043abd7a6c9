//! Picks the engine for a walk, and falls back aloud.

use crate::boundary::{Error, Result};
use crate::cycles::{self, Canary};
use crate::memory;
use heapstats_analysis::{Engine, Scope, Visitor};
use heapstats_hotspot::{Copier, Direct, Failure, Hooks, Limits, Unsupported};
use heapstats_jvmti::facts::Release;
use heapstats_jvmti::{ClassTable, FailPoint, Reachability, Survey, Tracked, portable};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::Mutex;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// Past this, memory is the limit and not the cores.
const MAX_DEFAULT_THREADS: usize = 16;

/// How one walk is to run. Zero threads or memory mean the default.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) engine: Wanted,
    pub(crate) threads: usize,
    pub(crate) memory: usize,
    pub(crate) deadline: Duration,
    pub(crate) cycle_deadline: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Portable,
    Direct,
    Hook,
    /// The best but the hooks.
    Walk,
    Best,
}

type Proof<E> = std::result::Result<Arc<E>, Unsupported>;

/// The outcome of a direct engine's self-check, once there is one. It changes only during a survey.
pub(crate) struct Proved<E>(Mutex<Option<Proof<E>>>);

#[derive(Default)]
pub(crate) struct Engines {
    pub(crate) direct: Proved<Direct>,
    pub(crate) copier: Proved<Copier>,
    hooks: OnceLock<std::result::Result<(Hooks, Canary), Unsupported>>,
}

impl Request {
    pub(crate) fn limits(&self) -> Limits {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let half_of_free = || memory::free_bytes(Path::new("/")).unwrap_or(usize::MAX) / 2;
        Limits {
            threads: if self.threads > 0 { self.threads } else { cores().min(MAX_DEFAULT_THREADS) },
            memory: if self.memory > 0 { self.memory } else { half_of_free() },
            deadline: self.deadline,
        }
    }
}

impl<E> Default for Proved<E> {
    fn default() -> Self {
        Proved(Mutex::new(None))
    }
}

impl<E> Proved<E> {
    /// Runs the self-check, unless it has run.
    pub(crate) fn prove(&self, check: impl FnOnce() -> std::result::Result<E, Unsupported>) {
        if !self.is_decided() {
            let proof = check().map(Arc::new);
            if let Err(reason) = &proof {
                log::info!("The DIRECT engine is off. {reason}");
            }
            *self.0.lock() = Some(proof);
        }
    }

    pub(crate) fn is_decided(&self) -> bool {
        self.0.lock().is_some()
    }

    pub(crate) fn get(&self) -> Proof<E> {
        self.0.lock().clone().unwrap_or_else(|| Err(Unsupported("It has not been proved.".into())))
    }

    pub(crate) fn walk<T>(
        &self,
        request: &Request,
        direct: impl FnOnce(&E, Limits) -> std::result::Result<T, Failure>,
        portable: impl FnOnce(Duration) -> heapstats_jvmti::Result<T>,
    ) -> Result<(T, Engine)> {
        if request.engine != Wanted::Portable {
            let reason = match self.get().map(|engine| direct(&engine, request.limits())) {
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
}

impl Engines {
    /// Finds out whether the hooks can run, unless that is known. It installs none.
    pub(crate) fn probe_hooks<'j>(
        &self,
        survey: &Survey<'j>,
        release: Release,
        canary: JObject<'j>,
    ) -> Result<()> {
        let jvmti = survey.table.jvmti();
        let class = survey.class(*survey.jni.get_object_class(canary)?)?.id;
        let bytes = jvmti.size(canary)? + u64::from(FailPoint::SelfCheck.is_injected());
        let canary = Canary { class, bytes };
        self.hooks.get_or_init(|| {
            Hooks::probe(jvmti, release, cycles::sink).map(|hooks| (hooks, canary))
        });
        Ok(())
    }

    /// Whether they are on or not.
    pub(crate) fn probed_hooks(&self) -> std::result::Result<&(Hooks, Canary), Unsupported> {
        let probed =
            self.hooks.get().ok_or_else(|| Unsupported("They have not been probed.".into()))?;
        probed.as_ref().map_err(Unsupported::clone)
    }

    pub(crate) fn hooks(&self) -> std::result::Result<&Hooks, Unsupported> {
        cycles::why_off().map_or_else(|| Ok(&self.probed_hooks()?.0), Err)
    }

    pub(crate) fn installed_hooks(&self, table: &ClassTable, jni: JNIEnv) -> Result<&Hooks> {
        self.hooks()
            .and_then(|hooks| hooks.install(table, jni).map(|()| hooks))
            .map_err(Error::NoHooks)
    }

    pub(crate) fn snapshot<V: Visitor>(
        &self,
        survey: &Survey,
        scope: Scope,
        request: &Request,
        tagging: portable::Tagging,
    ) -> Result<((V::Output, Duration), Engine)> {
        self.direct.walk(
            request,
            |direct, limits| direct.snapshot::<V>(survey, scope, limits),
            |deadline| portable::snapshot::<V>(survey, scope, deadline, tagging),
        )
    }

    pub(crate) fn census(
        &self,
        survey: &Survey,
        request: &Request,
        objects: &[&Tracked],
    ) -> Result<(Reachability, Engine)> {
        self.direct.walk(
            request,
            |direct, limits| direct.census(survey, objects, limits),
            |deadline| portable::census(survey, objects, deadline),
        )
    }
}
