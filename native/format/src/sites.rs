//! Where surviving objects were allocated.

use crate::message::write_texts;
use crate::{Encoded, schema};
use flatbuffers::FlatBufferBuilder;
use heapstats_analysis::Site;

/// Encodes `sites` in their order.
pub fn encode_sites(sites: &[Site]) -> Encoded {
    let mut out = FlatBufferBuilder::new();
    let row = |site: &Site| {
        let args = schema::SiteRowArgs {
            class_id: site.class.0 as i64,
            bytes: site.tally.bytes as i64,
            samples: site.tally.count as i64,
            frames: Some(write_texts(&mut out, &site.frames)),
        };
        schema::SiteRow::create(&mut out, &args)
    };
    let rows: Vec<_> = sites.iter().map(row).collect();
    let sites = Some(out.create_vector(&rows));
    Encoded::finish(out, &schema::MessageArgs { sites, ..Default::default() })
}
