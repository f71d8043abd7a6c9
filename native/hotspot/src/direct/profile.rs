//! The profile: a trace that counts objects by path.

use super::Copier;
use super::profiled::Profiled;
use super::witness::Witness;
use crate::vm::jni_reference::slot_of;
use crate::{Failure, Limits};
use heapstats_analysis::profile::{self, Bounds, Traced, Wanted};
use heapstats_analysis::{Id, Scope};
use heapstats_jvmti::{Survey, Weak};
use std::time::Duration;

/// The paths of a trace, and the ids of their classes by `ClassIndex`.
pub type Paths = (Traced, Vec<Option<Id>>);

impl Copier {
    /// Counts what is reachable by path, and says how long the application stood still for it.
    pub fn profile(
        &self,
        survey: &Survey,
        wanted: &[&Weak],
        limits: Limits,
    ) -> Result<(Paths, Duration), Failure> {
        let witness = Witness::new(survey)?;
        let witnesses = witness.slots();
        let slots = Vec::from_iter(wanted.iter().map(|object| slot_of(object.handle())));
        let bounds = Bounds::within(limits.memory);
        self.direct.pause(survey, Scope::Live, limits, |pause| {
            pause.team.spend(bounds.bytes());
            // SAFETY: these are the slots of weak references.
            let referents = slots.iter().map(|&slot| unsafe { pause.referent(slot) });
            let wanted = Wanted::new(&Vec::from_iter(referents.map(|it| Some(it?.0 as u64))));
            let mut heap = Profiled::new(pause, witnesses, &self.names)?;
            let traced = profile::trace(&mut heap, &wanted, bounds)?;
            heap.check()?;
            let ids = pause.ids(&Vec::from_iter(traced.classes()));
            Ok((traced, ids))
        })
    }
}
