//! The state of a JVM in trouble.

use crate::class_list::epoch_millis;
use crate::message::{write_jvm, write_texts};
use crate::{Encoded, schema};
use flatbuffers::FlatBufferBuilder;
use heapstats_analysis::{Jvm, ThreadStack};
use std::sync::Arc;
use std::time::SystemTime;

/// An `IncidentRow` of the schema, which describes the fields.
#[allow(missing_docs)]
pub struct Incident<'a> {
    pub jvm: &'a Jvm,
    pub at: SystemTime,
    pub kind: &'a str,
    pub is_provisional: bool,
    pub description: &'a str,
    pub gaps: Vec<String>,
    pub flags: Vec<String>,
    pub threads: Vec<ThreadStack>,
    pub snapshot: Option<Arc<Encoded>>,
    /// With the bytes of their graph.
    pub suspects: Option<(Encoded, u64)>,
    pub profile: Option<Arc<Encoded>>,
    pub earlier_profile: Option<Arc<Encoded>>,
    pub graph_file: Option<String>,
}

/// Encodes an incident.
pub fn encode_incident(incident: &Incident) -> Encoded {
    let mut out = FlatBufferBuilder::new();
    let row = |thread: &ThreadStack| {
        let args = schema::ThreadRowArgs {
            name: Some(out.create_string(&thread.name)),
            state: Some(out.create_shared_string(thread.state)),
            frames: Some(write_texts(&mut out, &thread.frames)),
        };
        schema::ThreadRow::create(&mut out, &args)
    };
    let threads: Vec<_> = incident.threads.iter().map(row).collect();
    let args = schema::IncidentRowArgs {
        jvm: Some(write_jvm(&mut out, incident.jvm)),
        at_millis: epoch_millis(incident.at),
        kind: Some(out.create_string(incident.kind)),
        is_provisional: incident.is_provisional,
        description: Some(out.create_string(incident.description)),
        gaps: Some(write_texts(&mut out, &incident.gaps)),
        flags: Some(write_texts(&mut out, &incident.flags)),
        threads: Some(out.create_vector(&threads)),
        snapshot: incident.snapshot.as_ref().map(|it| out.create_vector(it.bytes())),
        suspects: incident.suspects.as_ref().map(|it| out.create_vector(it.0.bytes())),
        graph_bytes: incident.suspects.as_ref().map_or(0, |it| it.1 as i64),
        profile: incident.profile.as_ref().map(|it| out.create_vector(it.bytes())),
        earlier_profile: incident.earlier_profile.as_ref().map(|it| out.create_vector(it.bytes())),
        graph_file: incident.graph_file.as_ref().map(|name| out.create_string(name)),
    };
    let incident = Some(schema::IncidentRow::create(&mut out, &args));
    Encoded::finish(out, &schema::MessageArgs { incident, ..Default::default() })
}

/// How much a message says about a JVM's trouble, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It is no incident.
    None,
    /// It is an incident that was written beforehand.
    Provisional,
    /// It is the incident of an error or a deadlock.
    Incident,
}

/// `None` if `message` is not valid.
pub fn evidence_in(message: &[u8]) -> Option<Evidence> {
    Some(match schema::root_as_message(message).ok()?.incident() {
        None => Evidence::None,
        Some(incident) if incident.is_provisional() => Evidence::Provisional,
        Some(_) => Evidence::Incident,
    })
}
