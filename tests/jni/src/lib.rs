//! The native methods of `scenarios.fixture.Jni`.

use jni::JNIEnv;
use jni::objects::{JClass, JObject};

/// Holds `object` by a global reference, for good.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_holdGlobally(
    jni: JNIEnv,
    _: JClass,
    object: JObject,
) {
    std::mem::forget(jni.new_global_ref(object).unwrap());
}

/// Makes an instance of `class`, and holds it by a local reference alone while `task` runs.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_holdLocally(
    jni: JNIEnv,
    _: JClass,
    class: JClass,
    task: JObject,
) {
    let _held = jni.alloc_object(class).unwrap();
    jni.call_method(task, "run", "()V", &[]).unwrap();
}

/// The bytes that `malloc` has handed out in this process, the JVM's own among them.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_mallocBytes(_: JNIEnv, _: JClass) -> i64 {
    // SAFETY: it only reads the allocator's counters.
    let info = unsafe { libc::mallinfo2() };
    (info.uordblks + info.hblkhd) as i64
}
