//! JVMTI's two heap walks, with closures for callbacks. These run on the VM thread, at a safepoint.

use crate::env::call;
use crate::{Jvmti, Result, Tag};
use jni::sys::{jint, jlong};
use jvmti_sys::{JVMTI_VISIT_ABORT, JVMTI_VISIT_OBJECTS, jvmtiHeapCallbacks};
use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

/// What a callback wants next.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// Go on, through this reference too.
    Follow = JVMTI_VISIT_OBJECTS as isize,
    /// Go on, but not through this reference.
    Skip = 0,
    Abort = JVMTI_VISIT_ABORT as isize,
}

/// What kind of thing has a reference: a root, a field, an element or the JVM.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum EdgeKind {
    /// From an object to its class. Each object but a class has exactly one, so these count
    /// objects.
    Instance,
    /// An instance field, by its JVMTI index.
    Field(i32),
    StaticField(i32),
    Element,
    /// A live thread's own object.
    Thread,
    /// The stack of the thread with that tag, and the `jmethodID` of the frame or 0.
    Frame(Tag, usize),
    JniGlobal,
    /// A class that is never unloaded.
    SystemClass,
    /// Any other root, or a link that only the JVM has.
    Jvm,
}

/// How the info of a local variable and that of a JNI local reference both start.
#[repr(C)]
struct FrameInfo {
    thread: Tag,
    thread_id: jlong,
    depth: jint,
    method: usize,
}

pub(crate) struct Edge<'w> {
    pub(crate) kind: EdgeKind,
    /// `None` for a root.
    pub(crate) from: Option<Tag>,
    pub(crate) from_class: Tag,
    pub(crate) to_class: Tag,
    pub(crate) to: &'w mut Tag,
    pub(crate) to_bytes: u64,
}

/// Carries a closure through the JVM, and its panic back.
struct Callback<F> {
    closure: F,
    panic: Option<Box<dyn Any + Send>>,
}

impl<F> Callback<F> {
    /// # Safety
    /// `data` must be the `Callback<F>` of the walk under way.
    #[inline(always)]
    unsafe fn run(data: *mut c_void, call: impl FnOnce(&mut F) -> Step) -> jint {
        // SAFETY: by this function's contract; the JVM makes one callback at a time.
        let this = unsafe { &mut *data.cast::<Self>() };
        catch_unwind(AssertUnwindSafe(|| call(&mut this.closure))).unwrap_or_else(|panic| {
            this.panic = Some(panic);
            Step::Abort
        }) as jint
    }

    fn during(closure: F, walk: impl FnOnce(*const c_void) -> Result<()>) -> Result<()> {
        let mut this = Callback { closure, panic: None };
        let result = walk((&raw mut this).cast());
        this.panic.map_or(result, |panic| resume_unwind(panic))
    }
}

unsafe extern "C" fn on_object<F: FnMut(Tag, u64, &mut Tag) -> Step>(
    class: jlong,
    bytes: jlong,
    tag: *mut jlong,
    _length: jint,
    data: *mut c_void,
) -> jint {
    // SAFETY: the JVM passes our data back, and a tag that we may change.
    unsafe { Callback::<F>::run(data, |each| each(Tag(class), bytes as u64, &mut *tag.cast())) }
}

unsafe extern "C" fn on_edge<F: FnMut(Edge) -> Step>(
    kind: jint,
    info: *const jint,
    to_class: jlong,
    from_class: jlong,
    bytes: jlong,
    tag: *mut jlong,
    from_tag: *mut jlong,
    _length: jint,
    data: *mut c_void,
) -> jint {
    // SAFETY: the JVM passes our data back and a valid tag; a field's info starts with its index.
    unsafe {
        let kind = match kind {
            1 => EdgeKind::Instance,
            2 => EdgeKind::Field(*info),
            3 => EdgeKind::Element,
            8 => EdgeKind::StaticField(*info),
            21 => EdgeKind::JniGlobal,
            22 => EdgeKind::SystemClass,
            24 | 25 => {
                let frame = &*info.cast::<FrameInfo>();
                EdgeKind::Frame(frame.thread, frame.method)
            }
            26 => EdgeKind::Thread,
            _ => EdgeKind::Jvm,
        };
        let (from, to) = (from_tag.as_ref().copied().map(Tag), &mut *tag.cast());
        let (from_class, to_class) = (Tag(from_class), Tag(to_class));
        let edge = Edge { kind, from, from_class, to_class, to, to_bytes: bytes as u64 };
        Callback::<F>::run(data, |each| each(edge))
    }
}

/// `jvmtiHeapCallbacks` with one of its 16 slots set. The crate's own type has an enum for the
/// kind of reference, to which a newer JDK may add.
fn callbacks(slot: usize, function: *const ()) -> [*const (); 16] {
    const { assert!(size_of::<[*const (); 16]>() == size_of::<jvmtiHeapCallbacks>()) };
    std::array::from_fn(|index| if index == slot { function } else { std::ptr::null() })
}

impl Jvmti {
    /// Gives `each` the class, size and tag of every object that passes `filter`.
    pub(crate) fn each_object<F>(self, filter: u32, each: F) -> Result<()>
    where
        F: FnMut(Tag, u64, &mut Tag) -> Step + Send,
    {
        let table = callbacks(0, on_object::<F> as *const ());
        // SAFETY: the callback and its data agree on `F`, and outlive the call.
        Callback::during(each, |data| unsafe {
            call!(self, IterateThroughHeap, filter as jint, null_mut(), table.as_ptr().cast(), data)
        })
    }

    /// Gives `each` the references that lead from the roots and pass `filter`. To go beyond the
    /// roots, use `portable::edges`.
    pub(crate) fn each_edge<F: FnMut(Edge) -> Step + Send>(
        self,
        filter: u32,
        each: F,
    ) -> Result<()> {
        let table = callbacks(1, on_edge::<F> as *const ());
        let (filter, any) = (filter as jint, null_mut());
        // SAFETY: the callback and its data agree on `F`, and outlive the call.
        Callback::during(each, |data| unsafe {
            call!(self, FollowReferences, filter, any, any, table.as_ptr().cast(), data)
        })
    }
}
