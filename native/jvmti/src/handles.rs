//! JNI references with a bounded life.

use crate::Result;
use jni::JNIEnv;
use jni::objects::{JFieldID, JObject};
use jni::signature::JavaType;
use jni::sys::{JNI_TRUE, jfieldID, jobject, jweak};
use std::ptr::null_mut;
use std::sync::OnceLock;

pub(crate) const FRAME_CAPACITY: i32 = 16;

struct Frame<'j>(JNIEnv<'j>);

impl<'j> Frame<'j> {
    fn push(jni: JNIEnv<'j>) -> Result<Self> {
        jni.push_local_frame(FRAME_CAPACITY)?;
        Ok(Frame(jni))
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        let _ = self.0.pop_local_frame(JObject::null());
    }
}

/// Runs `work`, then frees the local references that it made.
pub fn frame<T>(jni: JNIEnv, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let _frame = Frame::push(jni)?;
    work()
}

/// The object in a field; null if the class has no such field.
pub(crate) fn read<'j>(
    jni: JNIEnv<'j>,
    object: JObject<'j>,
    field: Option<jfieldID>,
) -> Result<JObject<'j>> {
    let Some(field) = field else { return Ok(JObject::null()) };
    let any_object = JavaType::Object(String::new());
    Ok(jni.get_field_unchecked(object, JFieldID::from(field), any_object)?.l()?)
}

/// The local references that one JVMTI call returned, of any number.
///
/// After each JNI call `-Xcheck:jni` counts the references of the current frame, and on older JDKs
/// warns if there are many. So they sit in a frame of their own, below an empty one.
pub(crate) struct Handles<'j> {
    handles: Vec<jobject>,
    above: Frame<'j>,
    _own: Frame<'j>,
}

impl<'j> Handles<'j> {
    pub(crate) fn collect(
        jni: JNIEnv<'j>,
        call: impl FnOnce() -> Result<Vec<jobject>>,
    ) -> Result<Self> {
        let own = Frame::push(jni)?;
        let handles = call()?;
        Ok(Handles { handles, above: Frame::push(jni)?, _own: own })
    }

    pub(crate) fn len(&self) -> usize {
        self.handles.len()
    }

    /// Gives each reference to `work`, in a frame of its own.
    pub(crate) fn each(&self, work: impl FnMut(JObject<'j>) -> Result<()>) -> Result<()> {
        self.each_of_first(usize::MAX, work)
    }

    pub(crate) fn each_of_first(
        &self,
        limit: usize,
        mut work: impl FnMut(JObject<'j>) -> Result<()>,
    ) -> Result<()> {
        let mut first = self.handles.iter().take(limit);
        first.try_for_each(|&handle| frame(self.above.0, || work(handle.into())))
    }
}

impl Drop for Handles<'_> {
    fn drop(&mut self) {
        for &handle in &self.handles {
            let _ = self.above.0.delete_local_ref(handle.into());
        }
    }
}

static PEEK: OnceLock<fn(JObject) -> bool> = OnceLock::new();

/// A weak global reference. It needs [`Weak::delete`], as dropping has no thread to call JNI on.
pub struct Weak(jweak);

// SAFETY: a global reference is valid on every thread.
unsafe impl Send for Weak {}
// SAFETY: as above, and it never changes.
unsafe impl Sync for Weak {}

impl Weak {
    /// Refers to `object`.
    pub fn new(jni: JNIEnv, object: JObject) -> Result<Weak> {
        let env = jni.get_native_interface();
        // SAFETY: `env` is this thread's, and `object` is a valid reference.
        let weak = unsafe { (**env).NewWeakGlobalRef.expect("JNI 1.2")(env, *object) };
        if weak.is_null() {
            return Err(jni::errors::Error::NullPtr("NewWeakGlobalRef").into());
        }
        Ok(Weak(weak))
    }

    /// Gives `is_cleared` a way that needs no JNI. Under `-Xcheck:jni`, JNI's keeps the object alive
    /// for a concurrent cycle that is under way.
    pub fn peek_with(is_cleared: fn(JObject) -> bool) {
        PEEK.get_or_init(|| is_cleared);
    }

    /// Whether the collector has freed the object.
    pub fn is_cleared(&self, jni: JNIEnv) -> bool {
        if let Some(is_cleared) = self.peek() {
            return is_cleared;
        }
        let env = jni.get_native_interface();
        // SAFETY: `env` is this thread's, and the reference has not been deleted.
        unsafe { (**env).IsSameObject.expect("JNI 1.1")(env, self.0, null_mut()) == JNI_TRUE }
    }

    /// As `is_cleared`, from a thread that the JVM does not know. `None` where that cannot be done.
    pub fn peek(&self) -> Option<bool> {
        PEEK.get().map(|peek| peek(self.handle()))
    }

    /// The reference itself, which may be cleared at any safepoint.
    pub fn handle(&self) -> JObject<'_> {
        self.0.into()
    }

    /// Frees the reference.
    pub fn delete(self, jni: JNIEnv) {
        let env = jni.get_native_interface();
        // SAFETY: `env` is this thread's, and `self` is consumed.
        unsafe { (**env).DeleteWeakGlobalRef.expect("JNI 1.2")(env, self.0) }
    }
}
