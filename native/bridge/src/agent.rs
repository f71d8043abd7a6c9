//! `-agentpath:libheapstats.so=FOLDER`, at start or by attach: the class table, and an incident on
//! exhaustion.

use crate::boundary::{Error, Result};
use crate::calls::{EngineSetting, FailureKind, Startup};
use crate::choice::Wish;
use crate::runtime::Runtime;
use crate::snapshots::Options;
use crate::{boundary, exhaustion, logging, recorders};
use heapstats_analysis::{Engine, Scope};
use heapstats_recording::Writer;
use jni::sys::{self, JNI_ERR, JNI_OK, jint};
use jni::{JNIEnv, JavaVM};
use log::LevelFilter;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The agent has no settings. It counts in a pause, as a hooked count needs an object from Java to
/// check itself by.
const WISH: Wish = Wish {
    options: Options { scope: Scope::Live, references: false },
    engine: None,
    setting: EngineSetting::AUTO,
    hooks: false,
    threads: 0,
    memory: 0,
    deadline: Duration::from_secs(30),
    cycle_deadline: Duration::ZERO,
    may_collect: false,
};

/// A failure is logged, and the JVM starts all the same.
#[unsafe(no_mangle)]
unsafe extern "C" fn Agent_OnLoad(
    vm: *mut sys::JavaVM,
    options: *const c_char,
    _: *mut c_void,
) -> jint {
    let start = |vm: JavaVM, folder: PathBuf| {
        Ok(heapstats_jvmti::when_live(&vm, move |jni| _ = logged(|| arm(jni, &folder)))?)
    };
    // SAFETY: the JVM passes itself and the options.
    unsafe { enter(vm, options, start) };
    JNI_OK
}

#[unsafe(no_mangle)]
unsafe extern "C" fn Agent_OnAttach(
    vm: *mut sys::JavaVM,
    options: *const c_char,
    _: *mut c_void,
) -> jint {
    // SAFETY: the JVM passes itself and the options.
    unsafe { enter(vm, options, |vm, folder| arm(vm.get_env()?, &folder)) }
}

/// # Safety
/// `vm` must be the JVM, and `options` a C string or null.
unsafe fn enter(
    vm: *mut sys::JavaVM,
    options: *const c_char,
    start: impl FnOnce(JavaVM, PathBuf) -> Result<()>,
) -> jint {
    // SAFETY: by this function's contract.
    let (vm, options) =
        unsafe { (JavaVM::from_raw(vm), (!options.is_null()).then(|| CStr::from_ptr(options))) };
    logged(|| {
        logging::start(LevelFilter::Warn, "")?;
        let folder =
            options.map(CStr::to_bytes).filter(|text| !text.is_empty()).ok_or_else(|| {
                Error::Stated(
                    FailureKind::BAD_SETTING,
                    "It needs a folder, as in -agentpath:libheapstats.so=FOLDER.".into(),
                )
            })?;
        start(vm?, heapstats_platform::path_of(folder))
    })
}

fn logged(work: impl FnOnce() -> Result<()>) -> jint {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map(|result| {
        result.inspect_err(|error| log::warn!("The native agent is off. {error}")).is_ok()
    });
    if outcome.unwrap_or(false) { JNI_OK } else { JNI_ERR }
}

fn arm(jni: JNIEnv, folder: &Path) -> Result<()> {
    let version = heapstats_jvmti::frame(jni, || Ok(version(jni)))?;
    let _ = jni.exception_clear();
    let startup = Startup {
        java_version: version?,
        log_level: LevelFilter::Warn,
        log_file: String::new(),
        tmpdir: std::env::temp_dir(),
    };
    Runtime::start(jni, startup)?;
    let runtime = Runtime::get()?;
    // An agent may be attached to a heap that has no room left for the self-checks.
    let request = runtime.choose_for_exhaustion(jni, &WISH).or_else(|_| {
        jni.exception_clear()?;
        runtime.choose_for_exhaustion(jni, &Wish { engine: Some(Engine::Portable), ..WISH })
    })?;
    // It has no setting for a limit, and must not delete what a monitor with a high one has written.
    let id = recorders::open(
        jni,
        recorders::Plan { folder: folder.into(), limit: u64::MAX, saves_graphs: false },
        request,
        true,
    )?;
    recorders::get(id.0 as i64).write(Writer::open).map_err(|error| {
        let _ = recorders::close(id);
        Error::Stated(FailureKind::IO, format!("Cannot write to {folder:?}: {error}."))
    })?;
    if let Some(reason) = exhaustion::why_too_late() {
        log::warn!("A flag may end the JVM before an OutOfMemoryError has its incident. {reason}");
    }
    Ok(())
}

/// `java.version`, from Java itself, as JVMTI has only the JVM's own properties.
fn version(jni: JNIEnv) -> Result<String> {
    let (name, signature) =
        (jni.new_string("java.version")?, "(Ljava/lang/String;)Ljava/lang/String;");
    let value =
        jni.call_static_method("java/lang/System", "getProperty", signature, &[name.into()])?;
    boundary::text(&jni, value.l()?)
}
