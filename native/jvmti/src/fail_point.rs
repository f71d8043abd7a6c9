//! The faults that tests inject, to see that the library names them and the JVM goes on.

use crate::Jvmti;
use std::ffi::CStr;
use std::sync::OnceLock;

/// JVMTI sees only the properties that the JVM was started with, so `System.setProperty` cannot
/// inject a fault.
const PROPERTY: &CStr = c"heapstats.internal.fault";

static INJECTED: OnceLock<Option<FailPoint>> = OnceLock::new();

/// A place at which a test can make the library fail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FailPoint {
    /// `self-check`: a canary gets a wrong expectation, so that the engines fail their self-checks.
    SelfCheck,
    /// `panic`: the threads of a direct walk or of a hook's count panic.
    Panic,
}

impl FailPoint {
    /// Reads which fault is injected, if any. Only the first call counts.
    pub fn configure(jvmti: Jvmti) {
        INJECTED.get_or_init(|| match jvmti.system_property(PROPERTY).ok()?.as_str() {
            "self-check" => Some(FailPoint::SelfCheck),
            "panic" => Some(FailPoint::Panic),
            _ => None,
        });
    }

    /// Whether the library is to fail here.
    pub fn is_injected(self) -> bool {
        INJECTED.get() == Some(&Some(self))
    }
}
