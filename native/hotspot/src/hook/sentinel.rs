//! Tells when a full collection of JDK 8 or 11 has ended its marking.
//!
//! Those collectors call nothing through a vtable between marking and compaction, except the closure
//! that says whether an object is alive. They also call that while they mark, about referents. But
//! only afterwards do they ask about weak JNI references. So one object exists for nothing but to be
//! asked about.

use super::cycles::Cycles;
use super::full::Full;
use super::patch::Patches;
use crate::Unsupported;
use crate::address::Address;
use crate::collector::Walk;
use crate::vm::Vm;
use crate::vm::jni_reference::slot_of;
use heapstats_jvmti::{Result, Weak, frame};
use jni::JNIEnv;
use jni::objects::GlobalRef;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub(super) struct Sentinel {
    is_needed: AtomicBool,
    /// An empty array, which keeps no class loader alive.
    object: OnceLock<(GlobalRef, Weak)>,
}

impl Sentinel {
    /// Has `full` count with `walk` when a closure of that class is asked about the sentinel.
    pub(super) fn plan(
        vm: &Vm,
        (cycles, full): (&Arc<Cycles>, &Arc<Full>),
        patches: &mut Patches,
        (closure, walk): (&str, Walk),
    ) -> std::result::Result<(), Unsupported> {
        let (cycles, full) = (cycles.clone(), full.clone());
        cycles.sentinel.is_needed.store(true, Relaxed);
        patches.slot(vm, (closure, &[]), ("do_object_b", "P7oopDesc"))?.before(move |call| {
            if cycles.sentinel.is_at(call[1]) {
                full.count_marked(walk);
            }
        });
        Ok(())
    }

    /// Makes the object, if the collector needs it.
    pub(super) fn make(&self, jni: JNIEnv) -> Result<()> {
        if !self.is_needed.load(Relaxed) {
            return Ok(());
        }
        frame(jni, || {
            let object = jni.new_byte_array(0)?;
            _ = self.object.set((jni.new_global_ref(object)?, Weak::new(jni, object.into())?));
            Ok(())
        })
    }

    fn is_at(&self, object: Address) -> bool {
        // SAFETY: the reference is never deleted, and nothing moves during a collection's marking.
        self.object
            .get()
            .is_some_and(|(_, weak)| unsafe { slot_of(weak.handle()).follow(0) } == object)
    }
}
