//! Keeps the engines that have passed their self-checks, runs them, and falls back aloud.

use crate::boundary::{Error, Result};
use crate::choice::Walk;
use crate::cycles::{self, Canary};
use crate::memory;
use crate::runtime::Runtime;
use heapstats_analysis::{Engine, Scope, Visitor};
use heapstats_hotspot::{Canaries, Copier, Direct, Failure, Hooks, Limits, Unsupported};
use heapstats_jvmti::{ClassTable, FailPoint, Reachability, Survey, Tracked, portable};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::Mutex;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// With more threads than this, the memory's bandwidth limits a walk, and not the cores.
const MAX_DEFAULT_THREADS: usize = 16;

/// How one look at the heap is to run, as `choice` has decided. Zero threads or memory mean the
/// default.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) route: Route,
    pub(crate) threads: usize,
    pub(crate) memory: usize,
    pub(crate) deadline: Duration,
    pub(crate) cycle_deadline: Duration,
    pub(crate) may_collect: bool,
}

/// The engine to run, and the one that takes over if it cannot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    Portable,
    Direct,
    Hook,
    /// The direct engine, or else the portable one.
    BestWalk,
    HookOrBestWalk,
}

type Proof<E> = std::result::Result<Arc<E>, Unsupported>;

/// The outcome of a direct engine's self-check, once there is one. It changes only during a survey.
pub(crate) struct Proved<E>(Mutex<Option<Proof<E>>>);

#[derive(Default)]
pub(crate) struct Engines {
    pub(crate) direct: Proved<Direct>,
    pub(crate) copier: Proved<Copier>,
    canary: OnceLock<Canary>,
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
            may_collect: self.may_collect,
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
    fn prove(&self, check: impl FnOnce() -> std::result::Result<E, Unsupported>) {
        if !self.is_decided() {
            let proof = check().map(Arc::new);
            if let Err(reason) = &proof {
                log::info!("The DIRECT engine is off. {reason}");
            }
            *self.0.lock() = Some(proof);
        }
    }

    fn is_decided(&self) -> bool {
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
        if request.route != Route::Portable {
            let reason = match self.get().map(|engine| direct(&engine, request.limits())) {
                Ok(Err(doubt @ Failure::Doubt(_))) => {
                    let reason = Unsupported::doubted(doubt);
                    log::warn!("The DIRECT engine is off from now on. {reason}");
                    *self.0.lock() = Some(Err(reason.clone()));
                    reason
                }
                Ok(Err(lack @ Failure::NeedsSymbols)) => Unsupported(lack.to_string()),
                Ok(result) => return Ok((result?, Engine::Direct)),
                Err(reason) => reason,
            };
            if request.route == Route::Direct {
                return Err(Error::Forced(reason));
            }
        }
        Ok((portable(request.deadline)?, Engine::Portable))
    }
}

impl Engines {
    /// Notes the object that each hooked count must find. The first copy of the jar decides, and
    /// the others bring objects of the same class.
    pub(crate) fn set_canary<'j>(&self, survey: &Survey<'j>, canary: JObject<'j>) -> Result<()> {
        let class = survey.class(*survey.jni.get_object_class(canary)?)?.id;
        let size = survey.table.jvmti().size(canary)?;
        let bytes = size + u64::from(FailPoint::SelfCheck.is_injected());
        self.canary.get_or_init(|| Canary { class, bytes });
        Ok(())
    }

    /// Finds out whether the hooks can run, unless that is known. It installs none. The native agent
    /// has no canary, so by itself it has no hooks.
    pub(crate) fn probe_hooks(&self, runtime: &Runtime) {
        if let Some(&canary) = self.canary.get() {
            let probe = || Hooks::probe(runtime.table.jvmti(), runtime.facts.release, cycles::sink);
            self.hooks.get_or_init(|| probe().map(|hooks| (hooks, canary)));
        }
    }

    /// Runs the direct engine's self-check for that kind of walk, unless it has run.
    pub(crate) fn prove_direct(&self, runtime: &Runtime, jni: JNIEnv, walk: Walk) -> Result<()> {
        let is_decided = match walk {
            Walk::Count => self.direct.is_decided(),
            Walk::Graph => self.copier.is_decided(),
        };
        if is_decided {
            return Ok(());
        }
        // In a frame of their own, so that the walk that follows does not find the canaries alive.
        Ok(heapstats_jvmti::frame(jni, || {
            let (survey, release) = (&runtime.table.survey(jni), runtime.facts.release);
            let canaries = Canaries::make(survey)?;
            match walk {
                Walk::Count => self.direct.prove(|| Direct::prove(survey, release, &canaries)),
                Walk::Graph => self.copier.prove(|| Copier::prove(survey, release, &canaries)),
            }
            Ok(())
        })?)
    }

    /// Whether the graphs and profiles of that engine miss a few kinds of root.
    pub(crate) fn has_partial_roots(&self, engine: Engine) -> bool {
        engine == Engine::Direct && self.copier.get().is_ok_and(|copier| copier.has_partial_roots())
    }

    /// The hooks, even if a doubt has switched them off since.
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
