//! The engine that reads HotSpot's heap itself, at a safepoint, on several threads.
//!
//! It changes nothing in the heap. `ALL` is a `scan`, `LIVE` is a `trace` with marks of its own,
//! the graph is a `copy` made during such a trace, and a `profile` is one in a fixed order.
//!
//! Where the JVM has no symbols its roots miss a few objects, which a count gets from `survivors`.

mod canaries;
mod contents;
mod copy;
mod frontier;
mod marks;
mod pause;
mod pool;
mod profile;

mod root_names;
mod root_walk;
mod self_check;
mod survivors;
mod task;
mod trace;
mod tracer;
mod witness;

pub use canaries::Canaries;
pub use contents::Depth;
pub use copy::{Copier, Order};
pub use profile::{Paths, TraceCanary};

use crate::collector::HeapAccess;
use crate::heap::{
    Barrier, ClassIds, ClassTags, Encoding, IteratedRoots, KlassLayout, ReportedRoots, Roots,
    ShapeLayout,
};
use crate::vm::Vm;
use crate::vm::jni_reference::slot_of;
use crate::walk::{Walked, scan};
use crate::{Failure, Limits, Unsupported};
use heapstats_analysis::{Histogram, Scope, Visitor};
use heapstats_jvmti::facts::{Facts, Release, TESTED_RELEASES};
use heapstats_jvmti::{Error, Reachability, Survey, Tracked};
use pause::Pause;
use std::time::Duration;
use survivors::Collections;
use witness::{Witness, Witnesses};

/// A walk is repeated, up to this often, if a class was unloaded before it could be named.
const WALKS: u32 = 4;

/// The direct engine, proved on this JVM.
pub struct Direct {
    encoding: Encoding,
    klasses: KlassLayout,
    shapes: ShapeLayout,
    ids: ClassIds,
    roots: Roots,
    access: HeapAccess,
    facts: Facts,
    collections: Collections,
}

impl Direct {
    /// Whether the tests have passed on this feature release and platform.
    pub fn check_tested(release: Release) -> Result<(), Unsupported> {
        let is_known =
            cfg!(any(target_arch = "x86_64", all(target_os = "linux", target_arch = "aarch64")));
        if heapstats_platform::IS_TESTED && is_known && TESTED_RELEASES.contains(release) {
            return Ok(());
        }
        Err(Unsupported(format!(
            "It is tested on Linux and Windows with JDK {TESTED_RELEASES}, and this is JDK {release} \
             on {} {}. Set heapstats.engine=direct to let the self-check alone decide.",
            std::env::consts::OS,
            std::env::consts::ARCH
        )))
    }

    /// Resolves all that the engine needs, and reads `canaries` back with it.
    pub fn prove(
        survey: &Survey,
        release: Release,
        canaries: &Canaries,
    ) -> Result<Direct, Unsupported> {
        let probe = |vm: &Vm| Ok(Direct::probe(vm, survey, HeapAccess::probe(vm)?, || Ok(()))?.0);
        let direct = Vm::with(survey.table.jvmti(), release, probe)?;
        self_check::run(&direct, survey, canaries).map_err(Unsupported::doubted)?;
        Ok(direct)
    }

    /// It uses the JVM's symbols if all are there that it and `more` need. Otherwise it uses none of
    /// the JVM's iterators, and gives nothing of `more`.
    fn probe<T>(
        vm: &Vm,
        survey: &Survey,
        access: HeapAccess,
        more: impl FnOnce() -> Result<T, Unsupported>,
    ) -> Result<(Direct, Option<T>), Unsupported> {
        let (encoding, klasses) = (Encoding::probe(vm)?, KlassLayout::probe(vm)?);
        let with_symbols = || {
            let (shapes, tags) = (ShapeLayout::probe(vm)?, ClassTags::probe(vm, survey.table)?);
            Ok((
                shapes,
                ClassIds::Tags(tags),
                Roots::Iterated(IteratedRoots::probe(vm)?),
                Some(more()?),
            ))
        };
        let without = |reason: Unsupported| {
            // A concurrent collector's heap cannot be read without its barriers.
            matches!(access, HeapAccess::Parsable { .. }).then_some(()).ok_or(reason)?;
            let shapes = ShapeLayout::derive(vm, survey, &encoding)?;
            let roots = ReportedRoots::probe(vm, survey.jni, &klasses)?;
            let ids =
                ClassIds::by_watches(survey).map_err(|error| Unsupported(error.to_string()))?;
            Ok::<_, Unsupported>((shapes, ids, Roots::Reported(roots), None))
        };
        let (shapes, ids, roots, more) = with_symbols().or_else(without)?;
        let encoding = Barrier::probe(vm)?.map_or(encoding, |barrier| encoding.barred(barrier));
        let (facts, collections) = (vm.facts, Collections::probe(vm)?);
        Ok((Direct { encoding, klasses, shapes, ids, roots, access, facts, collections }, more))
    }

    /// Whether the roots miss some of what the collector keeps alive.
    fn has_partial_roots(&self) -> bool {
        matches!(self.roots, Roots::Reported(_))
    }

    /// Counts the heap, and says how long the application stood still for it.
    pub fn snapshot<V: Visitor>(
        &self,
        survey: &Survey,
        scope: Scope,
        limits: Limits,
    ) -> Result<(V::Output, Duration), Failure> {
        // A concurrent collector's dead objects cannot be read.
        let scans = scope == Scope::All && matches!(self.access, HeapAccess::Parsable { .. });
        if scans && !self.access.can_be_scanned() {
            return Err(Failure::NeedsSymbols);
        }
        let collects = !scans && limits.may_collect && self.has_partial_roots();
        let collected = collects.then(|| self.collections.run(survey)).transpose()?;
        let (counts, pause) =
            self.count(survey, scope, limits, |pause, witnesses| match scans {
                true => scan(pause.heap, pause.team, pause.areas, &V::default()),
                false => {
                    let survivors = collected.map(|it| self.survivors(pause, it));
                    Ok(trace::count::<V>(pause, witnesses, survivors)?.0)
                }
            })?;
        Ok((counts, pause + collected.map_or(Duration::ZERO, |it| it.pause)))
    }

    fn count<V: Visitor>(
        &self,
        survey: &Survey,
        scope: Scope,
        limits: Limits,
        walk: impl Fn(&Pause, Witnesses) -> Result<Walked<V>, Failure> + Sync,
    ) -> Result<(V::Output, Duration), Failure> {
        let witness = Witness::new(survey)?;
        let witnesses = witness.slots();
        let mut paused = Duration::ZERO;
        for _ in 0..WALKS {
            let ((visitor, ids), pause) = self.pause(survey, scope, limits, |pause| {
                let walked = walk(pause, witnesses)?;
                Ok((walked.visitor, pause.ids(&walked.met)))
            })?;
            paused += pause;
            if let Some(classes) = survey.resolve(&ids)? {
                return Ok((visitor.finish(&classes).map_err(Error::from)?, paused));
            }
        }
        Err(Error::Unnamed(WALKS).into())
    }

    /// Which of `objects` a full collection would keep. It runs none.
    pub fn census(
        &self,
        survey: &Survey,
        objects: &[&Tracked],
        limits: Limits,
    ) -> Result<Reachability, Failure> {
        let witness = Witness::new(survey)?;
        let witnesses = witness.slots();
        let slots: Vec<_> = objects.iter().map(|object| slot_of(object.weak.handle())).collect();
        let ((mut found, total), pause) = self.pause(survey, Scope::Live, limits, |pause| {
            let (walked, marks) = trace::count::<Histogram>(pause, witnesses, None)?;
            // SAFETY: these are the slots of weak references.
            let found = slots.iter().map(|&slot| unsafe { pause.referent(slot) });
            let found: Vec<_> = found.map(|at| at.filter(|&at| marks.contains(at))).collect();
            Ok((found, walked.visitor.instances()))
        })?;
        let reached = found.iter().map(Option::is_some).collect();
        found.sort_unstable();
        found.dedup();
        let others = total - found.iter().flatten().count() as u64;
        Ok(Reachability { reached, others, pause })
    }
}
