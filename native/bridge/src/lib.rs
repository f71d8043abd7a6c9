//! The JNI library. `entry` has one function for each native method in `io.heapstats.internal.jni`.
//!
//! Every class loader that brings the jar loads this same library, so its statics exist once in a
//! JVM.

mod agent;
mod boundary;
mod calls;
mod choice;
mod classes;
mod copying;
mod cycles;
mod engines;
mod entry;
mod exhaustion;
#[allow(warnings, unsafe_op_in_unsafe_fn, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;
mod graph_files;
mod graphs;
mod heap_pages;
mod histories;
mod incidents;
mod logging;
mod memory;
mod objects;
mod owned;
mod pauses;
mod profiles;
mod recorders;
mod runtime;
mod snapshots;
mod strongly_held;
mod windows;
