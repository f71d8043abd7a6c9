//! The engine that reads HotSpot's heap itself, at a safepoint, on several threads.
//!
//! It changes nothing in the heap. `ALL` is a `scan`, `LIVE` is a `trace` with marks of its own,
//! the graph is a `copy` made during such a trace, and a `profile` is one in a fixed order.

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
mod task;
mod trace;
mod tracer;
mod witness;

pub use canaries::Canaries;
pub use contents::Depth;
pub use copy::{Copier, Order};
pub use profile::{Paths, TraceCanary};

use crate::collector::HeapAccess;
use crate::heap::{Barrier, ClassIds, Encoding, KlassLayout, Roots, ShapeLayout};
use crate::vm::Vm;
use crate::vm::jni_reference::slot_of;
use crate::walk::{Walked, scan};
use crate::{Failure, Limits, Unsupported};
use heapstats_analysis::{Histogram, Scope, Visitor};
use heapstats_jvmti::facts::{Facts, Release, TESTED_RELEASES};
use heapstats_jvmti::{Error, Reachability, Survey, Tracked};
use pause::Pause;
use std::time::Duration;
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
}

impl Direct {
    /// Whether the tests have passed on this feature release and platform.
    pub fn check_tested(release: Release) -> Result<(), Unsupported> {
        if cfg!(all(target_os = "linux", target_arch = "x86_64"))
            && TESTED_RELEASES.contains(release)
        {
            return Ok(());
        }
        Err(Unsupported(format!(
            "It is tested on Linux x86-64 with JDK {TESTED_RELEASES}, and this is JDK {release} on \
             {} {}. Set heapstats.engine=direct to let the self-check alone decide.",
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
        let probe = |vm: &Vm| Direct::probe(vm, survey, HeapAccess::probe(vm)?);
        let direct = Vm::with(survey.table.jvmti(), release, probe)?;
        self_check::run(&direct, survey, canaries).map_err(Unsupported::doubted)?;
        Ok(direct)
    }

    fn probe(vm: &Vm, survey: &Survey, access: HeapAccess) -> Result<Direct, Unsupported> {
        let encoding = Encoding::probe(vm)?;
        Ok(Direct {
            access,
            facts: vm.facts,
            encoding: Barrier::probe(vm)?.map_or(encoding, |barrier| encoding.barred(barrier)),
            klasses: KlassLayout::probe(vm)?,
            shapes: ShapeLayout::probe(vm)?,
            ids: ClassIds::probe(vm, survey.table)?,
            roots: Roots::probe(vm)?,
        })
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
        self.count(survey, scope, limits, |pause, witnesses| match scans {
            true => scan(pause.heap, pause.team, pause.areas, &V::default()),
            false => Ok(trace::count::<V>(pause, witnesses)?.0),
        })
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
            let (walked, marks) = trace::count::<Histogram>(pause, witnesses)?;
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
