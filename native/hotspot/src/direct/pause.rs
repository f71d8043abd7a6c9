//! What a walk has to work with while the world stands still.

use super::Direct;
use crate::Failure;
use crate::address::Address;
use crate::collector::Area;
use crate::heap::{Heap, Holder, UsedMemory};
use crate::walk::{Limits, Team};
use heapstats_analysis::{ClassIndex, Id, Scope};
use heapstats_jvmti::{ClassTable, Safepoint, Survey};
use std::marker::PhantomData;
use std::time::Duration;

/// It is neither `Send` nor `Sync`, so whoever has it is on the VM thread.
pub(super) struct Pause<'s> {
    pub(super) heap: &'s Heap<'s>,
    pub(super) areas: &'s [Area],
    pub(super) team: &'s Team,
    direct: &'s Direct,
    table: &'s ClassTable,
    safepoint: &'s Safepoint,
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
        let table = survey.table;
        let (result, duration) = survey.pause(|safepoint| {
            // SAFETY: a survey's pause runs on the VM thread.
            unsafe { self.collector.make_parsable(safepoint) };
            let areas = &self.collector.layout.areas(safepoint, scope == Scope::All);
            let heap = &Heap {
                encoding: self.encoding,
                layout: &self.shapes,
                klasses: self.klasses.klasses(safepoint),
                referent_marks: None,
                used: UsedMemory::new(areas.iter().map(|area| area.span.clone())),
            };
            let team = &Team::new(limits, heap.used.bytes);
            let vm_thread = PhantomData;
            work(&Pause { heap, areas, team, direct: self, table, safepoint, vm_thread })
        })?;
        Ok((result?, duration))
    }
}

impl Pause<'_> {
    /// The ids of the classes that were met, by [`ClassIndex`].
    pub(super) fn ids(&self, met: &[ClassIndex]) -> Vec<Option<Id>> {
        let mut ids = vec![None; self.heap.klasses.len() + 1];
        for &index in met {
            let id = &mut ids[index.0 as usize];
            // SAFETY: this is the VM thread.
            *id =
                id.or_else(|| unsafe { self.direct.ids.id(self.table, &self.heap.klasses, index) });
        }
        ids
    }

    /// See [`crate::heap::Roots::open`].
    ///
    /// # Safety
    /// `holder` must have been found in this pause.
    pub(super) unsafe fn open(
        &self,
        holder: Holder,
        each: impl FnMut(Address, Address),
    ) -> Vec<Holder> {
        let context = (self.safepoint, &self.direct.klasses, self.heap);
        // SAFETY: this is the VM thread.
        unsafe { self.direct.roots.open(context, holder, each) }
    }
}
