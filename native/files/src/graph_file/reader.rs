//! Reads a graph file, and trusts nothing in it.

use super::index::{self, Index};
use super::{HASHES, INDEX, LABEL_BYTES, MAGIC, MAX_INDEX_BYTES, OBJECTS, VERSION};
use crate::bytes::{BULK_BYTES, Bytes, Cursor};
use crate::{Means, Opened, Result, unreadable};
use heapstats_analysis::graph::{Graph, NoMemory, Packer, Stream, unpack};
use std::collections::BTreeMap;

/// No word takes more than 10 bytes.
const MAX_PIECE_BYTES: usize = 10 * Packer::MAX_WORDS + LABEL_BYTES;

/// There is one for each thread that has traced, and each takes a block of memory.
const MAX_STREAMS: usize = 512;

fn corrupted<T>(what: &str) -> Result<T> {
    unreadable(format!("it is corrupted, as {what}"))
}

fn check_version(cursor: &mut Cursor) -> Result<()> {
    match u32::from_le_bytes(cursor.array()?) {
        VERSION => Ok(()),
        0 => corrupted("there is no format version 0"),
        version => unreadable(format!(
            "it has format version {version}, which is newer than this release's {VERSION}. Upgrade HeapStats"
        )),
    }
}

/// The frame's kind, the number of its stream, and its content.
fn next_frame<'c>(cursor: &'c mut Cursor) -> Result<(u8, u16, &'c [u8])> {
    let length = u32::from_le_bytes(cursor.array()?) as usize;
    let checksum = u32::from_le_bytes(cursor.array()?);
    let most = if cursor.peek()? == Some(INDEX) { MAX_INDEX_BYTES } else { MAX_PIECE_BYTES };
    if length > most {
        return corrupted("a frame has an impossible length");
    }
    match cursor.take(length)? {
        frame if crc32fast::hash(frame) != checksum => corrupted("a checksum does not match"),
        &[kind, low, high, ref content @ ..] => {
            Ok((kind, u16::from_le_bytes([low, high]), content))
        }
        _ => corrupted("a frame has an impossible length"),
    }
}

pub(crate) fn read(bytes: &Bytes, means: &Means) -> Result<Opened> {
    let cursor = &mut Cursor::new(bytes, MAGIC.len() as u64, BULK_BYTES);
    check_version(cursor)?;
    let (mut streams, mut words) = (BTreeMap::<(u8, u16), Stream>::new(), Vec::new());
    let mut frames = 0;
    let Index { mut log, classes, loaders, fields, provenance } = loop {
        let (kind, number, content) = next_frame(cursor)?;
        if kind == INDEX {
            break index::decode(content, frames)?;
        }
        if ![OBJECTS, HASHES].contains(&kind)
            || unpack(content, &mut words).is_none()
            || streams.len() > MAX_STREAMS
        {
            return corrupted("a frame makes no sense");
        }
        let stream = streams.entry((kind, number)).or_default();
        stream.extend(&words);
        if stream.is_lost() {
            return Err(NoMemory.into());
        }
        frames += 1;
        let (done, all) = bytes.progress(cursor.position());
        means.report([0, 50], done, all);
    };
    if cursor.peek()?.is_some() {
        return corrupted("it goes on after its end");
    }
    let hashes = streams.split_off(&(HASHES, 0));
    log.streams = streams.into_values().collect();
    log.hashes = log.hashes.map(|_| hashes.into_values().collect());
    if !log.is_consistent() {
        return corrupted("its objects do not fit its index");
    }
    Ok(Opened { graph: Graph::build(log, classes, &loaders, &fields)?, provenance, dump: None })
}
