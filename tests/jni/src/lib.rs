//! The native methods of `scenarios.fixture.Jni`.

// It lets the library load under Wine.
use heapstats_platform as _;
use jni::JNIEnv;
use jni::objects::{GlobalRef, JClass, JObject, ReleaseMode};
use jni::sys::jbyteArray;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

static IS_HOLDING: AtomicBool = AtomicBool::new(false);
static IS_PINNING: AtomicBool = AtomicBool::new(false);

/// Holds `object` by a global reference, until the result is released.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_holdGlobally(
    jni: JNIEnv,
    _: JClass,
    object: JObject,
) -> i64 {
    Box::into_raw(Box::new(jni.new_global_ref(object).unwrap())) as i64
}

/// Deletes a reference of `holdGlobally`'s.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_release(_: JNIEnv, _: JClass, reference: i64) {
    // SAFETY: it is a box of `holdGlobally`'s, and a scenario releases it once.
    drop(unsafe { Box::from_raw(reference as *mut GlobalRef) });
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

/// Never returns, and so holds its argument.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_holdAsArgument(_: JNIEnv, _: JClass, _: JObject) {
    IS_HOLDING.store(true, SeqCst);
    loop {
        std::thread::park();
    }
}

/// Whether a thread is in `holdAsArgument`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_isHolding(_: JNIEnv, _: JClass) -> bool {
    IS_HOLDING.load(SeqCst)
}

/// Stays in a critical section on `array` for `millis`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_pin(
    jni: JNIEnv,
    _: JClass,
    array: jbyteArray,
    millis: i64,
) {
    let _pinned = jni.get_primitive_array_critical(array, ReleaseMode::NoCopyBack).unwrap();
    IS_PINNING.store(true, SeqCst);
    std::thread::sleep(Duration::from_millis(millis as u64));
    IS_PINNING.store(false, SeqCst);
}

/// Whether a thread is in that critical section.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_isPinning(_: JNIEnv, _: JClass) -> bool {
    IS_PINNING.load(SeqCst)
}

/// Has a thread of native code join the JVM and leave it again, so many `times`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_attachAndDetach(
    jni: JNIEnv,
    _: JClass,
    times: i32,
) {
    let vm = jni.get_java_vm().unwrap();
    let work = move || (0..times).for_each(|_| drop(vm.attach_current_thread().unwrap()));
    std::thread::spawn(work).join().unwrap();
}

/// Gives every object a tag of JVMTI, as another agent may. False if the JVM has refused.
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_tagAll(jni: JNIEnv, _: JClass) -> bool {
    const JVMTI_1_0: i32 = 0x3001_0000;
    const CAN_TAG_OBJECTS: [u32; 4] = [1, 0, 0, 0];
    const TAGGED_OR_NOT: usize = 3;
    /// The numbers of these functions in JVMTI's specification, which counts from 1.
    const ITERATE_OVER_HEAP: usize = 111;
    const ADD_CAPABILITIES: usize = 142;
    type Function = unsafe extern "C" fn(*mut c_void, usize, usize, usize) -> i32;
    extern "C" fn tag(_class: i64, _size: i64, tag: &mut i64) -> i32 {
        *tag = 1;
        1
    }
    let (vm, mut jvmti) = (jni.get_java_vm().unwrap().get_java_vm_pointer(), std::ptr::null_mut());
    // SAFETY: each function gets the arguments that the specification declares.
    unsafe {
        assert_eq!((**vm).GetEnv.unwrap()(vm, &mut jvmti, JVMTI_1_0), 0);
        let function = |number: usize| *(*jvmti.cast::<*const Function>()).add(number - 1);
        function(ADD_CAPABILITIES)(jvmti, CAN_TAG_OBJECTS.as_ptr() as usize, 0, 0) == 0
            && function(ITERATE_OVER_HEAP)(jvmti, TAGGED_OR_NOT, tag as *const () as usize, 0) == 0
    }
}

/// The bytes that `malloc` has handed out in this process, the JVM's own among them.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[unsafe(no_mangle)]
pub extern "system" fn Java_scenarios_fixture_Jni_mallocBytes(_: JNIEnv, _: JClass) -> i64 {
    // SAFETY: it only reads the allocator's counters.
    let info = unsafe { libc::mallinfo2() };
    (info.uordblks + info.hblkhd) as i64
}
