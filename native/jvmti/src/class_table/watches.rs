//! Finds unloads on request. Whatever can be unloaded by itself, a loader or a hidden class, has a
//! weak reference, which the collector clears in the cycle that unloads it.
//!
//! `ObjectFree` cannot do this. From JDK 16 on a service thread posts it late, and the JVM's flush
//! of it waits for that thread while holding up safepoints, which can deadlock the whole JVM.

use super::{ClassTable, Survey};
use crate::{Result, Weak};
use heapstats_analysis::Id;
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::MutexGuard;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// Fewer new records than this are not worth a look.
const MIN_BATCH: usize = 4096;

pub(super) struct Watch {
    id: Id,
    weak: Weak,
}

#[derive(Default)]
pub(super) struct Watches {
    all: Vec<Watch>,
    /// The id at which to look unasked.
    due_at: u64,
}

/// The weak references of the loaders and classes. None is deleted as long as this lives.
pub struct Watched<'t> {
    table: &'t ClassTable,
    watches: MutexGuard<'t, Watches>,
}

impl Watched<'_> {
    /// Gives `each` every reference with the id of its object. It makes no call into the JVM.
    pub fn each(&self, mut each: impl FnMut(&Weak, Id)) {
        let records = self.table.records.lock();
        self.watches.all.iter().chain(&records.new_watches).for_each(|it| each(&it.weak, it.id));
    }
}

impl<'a> Survey<'a> {
    /// From now on every class has a weak reference, by which a pause that cannot read tags can
    /// tell its id.
    pub fn watch_all_classes(&self) -> Result<()> {
        let (table, jni) = (self.table, self.jni);
        if table.watches_all.load(SeqCst) {
            return Ok(());
        }
        // A class that is loaded meanwhile may get two, which does no harm.
        table.watches_all.store(true, SeqCst);
        let watch = |class| table.watch(jni, self.class(class)?.id, class);
        let watched = table.jvmti.loaded_classes(jni).and_then(|classes| classes.each(watch));
        watched.inspect_err(|_| table.watches_all.store(false, SeqCst))
    }

    /// Waits until nobody is looking for unloads.
    pub fn watched(&self) -> Watched<'a> {
        Watched { table: self.table, watches: self.table.watches.lock() }
    }
}

impl ClassTable {
    pub(super) fn watch(&self, jni: JNIEnv, id: Id, object: JObject) -> Result<()> {
        let watch = Watch { id, weak: Weak::new(jni, object)? };
        self.records.lock().new_watches.push(watch);
        Ok(())
    }

    /// Keeps the table from growing if nobody asks for unloads. It looks once for as many new
    /// records as there are watches, so the work for each record is constant.
    pub(super) fn flush_if_due(&self, jni: JNIEnv) {
        let Some(mut watches) = self.watches.try_lock() else { return };
        if self.next_id.load(Relaxed) >= watches.due_at {
            self.look(jni, &mut watches);
        }
    }

    /// Takes in every unload that has happened.
    pub fn flush(&self, jni: JNIEnv) {
        self.look(jni, &mut self.watches.lock());
    }

    fn look(&self, jni: JNIEnv, watches: &mut Watches) {
        watches.all.append(&mut self.records.lock().new_watches);
        for spent in watches.all.extract_if(.., |watch| watch.weak.is_cleared(jni)) {
            self.records.lock().freed(spent.id);
            spent.weak.delete(jni);
        }
        watches.due_at = self.next_id.load(Relaxed) + (watches.all.len() + MIN_BATCH) as u64;
    }
}
