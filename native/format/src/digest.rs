//! The part of a snapshot that Java can look at whatever the number of classes.

use crate::{Encoded, excerpt, schema};
use flatbuffers::FlatBufferBuilder;
use std::cmp::Reverse;
use std::ops::Range;

/// Encodes the classes of `snapshot` that have those `ranks` by bytes, and its largest `loaders`.
/// The schema describes `soft_bytes`.
pub fn encode_digest(
    snapshot: &Encoded,
    ranks: Range<usize>,
    loaders: usize,
    soft_bytes: u64,
) -> Encoded {
    let source = snapshot.snapshot();
    let list = source.class_list();
    let mut sums = vec![(0, 0); list.loaders().len()];
    for row in list.classes() {
        let (instances, bytes) = &mut sums[row.loader() as usize];
        (*instances, *bytes) = (*instances + row.instances(), *bytes + row.bytes());
    }
    let mut largest: Vec<_> =
        (0..sums.len()).filter(|&at| list.loaders().get(at).id() != 0).collect();
    largest.sort_by_key(|&at| Reverse(sums[at].1));
    largest.truncate(loaders);

    let is_counted =
        |&at: &usize| at < list.classes().len() && list.classes().get(at).instances() > 0;
    let mut out = FlatBufferBuilder::new();
    let head =
        excerpt::write(&mut out, source, largest.clone(), ranks.take_while(is_counted), false);
    let row = |(position, &at): (usize, &usize)| {
        schema::ContentRow::new(position as i32, sums[at].0, sums[at].1)
    };
    let args = schema::DigestArgs {
        head: Some(head),
        loaders: Some(out.create_vector_from_iter(largest.iter().enumerate().map(row))),
        soft_bytes: soft_bytes as i64,
        has_references: source.references().is_some_and(|all| !all.is_empty()),
        loader_count: sums.len() as i64,
        whole_length: snapshot.bytes().len() as i32,
    };
    let digest = Some(schema::Digest::create(&mut out, &args));
    Encoded::finish(out, &schema::MessageArgs { digest, ..Default::default() })
}
