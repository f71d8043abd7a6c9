//! Safe calls into one JVMTI environment.

use crate::handles::{FRAME_CAPACITY, Handles};
use crate::{Error, Result, Tag, signature};
use jni::objects::JObject;
use jni::sys::{JNI_OK, jfieldID, jint, jmethodID, jobject};
use jni::{JNIEnv, JavaVM};
use jvmti_sys::{
    JVMTI_VERSION_1_2, jvmtiCapabilities, jvmtiEnv, jvmtiError, jvmtiEvent, jvmtiEventMode,
    jvmtiThreadInfo,
};
use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::ptr::null_mut;

/// Any local frame has room for this many interfaces and their loaders, without asking for more.
const FEW_INTERFACES: usize = 3;
const FIRST_EVENT: usize = 50;

/// The capabilities in use. The number of each is its bit in `jvmtiCapabilities`.
#[derive(Clone, Copy)]
pub(crate) enum Capability {
    TagObjects = 0,
    LineNumbers = 12,
    ObjectFree = 32,
    HeapExhaustion = 39,
    ThreadExhaustion = 40,
    SampledAllocations = 43,
}

/// The events in use. They are numbered here because jvmti-sys lacks those that came after JDK 8.
#[derive(Clone, Copy)]
pub(crate) enum Event {
    VmInit = 50,
    ClassLoad = 55,
    ClassPrepare = 56,
    ResourceExhausted = 80,
    ObjectFree = 83,
    SampledObjectAlloc = 86,
}

/// jvmti-sys returns errors as a Rust enum, for which a code from a newer JDK would be undefined
/// behaviour. This gives the same function, returning a number.
pub(crate) trait ReturnsCode {
    type Function;
    fn returning_code(self) -> Self::Function;
}

macro_rules! returns_code {
    ($(($($argument:tt)*))*) => {$(
        impl<$($argument)*> ReturnsCode for unsafe extern "C" fn($($argument)*) -> jvmtiError {
            type Function = unsafe extern "C" fn($($argument)*) -> i32;

            fn returning_code(self) -> Self::Function {
                // SAFETY: C returns an enum as an int.
                unsafe { transmute::<Self, Self::Function>(self) }
            }
        }
    )*};
}
returns_code!((A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F));

/// Calls a JVMTI function. Needs an `unsafe` block, whose reason covers the arguments.
macro_rules! call {
    ($jvmti:expr, $function:ident $(, $argument:expr)*) => {{
        let env = $jvmti.raw();
        let function = (**env).$function.expect("JVMTI 1.2");
        let code = $crate::env::ReturnsCode::returning_code(function)(env $(, $argument)*);
        $crate::env::check(stringify!($function), code)
    }};
}
pub(crate) use call;

pub(crate) fn check(function: &'static str, code: i32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(Error::Jvmti { function, code }) }
}

/// An environment. It is never disposed of: doing so while events are in
/// flight has crashed JVMs.
#[derive(Clone, Copy)]
pub struct Jvmti(*mut jvmtiEnv);

// SAFETY: the specification lets any thread use an environment.
unsafe impl Send for Jvmti {}
// SAFETY: as above.
unsafe impl Sync for Jvmti {}

impl Jvmti {
    /// A new environment, with no capabilities.
    pub fn new(vm: &JavaVM) -> Result<Jvmti> {
        let vm = vm.get_java_vm_pointer();
        let mut env = null_mut();
        // SAFETY: `vm` is the running JVM, and `env` receives one pointer.
        let code = unsafe { (**vm).GetEnv.expect("JNI 1.2")(vm, &mut env, JVMTI_VERSION_1_2 as _) };
        if code == JNI_OK { Ok(Jvmti(env.cast())) } else { Err(Error::NoJvmti) }
    }

    pub(crate) fn acquire(self, capabilities: &[Capability]) -> Result<()> {
        let bits = capabilities.iter().fold(0u128, |bits, &one| bits | 1 << one as u32);
        // SAFETY: the capabilities are 128 bits, which little-endian compilers fill from bit 0.
        unsafe { call!(self, AddCapabilities, (&raw const bits).cast::<jvmtiCapabilities>()) }
    }

    pub(crate) fn relinquish(self, capability: Capability) -> Result<()> {
        let bits = 1u128 << capability as u32;
        // SAFETY: as above.
        unsafe { call!(self, RelinquishCapabilities, (&raw const bits).cast()) }
    }

    /// The `jvmtiEnv*`.
    pub fn raw(self) -> *mut jvmtiEnv {
        self.0
    }

    /// Replaces all of this environment's callbacks.
    ///
    /// # Safety
    /// Each function must have the parameters of its event.
    pub(crate) unsafe fn set_callbacks(self, callbacks: &[(Event, *const ())]) -> Result<()> {
        let mut slots = [std::ptr::null(); Event::SampledObjectAlloc as usize + 1 - FIRST_EVENT];
        callbacks.iter().for_each(|&(event, it)| slots[event as usize - FIRST_EVENT] = it);
        // SAFETY: the JVM copies no more bytes than it is told, nor than it has events for.
        unsafe {
            call!(self, SetEventCallbacks, slots.as_ptr().cast(), size_of_val(&slots) as jint)
        }
    }

    pub(crate) fn enable(self, event: Event) -> Result<()> {
        self.notify(event, true)
    }

    pub(crate) fn notify(self, event: Event, is_on: bool) -> Result<()> {
        type Setter<Mode, Event, Code> =
            unsafe extern "C" fn(*mut jvmtiEnv, Mode, Event, jobject, ...) -> Code;
        type Declared = Setter<jvmtiEventMode, jvmtiEvent, jvmtiError>;
        // SAFETY: C passes an enum as an int, and a null thread means every thread.
        let code = unsafe {
            let set = (**self.0).SetEventNotificationMode.expect("JVMTI 1.2");
            let set = transmute::<Declared, Setter<i32, i32, i32>>(set);
            set(self.0, is_on.into(), event as i32, null_mut())
        };
        check("SetEventNotificationMode", code)
    }

    /// Copies and frees an array that the JVM allocated.
    ///
    /// # Safety
    /// On success `call` must have stored a length and such an array of that length.
    pub(crate) unsafe fn array<T: Copy>(
        self,
        call: impl FnOnce(*mut jint, *mut *mut T) -> Result<()>,
    ) -> Result<Vec<T>> {
        let (mut length, mut items) = (0, null_mut());
        call(&mut length, &mut items)?;
        if items.is_null() {
            return Ok(Vec::new());
        }
        // SAFETY: by this function's contract.
        unsafe {
            let copy = std::slice::from_raw_parts(items, length as usize).to_vec();
            call!(self, Deallocate, items.cast()).map(|()| copy)
        }
    }

    /// Decodes and frees a string that the JVM allocated.
    ///
    /// # Safety
    /// On success `call` must have stored such a string.
    unsafe fn string(self, call: impl FnOnce(*mut *mut c_char) -> Result<()>) -> Result<String> {
        let mut text = null_mut();
        call(&mut text)?;
        // SAFETY: by this function's contract.
        unsafe { self.take_string(text) }
    }

    /// # Safety
    /// `text` must be a string that the JVM allocated, and that is not used again.
    unsafe fn take_string(self, text: *mut c_char) -> Result<String> {
        // SAFETY: by this function's contract.
        unsafe {
            let copy = signature::decode(CStr::from_ptr(text).to_bytes()).into_owned();
            call!(self, Deallocate, text.cast()).map(|()| copy)
        }
    }

    /// A property that the JVM was started with. It fails if there is none of that name.
    pub(crate) fn system_property(self, name: &CStr) -> Result<String> {
        // SAFETY: the name is a C string, and the function allocates the value.
        unsafe { self.string(|value| call!(self, GetSystemProperty, name.as_ptr(), value)) }
    }

    pub(crate) fn tag(self, object: JObject) -> Result<Tag> {
        let mut tag = 0;
        // SAFETY: a valid reference, and room for the result.
        unsafe { call!(self, GetTag, *object, &mut tag) }.map(|()| Tag(tag))
    }

    pub(crate) fn set_tag(self, object: JObject, tag: Tag) -> Result<()> {
        // SAFETY: a valid reference.
        unsafe { call!(self, SetTag, *object, tag.0) }
    }

    /// The bytes that `object` takes in the heap.
    pub fn size(self, object: JObject) -> Result<u64> {
        let mut size = 0;
        // SAFETY: a valid reference, and room for the result.
        unsafe { call!(self, GetObjectSize, *object, &mut size) }.map(|()| size as u64)
    }

    pub(crate) fn signature(self, class: JObject) -> Result<String> {
        // SAFETY: a valid reference; the generic signature may be null.
        unsafe { self.string(|text| call!(self, GetClassSignature, *class, text, null_mut())) }
    }

    pub(crate) fn status(self, class: JObject) -> Result<u32> {
        let mut status = 0;
        // SAFETY: a valid reference, and room for the result.
        unsafe { call!(self, GetClassStatus, *class, &mut status) }.map(|()| status as u32)
    }

    pub(crate) fn modifiers(self, class: JObject) -> Result<u32> {
        let mut modifiers = 0;
        // SAFETY: a valid reference, and room for the result.
        unsafe { call!(self, GetClassModifiers, *class, &mut modifiers) }.map(|()| modifiers as u32)
    }

    /// Null for the bootstrap loader.
    pub(crate) fn loader<'j>(self, class: JObject<'j>) -> Result<JObject<'j>> {
        let mut loader = null_mut();
        // SAFETY: a valid reference, and room for the result.
        unsafe { call!(self, GetClassLoader, *class, &mut loader) }.map(|()| loader.into())
    }

    /// The ids of the fields that a class declares.
    pub fn fields(self, class: JObject) -> Result<Vec<jfieldID>> {
        // SAFETY: a valid reference; the function allocates the array.
        unsafe { self.array(|length, items| call!(self, GetClassFields, *class, length, items)) }
    }

    /// The name, signature and modifiers of one of `fields`.
    pub(crate) fn describe(self, class: JObject, field: jfieldID) -> Result<(String, String, u32)> {
        let (class, mut kind, mut modifiers) = (*class, null_mut(), 0);
        // SAFETY: the field is that class's; the generic signature may be null, and the function
        // allocates the other two strings.
        unsafe {
            call!(self, GetFieldModifiers, class, field, &mut modifiers)?;
            let name = self
                .string(|it| call!(self, GetFieldName, class, field, it, &mut kind, null_mut()))?;
            let kind = self.take_string(kind)?;
            Ok((name, kind, modifiers as u32))
        }
    }

    /// As `java.lang.Thread.run`. It fails if the method's class has been unloaded.
    pub(crate) fn method_name(self, method: jmethodID) -> Result<String> {
        let (none, mut class) = (null_mut(), null_mut());
        // SAFETY: the JVM checks a method's id; the signatures may be null.
        let name = unsafe {
            call!(self, GetMethodDeclaringClass, method, &mut class)?;
            self.string(|name| call!(self, GetMethodName, method, name, none, none))?
        };
        Ok(format!("{}.{name}", signature::class_name(&self.signature(class.into())?)))
    }

    pub(crate) fn thread_name(self, thread: JObject) -> Result<String> {
        // SAFETY: a valid reference; zeros are a valid info, whose name the function allocates.
        unsafe {
            let mut info: jvmtiThreadInfo = std::mem::zeroed();
            self.string(|name| {
                call!(self, GetThreadInfo, *thread, &mut info).map(|()| *name = info.name)
            })
        }
    }

    /// The object of the calling thread.
    pub fn current_thread<'j>(self, _: JNIEnv<'j>) -> Result<JObject<'j>> {
        let mut thread = null_mut();
        // SAFETY: room for the result.
        unsafe { call!(self, GetCurrentThread, &mut thread) }.map(|()| thread.into())
    }

    /// A declared field's position and id. Unlike `GetFieldID`, it initializes and throws nothing.
    pub(crate) fn field(self, class: JObject, name: &str) -> Result<Option<(usize, jfieldID)>> {
        for (position, field) in self.fields(class)?.into_iter().enumerate() {
            // SAFETY: the field is that class's; the signatures may be null.
            let found = unsafe {
                self.string(|text| {
                    call!(self, GetFieldName, *class, field, text, null_mut(), null_mut())
                })
            }?;
            if found == name {
                return Ok(Some((position, field)));
            }
        }
        Ok(None)
    }

    /// In the current frame, as a frame of their own would slow the loading of every class.
    pub(crate) fn interfaces<'j>(
        self,
        jni: JNIEnv<'j>,
        class: JObject,
    ) -> Result<Vec<JObject<'j>>> {
        // SAFETY: a valid reference; the function allocates the array.
        let found = unsafe {
            self.array(|length, items| call!(self, GetImplementedInterfaces, *class, length, items))
        }?;
        if found.len() > FEW_INTERFACES {
            jni.ensure_local_capacity(2 * found.len() as jint + FRAME_CAPACITY)?;
        }
        Ok(found.into_iter().map(JObject::from).collect())
    }

    /// During concurrent marking this keeps every class alive for that cycle.
    pub(crate) fn loaded_classes(self, jni: JNIEnv<'_>) -> Result<Handles<'_>> {
        // SAFETY: the function allocates the array.
        Handles::collect(jni, || unsafe {
            self.array(|length, items| call!(self, GetLoadedClasses, length, items))
        })
    }

    /// Those that `loader` can name, and their arrays. Null is the bootstrap loader.
    pub(crate) fn classes_of<'j>(self, jni: JNIEnv<'j>, loader: JObject) -> Result<Handles<'j>> {
        // SAFETY: a valid reference or null; the function allocates the array.
        Handles::collect(jni, || unsafe {
            self.array(|length, items| call!(self, GetClassLoaderClasses, *loader, length, items))
        })
    }

    pub(crate) fn threads(self, jni: JNIEnv<'_>) -> Result<Handles<'_>> {
        // SAFETY: the function allocates the array.
        Handles::collect(jni, || unsafe {
            self.array(|length, items| call!(self, GetAllThreads, length, items))
        })
    }

    /// Compares each of `tags` with every tag there is.
    pub(crate) fn tagged<'j>(self, jni: JNIEnv<'j>, tags: &[Tag]) -> Result<Handles<'j>> {
        let (count, tags) = (tags.len() as jint, tags.as_ptr().cast());
        // SAFETY: a `Tag` is a `jlong`; the function allocates the array; the tags may be null.
        Handles::collect(jni, || unsafe {
            self.array(|length, items| {
                call!(self, GetObjectsWithTags, count, tags, length, items, null_mut())
            })
        })
    }

    /// Asks for a collection of the whole heap.
    pub fn force_collection(self) -> Result<()> {
        // SAFETY: no arguments.
        unsafe { call!(self, ForceGarbageCollection) }
    }
}
