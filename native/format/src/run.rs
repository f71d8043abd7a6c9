//! What has become of a recording's writer.

use crate::class_list::epoch_millis;
use crate::message::write_jvm;
use crate::{Encoded, schema};
use flatbuffers::FlatBufferBuilder;
use heapstats_analysis::Jvm;
use std::time::SystemTime;

pub use schema::RunState;

/// Encodes a `RunRow` of the schema, which describes the fields, with the present time.
pub fn encode_run(jvm: &Jvm, state: RunState, blindness: Option<&str>) -> Encoded {
    let mut out = FlatBufferBuilder::new();
    let args = schema::RunRowArgs {
        jvm: Some(write_jvm(&mut out, jvm)),
        at_millis: epoch_millis(SystemTime::now()),
        state,
        blindness: blindness.map(|reason| out.create_string(reason)),
    };
    let run = Some(schema::RunRow::create(&mut out, &args));
    Encoded::finish(out, &schema::MessageArgs { run, ..Default::default() })
}
