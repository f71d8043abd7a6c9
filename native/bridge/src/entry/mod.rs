//! The native methods of the `Native*` classes in `io.heapstats.internal.jni`, which document them.

// The macro's output repeats every parameter, and has no docs.
#![allow(missing_docs, clippy::too_many_arguments, clippy::needless_lifetimes)]

mod classes;
mod explorer;
mod graph_files;
mod graphs;
mod histories;
mod monitor;
mod objects;
mod profiles;
mod recorders;
mod snapshots;
mod threads;

use crate::boundary::{self, Result};
use heapstats_analysis::Id;
use heapstats_hotspot::Unsupported;
use jni::JNIEnv;
use jni::objects::JObject;

fn ids(jni: &JNIEnv, longs: JObject) -> Result<Vec<Id>> {
    Ok(boundary::numbers(jni, longs)?.into_iter().map(|id| Id(id as u64)).collect())
}

/// The reason as a Java string, or null if there is none.
fn reason<'j>(jni: &JNIEnv<'j>, reason: Option<Unsupported>) -> Result<JObject<'j>> {
    reason.map_or(Ok(JObject::null()), |reason| Ok(*jni.new_string(reason.0)?))
}
