//! Encodes results as flatbuffers of `heapstats.fbs`. Java decodes them.

mod class_list;
mod findings;
#[allow(warnings, unsafe_op_in_unsafe_fn, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;
mod incident;
mod message;
mod sites;

pub use findings::{Finding, encode_findings, encode_graph, encode_groups};
use generated::io::heapstats::internal::schema;
pub use incident::{Incident, encode_incident};
pub use message::{Encoded, FILE_HEADER, encode_classes, encode_snapshot};
pub use sites::encode_sites;
