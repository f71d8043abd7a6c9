//! The JVM's callbacks. A class that is never linked has no `ClassPrepare`, and a hidden class has
//! it before `ClassLoad`, so both events register. Array classes have neither.

use super::{ClassTable, TABLE};
use crate::env::Event;
use crate::error::WRONG_PHASE;
use crate::facts::Facts;
use crate::{Jvmti, Result, Tag};
use jni::JNIEnv;
use jni::sys::{self, jlong, jobject};
use jvmti_sys::jvmtiEnv;
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Whether `ObjectFree` is enabled.
pub(super) static PUSHING: Mutex<bool> = Mutex::new(false);

pub(super) fn enable(jvmti: Jvmti) -> Result<()> {
    // SAFETY: each has the parameters of its event.
    unsafe {
        jvmti.set_callbacks(&[
            (Event::ClassLoad, on_class::<false> as _),
            (Event::ClassPrepare, on_class::<true> as _),
            (Event::ObjectFree, on_free as _),
        ])
    }?;
    jvmti.enable(Event::ClassPrepare)?;
    jvmti.enable(Event::ClassLoad)
}

impl ClassTable {
    /// From now on unloads reach the queues unasked, by `ObjectFree`, if the collector itself posts
    /// that. From JDK 16 on the JVM flushes it at exit, which can deadlock as `watches` describes.
    pub fn push_unloads_if_safe(&self, facts: Facts) -> Result<()> {
        let mut enabled = PUSHING.lock();
        if facts.posts_frees_while_collecting() && !*enabled {
            self.jvmti.enable(Event::ObjectFree)?;
            *enabled = true;
        }
        Ok(())
    }
}

/// Lets no failure reach the JVM. The panic hook has logged a panic.
fn handle(event: impl FnOnce(&ClassTable) -> Result<()>) {
    let Some(table) = TABLE.get() else { return };
    let _ = catch_unwind(AssertUnwindSafe(|| match event(table) {
        Err(error) if !error.is_jvmti(WRONG_PHASE) => {
            log::warn!("A class could not be recorded, so its unload may be missed. {error}");
        }
        _ => {}
    }));
}

unsafe extern "C" fn on_class<const PREPARED: bool>(
    _: *mut jvmtiEnv,
    jni: *mut sys::JNIEnv,
    _thread: jobject,
    class: jobject,
) {
    handle(|table| {
        // SAFETY: the JVM passes this thread's environment.
        let jni = unsafe { JNIEnv::from_raw(jni) }?;
        let register = if PREPARED { ClassTable::prepared_class } else { ClassTable::class };
        register(table, jni, class.into()).map(drop)
    });
}

unsafe extern "C" fn on_free(_: *mut jvmtiEnv, tag: jlong) {
    handle(|table| {
        if let Some(id) = Tag(tag).id() {
            table.records.lock().freed(id);
        }
        Ok(())
    });
}
