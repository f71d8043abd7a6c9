//! The one place that chooses an engine, from what the caller wants, the settings and what this JVM
//! can do. It runs an engine's self-check when that engine is first needed.

use crate::boundary::{Error, Result};
use crate::calls::{EngineSetting, FailureKind};
use crate::engines::{Request, Route};
use crate::runtime::Runtime;
use crate::snapshots::Options;
use crate::windows;
use heapstats_analysis::{Engine, Scope};
use heapstats_hotspot::{Direct, Hooks, Unsupported};
use heapstats_jvmti::portable;
use jni::JNIEnv;
use std::time::Duration;

/// What a caller wants, and the settings of its copy of the jar.
#[derive(Clone, Copy)]
pub(crate) struct Wish {
    pub(crate) options: Options,
    /// The caller's own choice, which goes before the settings.
    pub(crate) engine: Option<Engine>,
    pub(crate) setting: EngineSetting,
    /// Whether `heapstats.hooks` allows changes to the JVM's code and tables.
    pub(crate) hooks: bool,
    /// Zero means the default, here and for the memory.
    pub(crate) threads: usize,
    pub(crate) memory: usize,
    pub(crate) deadline: Duration,
    pub(crate) cycle_deadline: Duration,
    /// See [`heapstats_hotspot::Limits::may_collect`].
    pub(crate) may_collect: bool,
}

/// What a walk is for. The direct engine has a self-check for each.
#[derive(Clone, Copy)]
pub(crate) enum Walk {
    Count,
    /// A graph or a profile, which need the names of the roots.
    Graph,
}

impl Wish {
    pub(crate) fn may_hook(&self) -> bool {
        self.hooks && self.setting != EngineSetting::PORTABLE
    }

    /// The engine that must run, if the caller or the setting names one.
    fn forced(&self) -> Option<Engine> {
        self.engine.or(match self.setting {
            EngineSetting::PORTABLE => Some(Engine::Portable),
            EngineSetting::DIRECT => Some(Engine::Direct),
            _ => None,
        })
    }

    pub(crate) fn on(&self, route: Route) -> Request {
        let Wish { threads, memory, deadline, cycle_deadline, may_collect, .. } = *self;
        Request { route, threads, memory, deadline, cycle_deadline, may_collect }
    }
}

fn switched_off(setting: &str) -> Option<Unsupported> {
    Some(Unsupported(format!("It is switched off by heapstats.{setting}.")))
}

impl Runtime {
    /// How to take a snapshot, or to subscribe to those of collections.
    pub(crate) fn choose_for_snapshot(&self, jni: JNIEnv, wish: &Wish) -> Result<Request> {
        let is_marked = wish.options.scope == Scope::Marked;
        let refuse = |text: String| Err(Error::Stated(FailureKind::UNSUPPORTED, text));
        match wish.engine {
            Some(Engine::GcHook) if is_marked || self.facts.leaves_live_counts_to_hooks() => {
                self.engines.probe_hooks(self);
                Ok(wish.on(Route::Hook))
            }
            Some(Engine::GcHook) => refuse(format!(
                "On {} the GC_HOOK engine counts only MARKED. Use SnapshotOptions.marked().",
                self.facts.collector
            )),
            Some(_) if is_marked => refuse(
                "Only the GC_HOOK engine counts MARKED, and another was asked for. Leave out \
                 withEngine, or use SnapshotOptions.live()."
                    .into(),
            ),
            // `MARKED` promises no pause, so it never falls back to a walk.
            None if is_marked => self
                .why_not_hooks(wish)
                .map_or(Ok(wish.on(Route::Hook)), |it| Err(Error::NoHooks(it))),
            _ => {
                let walk = self.choose_for_walk(jni, wish, Walk::Count)?;
                let is_by_hook = walk.route == Route::BestWalk && self.counts_live_by_hook(wish);
                Ok(if is_by_hook { wish.on(Route::HookOrBestWalk) } else { walk })
            }
        }
    }

    /// How to take a profile.
    pub(crate) fn choose_for_profile(&self, jni: JNIEnv, wish: &Wish) -> Result<Request> {
        match (wish.options.scope, wish.engine) {
            // `MARKED` promises no long pause, so it never falls back to a walk.
            (Scope::Marked, None | Some(Engine::GcHook)) => match self.why_not_window(jni, wish)? {
                Some(reason) => Err(Error::NoHooks(reason)),
                None => Ok(wish.on(Route::Hook)),
            },
            (Scope::Marked, _) | (_, Some(Engine::GcHook)) => Err(Error::Stated(
                FailureKind::UNSUPPORTED,
                "A MARKED profile comes from the GC_HOOK engine, and a LIVE one from the others. \
                 Leave out withEngine."
                    .into(),
            )),
            _ => self.choose_for_walk(jni, wish, Walk::Graph),
        }
    }

    /// Why no profile can be taken beside a concurrent cycle.
    pub(crate) fn why_not_window(&self, jni: JNIEnv, wish: &Wish) -> Result<Option<Unsupported>> {
        let of_hooks = || self.engines.hooks().and_then(Hooks::window).err();
        match self.why_not_hooks(wish).or_else(of_hooks).or_else(windows::why_off) {
            None => {
                let reason =
                    self.why_not_direct(jni, &Wish { engine: None, ..*wish }, Walk::Graph)?;
                let lacking =
                    "It needs symbols that this JVM's library lacks. Use its latest update.";
                let is_partial = self.engines.has_partial_roots(Engine::Direct);
                Ok(reason.or(is_partial.then(|| Unsupported(lacking.into()))))
            }
            reason => Ok(reason),
        }
    }

    /// How to walk the heap in a pause.
    pub(crate) fn choose_for_walk(&self, jni: JNIEnv, wish: &Wish, walk: Walk) -> Result<Request> {
        let route = match wish.forced() {
            Some(Engine::Direct) => Route::Direct,
            None if Direct::check_tested(self.facts.release).is_ok() => Route::BestWalk,
            _ => return Ok(wish.on(Route::Portable)),
        };
        self.engines.prove_direct(self, jni, walk)?;
        Ok(wish.on(route))
    }

    /// How the report of an exhaustion is to take its snapshot and its graph. The self-checks need
    /// room on the heap, so they cannot wait until it is full.
    pub(crate) fn choose_for_exhaustion(&self, jni: JNIEnv, wish: &Wish) -> Result<Request> {
        // The JVM has just collected all that it could.
        let wish = &Wish { may_collect: false, ..*wish };
        self.choose_for_walk(jni, wish, Walk::Graph)?;
        self.choose_for_snapshot(jni, wish)
    }

    /// Whether a `LIVE` snapshot comes from a cycle of the collector.
    pub(crate) fn counts_live_by_hook(&self, wish: &Wish) -> bool {
        self.facts.leaves_live_counts_to_hooks()
            && wish.forced().is_none()
            && self.why_not_hooks(wish).is_none()
    }

    pub(crate) fn why_not_hooks(&self, wish: &Wish) -> Option<Unsupported> {
        if wish.setting == EngineSetting::PORTABLE {
            return switched_off("engine=portable");
        } else if !wish.hooks {
            return switched_off("hooks=false");
        }
        self.engines.probe_hooks(self);
        self.engines.hooks().err()
    }

    pub(crate) fn why_not_direct(
        &self,
        jni: JNIEnv,
        wish: &Wish,
        walk: Walk,
    ) -> Result<Option<Unsupported>> {
        Ok(match (self.choose_for_walk(jni, wish, walk)?.route, walk) {
            (Route::Portable, _) if wish.forced().is_some() => switched_off("engine=portable"),
            (Route::Portable, _) => Direct::check_tested(self.facts.release).err(),
            (_, Walk::Count) => self.engines.direct.get().err(),
            (_, Walk::Graph) => self.engines.copier.get().err(),
        })
    }

    /// Runs a collection of the whole heap. The hooks ask for it where JVMTI's request would clear
    /// the application's soft references, or has been ignored.
    pub(crate) fn collect(&self, jni: JNIEnv, wish: &Wish) -> Result<()> {
        let has_hooks = || self.why_not_hooks(wish).is_none();
        if !(self.facts.forced_collection_clears_soft_references() && has_hooks()) {
            let forced = portable::collect(&self.table.survey(jni));
            if !(matches!(forced, Err(heapstats_jvmti::Error::NoCollection)) && has_hooks()) {
                return Ok(forced?);
            }
        }
        let options = Options { scope: Scope::Marked, references: false };
        self.snapshot(jni, options, &wish.on(Route::Hook)).map(drop)
    }
}
