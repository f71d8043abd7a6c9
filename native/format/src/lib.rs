//! Encodes results as flatbuffers of `heapstats.fbs`. Java decodes them.

mod class_list;
#[allow(warnings, unsafe_op_in_unsafe_fn, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;
mod message;

use generated::io::heapstats::internal::schema;
pub use message::{Encoded, encode_classes, encode_snapshot};
