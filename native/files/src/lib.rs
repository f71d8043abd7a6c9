//! Heaps on disk. A graph file and a heap dump are two more sources of the same graph.
//!
//! | job | module |
//! |---|---|
//! | telling the kinds of file apart | `kinds` |
//! | a file's bytes, gzipped or not | `bytes` |
//! | the files that this library writes | `graph_file`, `draft` |
//! | the files that the JVM writes | `dump` |
//! | room on disk to work in | `scratch` |

mod bytes;
mod draft;
mod dump;
#[allow(warnings, unsafe_op_in_unsafe_fn, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;
mod graph_file;
mod kinds;
mod scratch;
#[cfg(test)]
mod tests;

pub use dump::Dump;
pub use graph_file::{GraphWriter, Names, WriteLimits};
pub use scratch::Scratch;

use bytes::Bytes;
use heapstats_analysis::graph::{Graph, NoMemory, Space};
use heapstats_analysis::{Engine, Jvm, Layout};
use kinds::Kind;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

/// Why a file gives no graph.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What is wrong with it, in words that can follow its name and a colon.
    #[error("{0}")]
    Unreadable(String),
    /// The file ends here.
    #[error("it is cut short (truncated)")]
    Cut,
    /// The system cannot read it.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Its graph fits nowhere.
    #[error(transparent)]
    NoMemory(#[from] NoMemory),
}

type Result<T> = std::result::Result<T, Error>;

fn unreadable<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Unreadable(why.into()))
}

/// Where a graph comes from.
#[derive(Clone)]
pub struct Provenance {
    /// The JVM whose heap it is.
    pub jvm: Jvm,
    /// What has decided the sizes of its objects.
    pub layout: Layout,
    /// How it was taken.
    pub engine: Engine,
    /// When.
    pub taken_at: SystemTime,
    /// How long the application stood still for it; zero if that is unknown.
    pub pause: Duration,
    /// What it lacks of that heap, in words.
    pub warnings: Vec<String>,
    /// Whether the direct engine has taken it without the JVM's symbols.
    pub has_partial_roots: bool,
}

/// What reading a file may use.
pub struct Means<'m> {
    /// The memory for the graph, and the threads.
    pub space: &'m Space,
    /// Where a gzipped file is unpacked.
    pub scratch: &'m Scratch,
    /// It is kept at the percentage of the work that is done.
    pub progress: &'m AtomicU8,
}

impl Means<'_> {
    /// The step that takes from `start` to `end` percent has done `done` of `all`.
    fn report(&self, [start, end]: [u8; 2], done: u64, all: u64) {
        let part = u64::from(end - start) * done.min(all) / all.max(1);
        self.progress.store(start + part as u8, Relaxed);
    }
}

/// A file that has been read.
pub struct Opened {
    /// Its graph.
    pub graph: Graph,
    /// Where that comes from.
    pub provenance: Provenance,
    /// If it is a heap dump, the way to its contents.
    pub dump: Option<Arc<Dump>>,
}

/// Reads a graph file or a heap dump, each plain or gzipped.
pub fn open(path: &Path, means: &Means) -> Result<Opened> {
    means.progress.store(0, Relaxed);
    let bytes = Bytes::open(path, means.scratch)?;
    means.space.enter(|| match Kind::of(&bytes)? {
        Kind::Graph => graph_file::read(&bytes, means),
        Kind::Dump => dump::read(bytes, means),
    })
}
