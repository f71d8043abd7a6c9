//! Tells when the JVM is about to throw an `OutOfMemoryError`.
//!
//! The thread that has run out may hold any lock, so a thread of our own does the work, and the
//! other waits for it for a limited time.

use crate::env::{Capability, Event};
use crate::{Error, Jvmti, Result, Survey, attached, frame};
use jni::objects::JObject;
use jni::sys::{self, jint};
use jni::{JNIEnv, JavaVM};
use jvmti_sys::jvmtiEnv;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use std::sync::OnceLock;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// An application may run out again and again, and go on.
const QUIET_TIME: Duration = Duration::from_secs(600);

const WORKER_NAME: &CStr = c"heapstats-exhaustion";

const FLAG_ERROR: jint = 1;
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

/// One error.
#[derive(Clone)]
pub struct Exhaustion {
    /// `None` for an array that is longer than any heap allows, as nothing has run out then.
    pub resource: Option<Resource>,
    /// The JVM's own words for it.
    pub words: String,
    /// The name of the thread that gets it.
    pub thread: Option<String>,
}

impl Exhaustion {
    /// Whether it has hit a thread that writes reports. A JVM can have a second core, such as the
    /// native agent beside a monitor, and the two would otherwise wait for each other's reports.
    pub fn is_of_a_reporter(&self) -> bool {
        self.thread.as_ref().is_some_and(|name| name.as_bytes() == WORKER_NAME.to_bytes())
    }
}

/// What is done about an error.
#[derive(Clone, Copy)]
pub struct Handlers {
    /// It runs on the thread that gets the error, and may call [`await_report`].
    pub on_error: fn(Exhaustion),
    /// It runs on the thread of our own.
    pub report: fn(JNIEnv, &Exhaustion),
}

static STATE: Mutex<State> = Mutex::new(State { worker: None, pending: None, reported: [None; 3] });
static CHANGED: Condvar = Condvar::new();
static ON_ERROR: OnceLock<(Jvmti, fn(Exhaustion))> = OnceLock::new();

/// The environment, and whether its event is on.
static SWITCH: Mutex<Option<(Jvmti, bool)>> = Mutex::new(None);

struct State {
    worker: Option<ThreadId>,
    /// Until it has been handled, with the time at which waiting for that ends.
    pending: Option<(Exhaustion, Instant)>,
    reported: [Option<Instant>; 3],
}

/// What has run out, by the JVM's words alone, as its reaction to an error has nothing else.
pub fn resource_of(words: &str) -> Option<Resource> {
    match words {
        "Java heap space" | "GC overhead limit exceeded" => Some(Resource::Heap),
        "Metaspace" | "Compressed class space" => Some(Resource::Metaspace),
        _ => None,
    }
}

/// The flags with which the JVM posts an error that has these words, if it always posts it.
pub fn flags_of(words: &str) -> Option<jint> {
    match resource_of(words) {
        Some(Resource::Heap) => Some(FLAG_ERROR | FLAG_HEAP),
        Some(_) => Some(FLAG_ERROR),
        None => (words == "Requested array size exceeds VM limit").then_some(FLAG_ERROR),
    }
}

/// From now on calls `handlers`, unless it is armed already.
pub fn arm(jni: JNIEnv, handlers: Handlers) -> Result<()> {
    let vm = jni.get_java_vm()?;
    let mut switch = SWITCH.lock();
    let (jvmti, is_on) = match &mut *switch {
        Some(known) => known,
        none => none.insert((Jvmti::new(&vm)?, false)),
    };
    if *is_on {
        return Ok(());
    }
    ON_ERROR.get_or_init(|| (*jvmti, handlers.on_error));
    jvmti.acquire(&[Capability::HeapExhaustion, Capability::ThreadExhaustion])?;
    // SAFETY: the callback has the parameters of its event.
    unsafe { jvmti.set_callbacks(&[(Event::ResourceExhausted, on_exhausted as _)]) }?;
    let mut state = STATE.lock();
    let worker =
        thread::Builder::new().spawn(move || work(&vm, handlers)).map_err(Error::NoThread)?;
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
fn work(vm: &JavaVM, handlers: Handlers) {
    attached(vm, WORKER_NAME, |jni| serve(jni, handlers));
}

fn serve(jni: Option<JNIEnv>, handlers: Handlers) {
    // The first time, finding a class runs its loader's code, which needs room too.
    for name in ["java/lang/Object", "java/lang/Class", "java/lang/ref/Reference"] {
        jni.inspect(|jni| _ = jni.find_class(name).map_err(|_| jni.exception_clear()));
    }
    let mut state = STATE.lock();
    while state.worker == Some(thread::current().id()) {
        match (state.pending.clone(), jni) {
            (_, None) => state.worker = None,
            (None, _) => CHANGED.wait(&mut state),
            (Some((exhaustion, _)), Some(jni)) => {
                let handle = || {
                    frame(jni, || {
                        (handlers.report)(jni, &exhaustion);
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
    let words = String::from(words.unwrap_or_default());
    let resource = match flags {
        _ if flags & FLAG_HEAP != 0 => Some(Resource::Heap),
        _ if flags & FLAG_THREADS != 0 => Some(Resource::Threads),
        _ => resource_of(&words),
    };
    let _ = catch_unwind(AssertUnwindSafe(|| {
        let &(jvmti, on_error) = ON_ERROR.wait();
        // A null thread is this one. The JVM frees the event's local references.
        let thread = jvmti.thread_name(JObject::null()).ok();
        on_error(Exhaustion { resource, words, thread });
    }));
}

/// Whether an error on this thread is the library's own, as it writes a report or looks at the heap.
/// Such an error must not end the JVM. Nor can it wait for a report, which would wait for this thread.
pub fn is_own_error() -> bool {
    Survey::is_on_this_thread() || STATE.lock().worker == Some(thread::current().id())
}

/// Has `exhaustion` reported unless one of its kind has been lately, and waits for the report. Others
/// that run out meanwhile wait too, or one of them might end the JVM.
pub fn await_report(exhaustion: &Exhaustion) {
    let (mut state, now) = (STATE.lock(), Instant::now());
    if state.worker.is_none_or(|worker| worker == thread::current().id()) {
        return;
    }
    let kind = exhaustion.resource.unwrap_or(Resource::Heap) as usize;
    let is_news = state.reported[kind].is_none_or(|at| now - at > QUIET_TIME);
    if is_news && state.pending.is_none() {
        // An array that was too long must not silence a real exhaustion that follows.
        state.reported[kind] = exhaustion.resource.map(|_| now);
        state.pending = Some((exhaustion.clone(), now + LONGEST_WAIT));
        CHANGED.notify_all();
    }
    if let Some((_, deadline)) = state.pending {
        let is_pending = |state: &mut State| state.pending.is_some() && state.worker.is_some();
        CHANGED.wait_while_until(&mut state, is_pending, deadline);
    }
}
