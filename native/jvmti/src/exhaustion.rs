//! Tells when the JVM is about to throw an `OutOfMemoryError`.
//!
//! The thread that has run out may hold any lock, so a thread of our own does the work, and the
//! other waits for it for a limited time.

use crate::env::{Capability, Event};
use crate::{Error, Jvmti, Result, frame};
use jni::sys::{self, JNI_OK, JNI_VERSION_1_6, JavaVMAttachArgs, jint};
use jni::{JNIEnv, JavaVM};
use jvmti_sys::jvmtiEnv;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// An application may run out again and again, and go on.
const QUIET_TIME: Duration = Duration::from_secs(600);

const FLAG_HEAP: jint = 2;
const FLAG_THREADS: jint = 4;

/// What has run out.
#[derive(Clone, Copy, Debug)]
pub enum Resource {
    /// The Java heap.
    Heap,
    /// Metaspace, or the space for compressed classes.
    Metaspace,
    /// The system's threads.
    Threads,
}

/// Gets the JVM's own words for it.
pub type Handler = fn(JNIEnv, Resource, &str);

static STATE: Mutex<State> = Mutex::new(State { worker: None, pending: None, reported: [None; 3] });
static CHANGED: Condvar = Condvar::new();
/// The environment, and whether its event is on.
static SWITCH: Mutex<Option<(Jvmti, bool)>> = Mutex::new(None);

struct State {
    worker: Option<ThreadId>,
    /// Until it has been handled, with the time at which waiting for that ends.
    pending: Option<(Resource, String, Instant)>,
    reported: [Option<Instant>; 3],
}

/// From now on calls `handler`, unless it is armed already.
pub fn arm(jni: JNIEnv, handler: Handler) -> Result<()> {
    let vm = jni.get_java_vm()?;
    let mut switch = SWITCH.lock();
    let (jvmti, is_on) = match &mut *switch {
        Some(known) => known,
        none => none.insert((Jvmti::new(&vm)?, false)),
    };
    if *is_on {
        return Ok(());
    }
    jvmti.acquire(&[Capability::HeapExhaustion, Capability::ThreadExhaustion])?;
    // SAFETY: the callback has the parameters of its event.
    unsafe { jvmti.set_callbacks(&[(Event::ResourceExhausted, on_exhausted as _)]) }?;
    let mut state = STATE.lock();
    let worker =
        thread::Builder::new().spawn(move || work(&vm, handler)).map_err(Error::NoThread)?;
    *state = State { worker: Some(worker.thread().id()), pending: None, reported: [None; 3] };
    drop(state);
    jvmti.enable(Event::ResourceExhausted).inspect(|()| *is_on = true)
}

/// Ends the calls, and their thread.
pub fn disarm() -> Result<()> {
    let mut switch = SWITCH.lock();
    let Some((jvmti, is_on @ true)) = &mut *switch else { return Ok(()) };
    *is_on = false;
    STATE.lock().worker = None;
    CHANGED.notify_all();
    jvmti.notify(Event::ResourceExhausted, false)
}

/// It joins the JVM beforehand, as that takes room on the heap.
fn work(vm: &JavaVM, handler: Handler) {
    let (raw, mut env) = (vm.get_java_vm_pointer(), null_mut());
    let name = c"heapstats-exhaustion".as_ptr().cast_mut();
    let mut args = JavaVMAttachArgs { version: JNI_VERSION_1_6, name, group: null_mut() };
    // SAFETY: `raw` is the running JVM, and `env` receives this thread's environment.
    let jni = unsafe {
        let attach = (**raw).AttachCurrentThreadAsDaemon.expect("JNI 1.4");
        let is_attached = attach(raw, &mut env, (&raw mut args).cast()) == JNI_OK;
        is_attached.then(|| JNIEnv::from_raw(env.cast()).ok()).flatten()
    };
    // The first time, finding a class runs its loader's code, which needs room too.
    for name in ["java/lang/Object", "java/lang/Class", "java/lang/ref/Reference"] {
        jni.inspect(|jni| _ = jni.find_class(name).map_err(|_| jni.exception_clear()));
    }
    let mut state = STATE.lock();
    while state.worker == Some(thread::current().id()) {
        match (state.pending.clone(), jni) {
            (_, None) => state.worker = None,
            (None, _) => CHANGED.wait(&mut state),
            (Some((resource, words, _)), Some(jni)) => {
                let handle = || {
                    frame(jni, || {
                        handler(jni, resource, &words);
                        Ok(())
                    })
                };
                MutexGuard::unlocked(&mut state, || {
                    let _ = catch_unwind(AssertUnwindSafe(handle));
                    let _ = jni.exception_clear();
                });
                state.pending = None;
                CHANGED.notify_all();
            }
        }
    }
    drop(state);
    CHANGED.notify_all();
    // SAFETY: this thread has no Java frames, and detaching one that is not attached does nothing.
    unsafe { (**raw).DetachCurrentThread.expect("JNI 1.1")(raw) };
}

unsafe extern "C" fn on_exhausted(
    _: *mut jvmtiEnv,
    _: *mut sys::JNIEnv,
    flags: jint,
    _reserved: *const c_void,
    words: *const c_char,
) {
    // SAFETY: the JVM passes a C string, or null.
    let words = (!words.is_null()).then(|| unsafe { CStr::from_ptr(words) }.to_string_lossy());
    let words = words.unwrap_or_default();
    let resource = match flags {
        _ if flags & FLAG_HEAP != 0 => Resource::Heap,
        _ if flags & FLAG_THREADS != 0 => Resource::Threads,
        _ if ["Metaspace", "Compressed class space"].contains(&&*words) => Resource::Metaspace,
        // An array that is too long has the flags of metaspace, though nothing has run out.
        _ => return,
    };
    let _ = catch_unwind(|| await_report(resource, &words));
}

/// Others that run out meanwhile wait too, or one of them might end the JVM.
fn await_report(resource: Resource, words: &str) {
    let (mut state, now) = (STATE.lock(), Instant::now());
    if state.worker.is_none_or(|worker| worker == thread::current().id()) {
        return;
    }
    let is_news = state.reported[resource as usize].is_none_or(|at| now - at > QUIET_TIME);
    if is_news && state.pending.is_none() {
        state.reported[resource as usize] = Some(now);
        state.pending = Some((resource, words.into(), now + LONGEST_WAIT));
        CHANGED.notify_all();
    }
    if let Some((.., deadline)) = state.pending {
        let is_pending = |state: &mut State| state.pending.is_some() && state.worker.is_some();
        CHANGED.wait_while_until(&mut state, is_pending, deadline);
    }
}
