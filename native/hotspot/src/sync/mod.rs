//! What the threads of a trace, and those of a window, tell each other with.
//!
//! With the feature `loom` these are stand-ins. The tests named `model` then run in every order of
//! steps, and with every stale value, that a processor with weak ordering allows.

#[cfg(feature = "loom")]
mod model;

#[cfg(feature = "loom")]
pub(crate) use model::*;
#[cfg(not(feature = "loom"))]
pub(crate) use {
    parking_lot::{Condvar, Mutex, MutexGuard},
    std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize},
    std::thread::sleep,
};
