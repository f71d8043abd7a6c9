//! What crosses between Java and Rust: results, errors and panics.

use crate::calls::FailureKind;
use heapstats_format::Encoded;
use heapstats_hotspot::{Failure, Unsupported};
use jni::JNIEnv;
use jni::objects::{JObject, JString, JThrowable};
use std::panic::{AssertUnwindSafe, catch_unwind};

const FAILURE: &str = "io/heapstats/internal/failure/Failure";
/// More than any entry point has at once.
const LOCAL_REFERENCES: i32 = 128;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Its text is the exception's message.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Jvmti(#[from] heapstats_jvmti::Error),
    #[error(transparent)]
    Walk(#[from] Failure),
    #[error(transparent)]
    NoMemory(#[from] heapstats_analysis::graph::NoMemory),
    #[error("The DIRECT engine was asked for, but cannot run. {0}")]
    Forced(Unsupported),
    #[error("The GC_HOOK engine cannot run. {0}")]
    NoHooks(Unsupported),
    #[error(
        "The collector finished no cycle within {0:?}. Raise heapstats.cycle.deadline, or take a LIVE snapshot."
    )]
    NoCycle(std::time::Duration),
    #[error("The Java heap has no room for a result of {0} bytes.")]
    HeapFull(usize),
    #[error(transparent)]
    Io(std::io::Error),
    /// One that occurs in a single place, which words it.
    #[error("{1}")]
    Stated(FailureKind, String),
}

impl Error {
    /// What Java may decide by.
    pub(crate) fn kind(&self) -> FailureKind {
        use heapstats_jvmti::Error as Jvmti;
        match self {
            Error::Jvmti(error) | Error::Walk(Failure::Jvmti(error)) => match error {
                Jvmti::NoJvmti | Jvmti::NoSampling => FailureKind::UNSUPPORTED,
                Jvmti::NoCollection => FailureKind::NO_COLLECTION,
                Jvmti::NoThread(_)
                | Jvmti::Deadline(_)
                | Jvmti::Unnamed(_)
                | Jvmti::TooManyTags
                | Jvmti::GraphBudget { .. }
                | Jvmti::TooManyPairs(_) => FailureKind::LIMIT,
                Jvmti::Jvmti { .. } | Jvmti::Jni(_) => FailureKind::UNEXPECTED,
            },
            Error::Walk(Failure::Doubt(_)) => FailureKind::UNEXPECTED,
            Error::Walk(_) | Error::NoMemory(_) | Error::NoCycle(_) => FailureKind::LIMIT,
            Error::Forced(_) | Error::NoHooks(_) => FailureKind::UNSUPPORTED,
            Error::HeapFull(_) => FailureKind::HEAP_FULL,
            Error::Io(_) => FailureKind::IO,
            Error::Stated(kind, _) => *kind,
        }
    }
}

impl From<heapstats_files::Error> for Error {
    fn from(error: heapstats_files::Error) -> Self {
        match error {
            heapstats_files::Error::NoMemory(error) => error.into(),
            unreadable => Error::Stated(FailureKind::IO, unreadable.to_string()),
        }
    }
}

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Self {
        Error::Jvmti(error.into())
    }
}

/// Runs the body of an entry point. An error or a panic becomes a Java `Failure`, unless the
/// JVM has thrown something already. Java then ignores the result.
pub(crate) fn guard<T>(jni: &JNIEnv, ignored: T, body: impl FnOnce() -> Result<T>) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        jni.ensure_local_capacity(LOCAL_REFERENCES)?;
        body()
    }));
    let (kind, message) = match outcome {
        Ok(Ok(result)) => return result,
        Ok(Err(error)) => (error.kind(), error.to_string()),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            let message = format!(
                "HeapStats hit a bug of its own ({text}). The JVM is unharmed. Please report it."
            );
            (FailureKind::UNEXPECTED, message)
        }
    };
    if !jni.exception_check().unwrap_or(true) {
        // If this fails too, the JVM has thrown an error of its own.
        let _ = throw(jni, kind, &message);
    }
    ignored
}

fn throw(jni: &JNIEnv, kind: FailureKind, message: &str) -> jni::errors::Result<()> {
    let arguments = [i32::from(kind.0).into(), jni.new_string(message)?.into()];
    jni.throw(JThrowable::from(jni.new_object(FAILURE, "(ILjava/lang/String;)V", &arguments)?))
}

pub(crate) fn bytes<'j>(jni: &JNIEnv<'j>, encoded: &Encoded) -> Result<JObject<'j>> {
    jni.byte_array_from_slice(encoded.bytes()).map(JObject::from).or_else(|_| {
        jni.exception_clear()?;
        Err(Error::HeapFull(encoded.bytes().len()))
    })
}

pub(crate) fn text(jni: &JNIEnv, string: JObject) -> Result<String> {
    Ok(jni.get_string(JString::from(string))?.into())
}

pub(crate) fn texts(jni: &JNIEnv, strings: JObject) -> Result<Vec<String>> {
    let read =
        |index| text(jni, jni.auto_local(jni.get_object_array_element(*strings, index)?).as_obj());
    (0..jni.get_array_length(*strings)?).map(read).collect()
}

pub(crate) fn numbers(jni: &JNIEnv, longs: JObject) -> Result<Vec<i64>> {
    let mut numbers = vec![0; jni.get_array_length(*longs)? as usize];
    jni.get_long_array_region(*longs, 0, &mut numbers)?;
    Ok(numbers)
}

pub(crate) fn longs<'j>(jni: &JNIEnv<'j>, numbers: &[i64]) -> Result<JObject<'j>> {
    let longs = jni.new_long_array(numbers.len() as i32)?;
    jni.set_long_array_region(longs, 0, numbers)?;
    Ok(longs.into())
}
