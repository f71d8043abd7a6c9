//! What a walk has to work with while the world stands still.

use super::Direct;
use crate::Failure;
use crate::address::Address;
use crate::collector::Area;
use crate::heap::{Heap, Identities, RootSource, Roots};
use crate::walk::{Limits, Team};
use heapstats_analysis::{ClassIndex, Id, Scope};
use heapstats_jvmti::{Safepoint, Survey};
use std::marker::PhantomData;
use std::time::{Duration, Instant};

/// How long to wait for a concurrent collector to leave a phase in which its heap cannot be read.
const PATIENCE: Duration = Duration::from_secs(120);

/// It is neither `Send` nor `Sync`, so whoever has it is on the VM thread.
pub(super) struct Pause<'s> {
    pub(super) heap: &'s Heap<'s>,
    pub(super) areas: &'s [Area],
    pub(super) team: &'s Team,
    pub(super) direct: &'s Direct,
    identities: Identities<'s>,
    /// An address in the stack of the thread that has asked for the pause.
    pub(super) caller: Address,
    pub(super) safepoint: &'s Safepoint,
    vm_thread: PhantomData<*const ()>,
}

impl Direct {
    /// Stops the world for `work`, and says for how long.
    pub(super) fn pause<T: Send>(
        &self,
        survey: &Survey,
        scope: Scope,
        limits: Limits,
        work: impl FnOnce(&Pause) -> Result<T, Failure> + Send,
    ) -> Result<(T, Duration), Failure> {
        let (table, start) = (survey.table, Instant::now());
        // ZGC's barrier runs only on the JVM's own threads.
        let threads = if self.encoding.barrier().is_some() { 1 } else { limits.threads };
        let (mut work, mut paused) = (Some(work), Duration::ZERO);
        let (caller, watched) = (Address::of(&start), self.ids.prepare(survey)?);
        while start.elapsed() < PATIENCE {
            let (result, duration) = self.stop_the_world(survey, |safepoint| {
                // SAFETY: a survey's pause runs on the VM thread.
                let (areas, used) = unsafe { self.access.open(safepoint, scope == Scope::All) }?;
                let heap = &Heap {
                    encoding: self.encoding,
                    layout: &self.shapes,
                    klasses: self.klasses.klasses(safepoint),
                    referent_marks: None,
                    used,
                };
                let team = &Team::new(Limits { threads, ..limits }, heap.used.bytes);
                let (areas, vm_thread) = (&areas[..], PhantomData);
                // SAFETY: as above.
                let identities = unsafe { self.ids.at((table, heap), watched.as_ref()) };
                let pause = Pause {
                    heap,
                    areas,
                    team,
                    direct: self,
                    identities,
                    caller,
                    safepoint,
                    vm_thread,
                };
                work.take().map(|work| work(&pause))
            })?;
            paused += duration;
            match result {
                Some(result) => return Ok((result?, paused)),
                None => std::thread::sleep(Duration::from_millis(1) + start.elapsed() / 8),
            }
        }
        Err(Failure::Busy(PATIENCE))
    }

    fn stop_the_world<T: Send>(
        &self,
        survey: &Survey,
        work: impl FnOnce(&Safepoint) -> T + Send,
    ) -> Result<(T, Duration), Failure> {
        let Roots::Reported(roots) = &self.roots else { return Ok(survey.pause(work)?) };
        // JVMTI must come to a global reference, and the application may have none.
        let _global = super::witness::Witness::new(survey)?;
        // SAFETY: the probe has found HotSpot's tables.
        let (result, pause) = unsafe { survey.pause_after_roots(roots.end(), work) }?;
        Ok((result.ok_or(Failure::Doubt("JVMTI has left out a kind of root."))?, pause))
    }
}

impl Pause<'_> {
    /// The ids of the classes that were met, by [`ClassIndex`].
    pub(super) fn ids(&self, met: &[ClassIndex]) -> Vec<Option<Id>> {
        self.identities.of_classes(met)
    }

    /// The id of a live class or loader, if it has one.
    pub(super) fn id(&self, object: Address) -> Option<Id> {
        self.identities.of_object(object)
    }

    /// What a weak JNI reference refers to.
    ///
    /// # Safety
    /// `slot` must be that of one.
    pub(super) unsafe fn referent(&self, slot: Address) -> Option<Address> {
        // SAFETY: by this function's contract.
        unsafe { self.heap.encoding.handle(slot) }
    }

    /// Gives `each` every slot of `source` with the object in it, and returns the sources that it
    /// keeps alive in turn.
    ///
    /// # Safety
    /// `source` must have been found in this pause.
    pub(super) unsafe fn open(
        &self,
        source: RootSource,
        each: impl FnMut(Address, Address),
    ) -> Vec<RootSource> {
        let context = (self.safepoint, &self.direct.klasses, self.heap);
        // SAFETY: this is the VM thread.
        unsafe { self.direct.roots.open(context, source, each) }
    }
}
