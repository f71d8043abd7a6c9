//! Makes a thread of ours a Java thread for a time.

use jni::sys::{JNI_OK, JNI_VERSION_1_6, JavaVMAttachArgs};
use jni::{JNIEnv, JavaVM};
use std::ffi::CStr;
use std::ptr::null_mut;

struct Attachment<'v>(&'v JavaVM);

impl Drop for Attachment<'_> {
    fn drop(&mut self) {
        let raw = self.0.get_java_vm_pointer();
        // SAFETY: this thread has no Java frames, and detaching one that is not attached does nothing.
        unsafe { (**raw).DetachCurrentThread.expect("JNI 1.1")(raw) };
    }
}

/// Runs `work` as a daemon of that name, on this thread, which the JVM must not know yet. It gets no
/// environment if the JVM refuses the thread, as it does when the heap is full.
pub fn attached<T>(vm: &JavaVM, name: &CStr, work: impl FnOnce(Option<JNIEnv>) -> T) -> T {
    let (raw, mut env) = (vm.get_java_vm_pointer(), null_mut());
    let name = name.as_ptr().cast_mut();
    let mut args = JavaVMAttachArgs { version: JNI_VERSION_1_6, name, group: null_mut() };
    let _attachment = Attachment(vm);
    // SAFETY: `raw` is the running JVM, and `env` receives this thread's environment.
    work(unsafe {
        let attach = (**raw).AttachCurrentThreadAsDaemon.expect("JNI 1.4");
        let is_attached = attach(raw, &mut env, (&raw mut args).cast()) == JNI_OK;
        is_attached.then(|| JNIEnv::from_raw(env.cast()).ok()).flatten()
    })
}
