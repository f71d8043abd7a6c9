//! Encodes results as flatbuffers of `heapstats.fbs`. Java decodes them.

mod class_list;
mod findings;
#[allow(warnings, unsafe_op_in_unsafe_fn, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;
mod message;

pub use findings::{Finding, encode_findings, encode_graph};
use generated::io::heapstats::internal::schema;
pub use message::{Encoded, encode_classes, encode_snapshot};
