//! The second pass over a dump, which writes its objects and their references into streams.

use super::classes::{Classes, Special};
use super::keys::Keys;
use super::records::{Mark, Object, Records, id_in};
use super::survey::{OBJECTS_PER_MARK, Survey};
use crate::bytes::{BULK_BYTES, Bytes};
use crate::{Means, Result, unreadable};
use heapstats_analysis::ClassIndex;
use heapstats_analysis::graph::{Link, NoMemory, Space, Stream, in_parallel};
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// So many objects are read between two reports of progress.
const OBJECTS_PER_ROUND: u64 = 1 << 16;

const MAX_NOTABLE: usize = 1 << 24;

pub(super) struct LoaderObject {
    pub(super) id: u64,
    pub(super) class: ClassIndex,
    pub(super) parent: u64,
}

/// The objects that mean something to the rest of the dump.
#[derive(Default)]
pub(super) struct Notable {
    pub(super) loaders: Vec<LoaderObject>,
    pub(super) virtual_threads: FxHashSet<u64>,
}

struct Scribe<'s> {
    records: Records<'s>,
    classes: &'s Classes<'s>,
    keys: Keys<'s>,
    stream: Stream,
    notable: Notable,
}

/// Runs `work` on one part of the objects for each thread. It gets where its part starts, the
/// position of its first object from 0, and how many it has. The results are in the file's order.
pub(super) fn in_parts<T: Send>(
    (marks, objects): (&[Mark], u64),
    space: &Space,
    work: impl Fn(Mark, u64, u64) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let step =
        marks.len().div_ceil(space.threads()).max((OBJECTS_PER_ROUND / OBJECTS_PER_MARK) as usize);
    let part = |at: usize| {
        let first = at as u64 * OBJECTS_PER_MARK;
        work(marks[at], first, (objects - first).min(step as u64 * OBJECTS_PER_MARK))
    };
    space.enter(|| in_parallel((0..marks.len()).step_by(step), part))
}

/// The streams have the objects in the order of the file.
pub(super) fn log(
    bytes: &Bytes,
    survey: &Survey,
    classes: &Classes,
    keys: &Keys,
    means: &Means,
) -> Result<(Vec<Stream>, Notable)> {
    let done = AtomicU64::new(0);
    let parts = in_parts((&survey.marks, survey.objects), means.space, |mark, _, mut count| {
        let records = Records::at(bytes, survey.id_bytes, mark, BULK_BYTES);
        let mut scribe = Scribe {
            records,
            classes,
            keys: *keys,
            stream: Stream::default(),
            notable: Notable::default(),
        };
        while count > 0 {
            let round = count.min(OBJECTS_PER_ROUND);
            (0..round).try_for_each(|_| scribe.write_next())?;
            if scribe.stream.is_lost() {
                return Err(NoMemory.into());
            } else if scribe.notable.loaders.len() + scribe.notable.virtual_threads.len()
                > MAX_NOTABLE
            {
                return unreadable(
                    "it has more than the limit of 16 million class loaders and virtual threads",
                );
            }
            count -= round;
            means.report([35, 60], done.fetch_add(round, Relaxed), survey.objects);
        }
        Ok((scribe.stream, scribe.notable))
    })?;
    let (mut streams, mut all) = (Vec::new(), Notable::default());
    for (stream, notable) in parts {
        streams.push(stream);
        all.loaders.extend(notable.loaders);
        all.virtual_threads.extend(notable.virtual_threads);
    }
    Ok((streams, all))
}

impl Scribe<'_> {
    #[inline(always)]
    fn write_next(&mut self) -> Result<()> {
        let (layout, Scribe { records, classes, keys, stream, notable }) =
            (self.classes.layout(), self);
        let (object, id_bytes) = (records.next_object()?, records.id_bytes);
        let Some(key) = keys.of(object.id()) else {
            return records.corrupted("an object has no id");
        };
        match object {
            Object::Primitives { letter, element_bytes, length, .. } => {
                stream.object(
                    key,
                    classes.of_primitives(letter),
                    layout.array(length.into(), element_bytes.into()),
                );
            }
            Object::References { class, length, .. } => {
                stream.object(
                    key,
                    classes.index(class),
                    layout.array(length.into(), layout.reference),
                );
                while records.body > 0 {
                    let ids = records
                        .read(BULK_BYTES / 4)?
                        .chunks_exact(id_bytes)
                        .map(|id| id_in(id, id_bytes));
                    ids.filter(|&id| id != 0)
                        .filter_map(|id| keys.of(id))
                        .for_each(|it| stream.reference(it, Link::ELEMENT));
                }
            }
            Object::Instance { id, class } => {
                let class = classes.index(class);
                let shape = &classes.shapes[class.0 as usize];
                let Some(length) = shape.body else {
                    stream.object(key, class, shape.bytes);
                    return Ok(());
                };
                if records.body != length as u64 {
                    return records.corrupted("an object does not have the fields of its class");
                }
                let (body, mut bytes) = (records.read(length)?, shape.bytes);
                match shape.special {
                    Special::No => {}
                    Special::VirtualThread => _ = notable.virtual_threads.insert(id),
                    Special::Loader(at) => notable.loaders.push(LoaderObject {
                        id,
                        class,
                        parent: id_in(&body[at..], id_bytes),
                    }),
                    Special::StackChunk(at) => {
                        // After its stack it has a bit for each place that a reference can have.
                        let stack = 8 * id_in(&body[at..], 4).min(1 << 28);
                        bytes = layout
                            .aligned(bytes + stack + (stack / layout.reference).div_ceil(64) * 8);
                    }
                }
                stream.object(key, class, bytes);
                for &(at, link) in &shape.references {
                    let id = Some(id_in(&body[at..], id_bytes)).filter(|&id| id != 0);
                    id.and_then(|id| keys.of(id)).inspect(|&held| stream.reference(held, link));
                }
            }
        }
        Ok(())
    }
}
