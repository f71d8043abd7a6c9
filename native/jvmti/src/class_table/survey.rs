//! Sole use of the table for a look at the heap or at all classes.

use super::{ClassTable, FieldCatalog};
use crate::{Result, Tag};
use heapstats_analysis::{Class, Id};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::MutexGuard;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};
use std::sync::Arc;

/// `GetObjectsWithTags` compares every tag with each one asked for, and holds up safepoints
/// meanwhile. So it gets few at a time, and a long list is matched against all classes instead.
const TAGS_PER_LOOKUP: usize = 128;
const MAX_LOOKUPS: usize = 32;

thread_local!(static IS_SURVEYING: Cell<bool> = const { Cell::new(false) });

#[derive(Default)]
pub(super) struct Guarded {
    /// For each tracked object whose tag has no other use, how often it is tracked.
    tracked: RefCell<FxHashMap<Id, usize>>,
    /// The fields of the last graph's classes, from which the next graph starts.
    last_catalog: RefCell<FieldCatalog>,
}

/// While this lives no other walk runs, and a class that is unloaded can still be named.
pub struct Survey<'a> {
    /// The table.
    pub table: &'a ClassTable,
    /// The calling thread's environment.
    pub jni: JNIEnv<'a>,
    guarded: MutexGuard<'a, Guarded>,
}

impl ClassTable {
    /// Gives `work` each class with one of these ids that is still loaded.
    pub(crate) fn each_class_of<'j>(
        &self,
        jni: JNIEnv<'j>,
        ids: &[Id],
        mut work: impl FnMut(JObject<'j>) -> Result<()>,
    ) -> Result<()> {
        let jvmti = self.jvmti;
        let tags: Vec<_> = ids.iter().copied().map(Tag::of).collect();
        if tags.len() <= TAGS_PER_LOOKUP * MAX_LOOKUPS {
            let mut lookups = tags.chunks(TAGS_PER_LOOKUP);
            return lookups.try_for_each(|tags| jvmti.tagged(jni, tags)?.each(&mut work));
        }
        let tags: FxHashSet<_> = tags.into_iter().collect();
        jvmti
            .loaded_classes(jni)?
            .each(|class| if tags.contains(&jvmti.tag(class)?) { work(class) } else { Ok(()) })
    }

    /// Waits for the survey under way, if any, and begins one.
    pub fn survey<'a>(&'a self, jni: JNIEnv<'a>) -> Survey<'a> {
        let guarded = self.survey.lock();
        self.records.lock().lingering = Some(FxHashMap::default());
        IS_SURVEYING.set(true);
        Survey { table: self, jni, guarded }
    }
}

impl Drop for Survey<'_> {
    fn drop(&mut self) {
        IS_SURVEYING.set(false);
        self.table.records.lock().lingering = None;
    }
}

impl<'a> Survey<'a> {
    /// Whether the calling thread is in the midst of one.
    pub(crate) fn is_on_this_thread() -> bool {
        IS_SURVEYING.get()
    }

    /// Registers every loaded class. Never call it periodically: during concurrent marking it
    /// keeps dead classes alive for that cycle.
    pub fn sweep(&self) -> Result<()> {
        let classes = self.table.jvmti.loaded_classes(self.jni)?;
        classes.each(|class| self.table.linked_class(self.jni, class).map(drop))
    }

    /// Registers the classes of those of these loaders that are left, without the hidden ones. It
    /// keeps no other loader alive, unless there are thousands.
    pub fn sweep_loaders(&self, loaders: &FxHashSet<Id>) -> Result<()> {
        if loaders.len() > TAGS_PER_LOOKUP * MAX_LOOKUPS {
            return self.sweep();
        }
        let (table, jni) = (self.table, self.jni);
        let sweep =
            |loader| table.jvmti.classes_of(jni, loader)?.each(|class| self.class(class).map(drop));
        loaders.contains(&Id::BOOTSTRAP).then(|| sweep(JObject::null())).transpose()?;
        let others = loaders.iter().copied().filter(|&id| id != Id::BOOTSTRAP);
        let tags: Vec<_> = others.map(Tag::of).collect();
        tags.chunks(TAGS_PER_LOOKUP).try_for_each(|tags| table.jvmti.tagged(jni, tags)?.each(sweep))
    }

    /// Shows `observer` each class that is loaded, now or later, at least once and before it can
    /// have new instances. Only the first observer counts.
    pub fn observe(
        &self,
        observer: impl Fn(JNIEnv, JObject, &Arc<Class>) + Send + Sync + 'static,
    ) -> Result<()> {
        let observer = self.table.observer.get_or_init(|| Box::new(observer));
        let classes = self.table.jvmti.loaded_classes(self.jni)?;
        classes.each(|class| self.class(class).map(|record| observer(self.jni, class, &record)))
    }

    /// The record of `class`, made if there is none.
    pub fn class(&self, class: JObject<'a>) -> Result<Arc<Class>> {
        self.table.linked_class(self.jni, class)
    }

    /// The records for ids that a walk met or gave. `None` if a class was unloaded before it had a
    /// record, in which case the walk must be repeated.
    pub fn resolve(&self, ids: &[Option<Id>]) -> Result<Option<Vec<Option<Arc<Class>>>>> {
        let record = |id| self.table.records.lock().class(id);
        let new: Vec<_> =
            ids.iter().flatten().copied().filter(|&id| record(id).is_none()).collect();
        self.table.each_class_of(self.jni, &new, |class| self.class(class).map(drop))?;

        let records = ids.iter().map(|id| id.map_or(Some(None), |id| record(id).map(Some)));
        let records: Option<Vec<_>> = records.collect();
        self.link_arrays(records.iter().flatten().flatten());
        Ok(records)
    }

    /// Gives arrays their element. JVMTI has no way to it, but the two share name and loader.
    pub fn link_arrays<'c>(&self, classes: impl Iterator<Item = &'c Arc<Class>>) {
        let mut unlinked: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for array in classes.filter(|class| class.element.get().is_none()) {
            if let Some(name) = array.element_name() {
                unlinked.entry((array.loader.id, name)).or_default().push(array);
            }
        }
        if unlinked.is_empty() {
            return;
        }
        for class in self.table.classes() {
            let arrays = unlinked.get(&(class.loader.id, &*class.name));
            for array in arrays.into_iter().flatten() {
                array.element.get_or_init(|| class.clone());
            }
        }
    }

    pub(super) fn last_catalog(&self) -> &RefCell<FieldCatalog> {
        &self.guarded.last_catalog
    }

    pub(crate) fn tracked(&self) -> &RefCell<FxHashMap<Id, usize>> {
        &self.guarded.tracked
    }
}
