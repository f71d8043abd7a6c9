//! The profile of one pause.

use super::found::Found;
use super::source::{Profiled, Reached, World, traits};
use super::sweeper::Sweeper;
use super::{Paths, WantedSlots, address};
use crate::address::Address;
use crate::direct::Copier;
use crate::direct::root_walk::RootWalk;
use crate::direct::trace::follow_unmarked;
use crate::direct::tracer::Tracer;
use crate::direct::witness::Witness;
use crate::heap::RootSource;
use crate::{Failure, Limits};
use heapstats_analysis::Scope;
use heapstats_analysis::graph::Key;
use heapstats_analysis::profile::{self, Backlog, Bounds, Counter, Label, Swept};
use heapstats_jvmti::{Survey, Weak};
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

struct Paused<'s>(RootWalk<'s>);

impl Copier {
    /// Counts what is reachable by path, and says how long the application stood still for it.
    pub fn profile(
        &self,
        survey: &Survey,
        wanted: &[&Weak],
        limits: Limits,
    ) -> Result<(Paths, Duration), Failure> {
        let witness = Witness::new(survey)?;
        let (witnesses, wanted) = (witness.slots(), WantedSlots::of(wanted));
        let bounds = Bounds::within(limits.memory);
        let readying = self.direct.ready_stacks(survey, limits)?;
        let (paths, pause) = self.direct.pause(survey, Scope::Live, limits, |pause| {
            pause.team.spend(bounds.bytes());
            let mut roots = RootWalk::new(pause, witnesses, Some(&self.names));
            let reached = Reached::new(pause.heap, pause.team, Found::by(&mut roots))?;
            roots.check()?;
            let (roots, world) = (&self.direct.roots, Paused(roots));
            let mut heap = Profiled::new(reached, roots, pause.areas, traits(pause.heap), world);
            let traced = profile::trace(&mut heap, wanted.read(pause), bounds)?;
            pause.team.check()?;
            let ids = pause.ids(&Vec::from_iter(traced.classes()));
            Ok((traced, ids))
        })?;
        Ok((paths, readying + pause))
    }
}

impl World for Paused<'_> {
    const IS_RUNNING: bool = false;

    fn open_chunk(&mut self, found: &mut Found, chunk: Address) {
        self.0.open(found, RootSource::StackChunk(chunk), ());
    }

    fn sweep(
        &mut self,
        reached: &mut Reached,
        (holders, counter): (&[(Key, Label)], Counter),
        backlog: &mut Backlog,
        room: usize,
    ) -> Result<Swept, Failure> {
        let (put_off, wanted) = (&AtomicUsize::new(0), backlog.wanted());
        let sweeper = || Sweeper::new(wanted.clone(), put_off, room);
        let open = |tracer: &mut Tracer<Counter, Sweeper>, source, label| match source {
            // The roots have been read, so the holders take the turn of the first.
            RootSource::Globals => {
                holders.iter().for_each(|&(it, label)| tracer.follow_visited(address(it), label));
            }
            RootSource::StackChunk(_) => self.0.open(&mut tracer.frontier, source, label),
            // The walk gets to the loaders afterwards, from the classes of what has been counted.
            _ => {}
        };
        let Reached { heap, team, marks, .. } = reached;
        let (_, sweepers) = follow_unmarked(heap, team, marks, counter, sweeper, open)?;
        let mut all = Swept::default();
        for Sweeper { swept, .. } in sweepers {
            all.special.extend(swept.special);
            all.put_off.extend(swept.put_off);
            all.found.extend(swept.found);
        }
        Ok(all)
    }
}
