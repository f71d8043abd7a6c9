//! Encodes results as flatbuffers of `heapstats.fbs`. Java decodes them.

mod class_list;
mod digest;
mod excerpt;
mod findings;
#[allow(warnings, unsafe_op_in_unsafe_fn, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;
mod graph;
mod incident;
mod message;
mod packed;
mod profile;
mod run;
mod sites;

pub use digest::encode_digest;
pub use findings::{encode_findings, encode_groups};
use generated::io::heapstats::internal::schema;
pub use graph::{encode_graph, encode_page, encode_totals};
pub use incident::{Evidence, Incident, encode_incident, evidence_in};
pub use message::{Encoded, FILE_HEADER, encode_classes, encode_snapshot, frame};
pub use packed::{Packed, Packer};
pub use profile::{Taking, encode_profile};
pub use run::{RunState, encode_run};
pub use sites::encode_sites;
