//! Finds the class table's ids for classes and loaders, inside a pause.

use super::{ClassTags, Heap, Klass};
use crate::address::Address;
use crate::vm::jni_reference::slot_of;
use heapstats_analysis::{ClassIndex, Id};
use heapstats_jvmti::{ClassTable, Result, Survey, Watched, decode};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Where the ids come from.
pub(crate) enum ClassIds {
    Tags(ClassTags),
    /// The table's weak references, on a JVM that has no symbols.
    Watches {
        /// Whether a pause has met a class that no event has announced.
        has_met_stranger: AtomicBool,
    },
}

/// The ids of one pause. Only the VM thread may use it.
pub(crate) struct Identities<'s> {
    source: &'s ClassIds,
    table: &'s ClassTable,
    heap: &'s Heap<'s>,
    watched: FxHashMap<Address, Id>,
}

impl ClassIds {
    pub(crate) fn by_watches(survey: &Survey) -> Result<ClassIds> {
        survey.watch_all_classes()?;
        Ok(ClassIds::Watches { has_met_stranger: AtomicBool::new(false) })
    }

    /// What a pause must be given for `at`.
    pub(crate) fn prepare<'a>(&self, survey: &Survey<'a>) -> Result<Option<Watched<'a>>> {
        let ClassIds::Watches { has_met_stranger } = self else { return Ok(None) };
        if has_met_stranger.swap(false, Relaxed) {
            survey.sweep()?;
        }
        Ok(Some(survey.watched()))
    }

    /// # Safety
    /// Only the VM thread may call this, and use the result, during one pause.
    pub(crate) unsafe fn at<'s>(
        &'s self,
        (table, heap): (&'s ClassTable, &'s Heap<'s>),
        watches: Option<&Watched>,
    ) -> Identities<'s> {
        let mut watched = FxHashMap::default();
        if let Some(watches) = watches {
            watches.each(|weak, id| {
                // SAFETY: it is the slot of a weak reference, which cannot be deleted now.
                let object = unsafe { heap.encoding.handle(slot_of(weak.handle())) };
                watched.extend(object.map(|it| (it, id)));
            });
        }
        Identities { source: self, table, heap, watched }
    }
}

impl Identities<'_> {
    /// The ids of the classes that were `met`, by [`ClassIndex`].
    pub(crate) fn of_classes(&self, met: &[ClassIndex]) -> Vec<Option<Id>> {
        let mut ids = vec![None; self.heap.klasses.len() + 1];
        for &index in met {
            let id = &mut ids[index.0 as usize];
            *id = id.or_else(|| self.of_class(self.heap.klasses.at(index)?));
        }
        ids
    }

    /// The id of a live class or loader, if it has one.
    pub(crate) fn of_object(&self, object: Address) -> Option<Id> {
        match self.source {
            // SAFETY: this is the VM thread.
            ClassIds::Tags(tags) => unsafe { tags.get(object) },
            ClassIds::Watches { .. } => self.watched.get(&object).copied(),
        }
    }

    /// A new array class, which no event announced, gets its id here, and its record too, as it may
    /// be unloaded right after the pause. Asking keeps the class alive for a concurrent cycle under
    /// way, so ask only about classes with instances.
    fn of_class(&self, klass: Klass) -> Option<Id> {
        let (heap, table, mirror) = (self.heap, self.table, self.heap.mirror(klass)?);
        if let Some(id) = self.of_object(mirror) {
            return Some(id);
        }
        let bottom = klass.bottom().and_then(|bottom| heap.klasses.find(bottom)).map(|it| it.0);
        let element = bottom.and_then(|it| self.of_object(heap.mirror(it)?));
        match self.source {
            ClassIds::Tags(tags) => {
                let id = klass.is_array_or_linked().then(|| table.fresh_id())?;
                // SAFETY: this is the VM thread.
                unsafe { tags.set(mirror, id) };
                element.inspect(|&element| table.add_array(id, element, klass.dimensions()));
                Some(id)
            }
            _ if bottom.unwrap_or(klass).layout_helper() < 0 => {
                Some(table.untagged_primitive_array(&decode(klass.name())))
            }
            ClassIds::Watches { has_met_stranger } => {
                // An id that has no record has the walk repeated, by when the class has one.
                let stranger = || {
                    klass.may_have_instances().then_some(())?;
                    has_met_stranger.store(true, Relaxed);
                    Some(table.fresh_id())
                };
                element
                    .and_then(|it| table.untagged_array(it, klass.dimensions()))
                    .or_else(stranger)
            }
        }
    }
}
