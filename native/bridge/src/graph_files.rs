//! Graphs to and from files.

use crate::boundary::{Error, Result};
use crate::calls::FailureKind;
use crate::copying::{Copied, Copying, Wanted};
use crate::engines::Request;
use crate::graphs::Open;
use crate::runtime::Runtime;
use heapstats_files::{GraphWriter, Means, Names, Opened, Scratch, WriteLimits};
use heapstats_hotspot::{Depth, Limits};
use jni::JNIEnv;
use std::path::Path;
use std::sync::atomic::AtomicU8;
use std::time::Duration;

/// The percentage of the latest file that has been read.
pub(crate) static PROGRESS: AtomicU8 = AtomicU8::new(0);

fn writer(path: &Path, most_bytes: u64, limits: Limits) -> Result<GraphWriter> {
    let limits =
        WriteLimits { bytes: most_bytes, memory: limits.memory as u64, patience: limits.deadline };
    GraphWriter::create(path, limits).map_err(Error::Io)
}

/// Writes the heap's graph while it is traced, into a file of at most `most_bytes`. It returns the pause.
pub(crate) fn save(
    runtime: &Runtime,
    jni: JNIEnv,
    (path, most_bytes): (&Path, u64),
    request: &Request,
) -> Result<Duration> {
    let copying =
        Copying { runtime, jni, request, wanted: Wanted::These(&[]), depth: Depth::Structure };
    Copying::until_named(|paused| {
        let mut file = writer(path, most_bytes, request.limits())?;
        let Some(copied) = copying.attempt(Some(&|| file.stream()), paused)? else {
            return Ok(None);
        };
        let Copied { log, ref classes, ref loaders, ref fields, provenance } = copied;
        // The direct engine has given up halfway, and the portable one has taken over.
        if !log.streams.iter().any(|stream| stream.spills()) {
            file = writer(path, most_bytes, request.limits())?;
        }
        file.finish(log, &Names { classes, loaders, fields }, &provenance).map_err(Error::Io)?;
        Ok(Some(provenance.pause))
    })
}

pub(crate) fn write(open: &Open, path: &Path) -> Result<()> {
    let file = writer(path, u64::MAX, open.limits)?;
    open.compare_arrays()?;
    file.write(&open.graph, &open.provenance).map_err(Error::Io)
}

pub(crate) fn read(
    runtime: &Runtime,
    path: &Path,
    shows_keys: bool,
    limits: Limits,
) -> Result<Open> {
    let folders = [&*runtime.tmpdir].into_iter().chain(path.parent()).map(Into::into).collect();
    let scratch = &Scratch::new(folders, limits.memory);
    let space = scratch.space(limits.threads);
    let means = Means { space: &space, scratch, progress: &PROGRESS };
    let Opened { mut graph, provenance, dump } = heapstats_files::open(path, &means)?;
    match (&dump, shows_keys) {
        (_, false) => {}
        (Some(dump), true) => graph.show_keys(dump.clone()),
        (None, true) => {
            let why = "it is a graph file, and those have no contents. Keys can be shown for a heap dump or a running JVM";
            return Err(Error::Stated(FailureKind::IO, why.into()));
        }
    }
    Ok(Open { graph, provenance, dump, space, limits, ignored: Default::default() })
}
