//! The file of a graph, as `docs/format.md` describes it: a header, frames with the packed pieces of
//! its streams in any order, and a last frame with the index.

mod index;
mod reader;
mod writer;

pub(crate) use index::MAX_DEPTH;
pub use index::Names;
pub(crate) use reader::read;
pub use writer::{GraphWriter, WriteLimits};

pub(crate) const MAGIC: &[u8] = b"HEAPGRPH";
const VERSION: u32 = 1;

/// What a frame has. It is the frame's first byte, and the number of its stream is the next two.
const OBJECTS: u8 = 1;
const HASHES: u8 = 2;
const INDEX: u8 = 3;
const LABEL_BYTES: usize = 3;

/// A million classes take about 200 MB before they are deflated.
const MAX_INDEX_BYTES: usize = 512 << 20;
