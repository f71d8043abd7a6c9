//! The native methods of the `Native*` classes in `io.heapstats.internal`, which document them.

// The macro's output repeats every parameter, and has no docs.
#![allow(missing_docs, clippy::too_many_arguments, clippy::needless_lifetimes)]

mod classes;
mod graphs;
mod histories;
mod monitor;
mod objects;
mod recorders;
mod snapshots;

use crate::boundary::{self, Result};
use crate::engines::{Request, Wanted};
use heapstats_analysis::Id;
use heapstats_hotspot::Unsupported;
use jni::JNIEnv;
use jni::objects::JObject;
use std::time::Duration;

/// Reads what `Core.request` wrote.
fn request(jni: &JNIEnv, numbers: JObject) -> Result<Request> {
    let mut values = [0; 6];
    jni.get_long_array_region(*numbers, 0, &mut values)?;
    let [engine, threads, memory, deadline, cycle_deadline, _] = values;
    Ok(Request {
        engine: [Wanted::Portable, Wanted::Direct, Wanted::Hook, Wanted::Walk]
            .get(engine as usize)
            .copied()
            .unwrap_or(Wanted::Best),
        threads: threads as usize,
        memory: memory as usize,
        deadline: Duration::from_nanos(deadline as u64),
        cycle_deadline: Duration::from_nanos(cycle_deadline as u64),
    })
}

fn ids(jni: &JNIEnv, longs: JObject) -> Result<Vec<Id>> {
    Ok(boundary::numbers(jni, longs)?.into_iter().map(|id| Id(id as u64)).collect())
}

/// Null if there is none.
fn reason<'j, T>(
    jni: &JNIEnv<'j>,
    outcome: std::result::Result<T, Unsupported>,
) -> Result<JObject<'j>> {
    outcome.err().map_or(Ok(JObject::null()), |reason| Ok(*jni.new_string(reason.0)?))
}
