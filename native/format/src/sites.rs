//! Where surviving objects were allocated.

use crate::message::write_texts;
use crate::{Encoded, schema};
use flatbuffers::{FlatBufferBuilder, ForwardsUOffset, Vector, WIPOffset};
use heapstats_analysis::Site;

/// Encodes `sites` in their order.
pub fn encode_sites(sites: &[Site]) -> Encoded {
    let mut out = FlatBufferBuilder::new();
    let sites = Some(write_sites(&mut out, sites));
    Encoded::finish(out, &schema::MessageArgs { sites, ..Default::default() })
}

pub(crate) fn write_sites<'b>(
    out: &mut FlatBufferBuilder<'b>,
    sites: &[Site],
) -> WIPOffset<Vector<'b, ForwardsUOffset<schema::SiteRow<'b>>>> {
    let row = |site: &Site| {
        let args = schema::SiteRowArgs {
            class_id: site.class.0 as i64,
            bytes: site.tally.bytes as i64,
            samples: site.tally.count as i64,
            frames: Some(write_texts(out, &site.frames)),
            path: site.path as i32,
        };
        schema::SiteRow::create(out, &args)
    };
    let rows: Vec<_> = sites.iter().map(row).collect();
    out.create_vector(&rows)
}
