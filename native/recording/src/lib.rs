//! Writes recordings. It needs no JVM and no Java heap, so it works when that heap is full.

mod folder;
mod writer;

pub use writer::Writer;
