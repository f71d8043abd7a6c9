//! Waits for a JVM that is starting.

use crate::env::Event;
use crate::{Jvmti, Result};
use jni::sys::{self, jobject};
use jni::{JNIEnv, JavaVM};
use jvmti_sys::jvmtiEnv;
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};

type Work = Box<dyn FnOnce(JNIEnv) + Send>;

static WAITING: Mutex<Vec<Work>> = Mutex::new(Vec::new());

/// From `Agent_OnLoad`: runs `work` once the JVM can run Java code.
pub fn when_live(vm: &JavaVM, work: impl FnOnce(JNIEnv) + Send + 'static) -> Result<()> {
    WAITING.lock().push(Box::new(work));
    let jvmti = Jvmti::new(vm)?;
    // SAFETY: the callback has the parameters of its event.
    unsafe { jvmti.set_callbacks(&[(Event::VmInit, on_init as _)]) }?;
    jvmti.enable(Event::VmInit)
}

unsafe extern "C" fn on_init(_: *mut jvmtiEnv, jni: *mut sys::JNIEnv, _thread: jobject) {
    // SAFETY: the JVM passes this thread's environment.
    if let Ok(jni) = unsafe { JNIEnv::from_raw(jni) } {
        let waiting = std::mem::take(&mut *WAITING.lock());
        let _ = catch_unwind(AssertUnwindSafe(|| waiting.into_iter().for_each(|work| work(jni))));
    }
}
