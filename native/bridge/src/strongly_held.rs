//! What would stay if every soft reference were cleared. The monitor asks before it raises an alert,
//! as memory that the collector can take back is no danger.

use crate::boundary::{Error, Result};
use crate::engines::{Request, Route};
use crate::graphs::Open;
use crate::runtime::Runtime;
use crate::{histories, pauses};
use heapstats_analysis::{Counts, Engine, Scope, Snapshot};
use heapstats_format::{Encoded, encode_snapshot};
use jni::JNIEnv;
use std::time::{Duration, SystemTime};

/// A digest, from a trace of its own on the direct engine.
pub(crate) fn by_trace(runtime: &Runtime, jni: JNIEnv, request: &Request) -> Result<Encoded> {
    let survey = runtime.table.survey(jni);
    let ((counts, soft_bytes, pause), engine) = runtime.engines.copier.walk(
        &Request { route: Route::Direct, ..*request },
        |copier, limits| copier.count_strongly_held(&survey, limits),
        |_| unreachable!("a forced engine has no fallback"),
    )?;
    pauses::add(pause);
    Ok(digest(runtime, &counts, soft_bytes, (engine, pause)))
}

/// A digest, from a graph that is at hand.
pub(crate) fn in_graph(runtime: &Runtime, open: &Open) -> Result<Encoded> {
    let counts = open.graph.strongly_held().map_err(Error::from)?;
    let strong_bytes: u64 = counts.classes.iter().map(|row| row.tally.bytes).sum();
    Ok(digest(
        runtime,
        &counts,
        open.bytes() - strong_bytes,
        (open.provenance.engine, Duration::ZERO),
    ))
}

/// It is no true `LIVE` snapshot, so it never becomes the latest one.
fn digest(
    runtime: &Runtime,
    counts: &Counts,
    soft_bytes: u64,
    (engine, pause): (Engine, Duration),
) -> Encoded {
    let snapshot = encode_snapshot(&Snapshot {
        scope: Scope::Live,
        engine,
        taken_at: SystemTime::now(),
        pause,
        jvm: &runtime.jvm,
        collection: None,
        classes: &counts.classes,
        references: None,
        loaders: runtime.table.loaders(),
    });
    histories::digest(&snapshot, soft_bytes)
}
