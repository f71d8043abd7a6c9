//! Finds subtypes in the table, so that nothing is loaded or initialized for it.

use super::{ClassTable, Survey};
use crate::Result;
use heapstats_analysis::{Class, Id};
use jni::objects::JObject;
use jvmti_sys::{JVMTI_CLASS_STATUS_ERROR, JVMTI_CLASS_STATUS_INITIALIZED};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

impl ClassTable {
    /// The linked, concrete classes that have a supertype for which `is_base` holds.
    pub fn subclasses(&self, is_base: impl Fn(&Class) -> bool) -> Vec<Id> {
        descendants(&self.classes(), is_base)
    }
}

fn descendants(classes: &[Arc<Class>], is_base: impl Fn(&Class) -> bool) -> Vec<Id> {
    let mut children: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    for class in classes {
        for supertype in class.supertypes() {
            children.entry(supertype.id).or_default().push(class.id);
        }
    }
    let mut pending: Vec<_> = classes.iter().filter(|c| is_base(c)).map(|c| c.id).collect();
    let mut found = FxHashSet::default();
    while let Some(id) = pending.pop() {
        pending.extend(children.get(&id).into_iter().flatten().filter(|&&id| found.insert(id)));
    }
    let concrete = classes.iter().filter(|class| class.is_concrete());
    concrete.map(|class| class.id).filter(|id| found.contains(id)).collect()
}

impl<'a> Survey<'a> {
    /// Gives `work` each of these classes that is still loaded, and initialized.
    pub fn each_initialized(
        &self,
        ids: &[Id],
        mut work: impl FnMut(JObject<'a>) -> Result<()>,
    ) -> Result<()> {
        const WANTED: u32 = JVMTI_CLASS_STATUS_INITIALIZED;
        self.table.each_class_of(self.jni, ids, |class| {
            let status = self.table.jvmti.status(class)? & (WANTED | JVMTI_CLASS_STATUS_ERROR);
            if status == WANTED { work(class) } else { Ok(()) }
        })
    }
}
