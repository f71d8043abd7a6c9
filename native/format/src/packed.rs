//! A snapshot in the form that histories and recordings keep: deflated, and mostly a delta.

use crate::schema::{self, ClassRow, LoaderRow, Snapshot};
use crate::{Encoded, excerpt};
use flatbuffers::FlatBufferBuilder;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A delta must be so many times smaller than its base, or it becomes the next base.
const LEAST_SAVING: usize = 3;

/// Higher levels take three times as long, and save a twentieth.
const DEFLATE_LEVEL: u8 = 4;

/// One packed snapshot.
pub struct Packed {
    /// It has `packed` set.
    pub message: Encoded,
    /// For a delta, the whole snapshot that it differs from.
    pub base: Option<Arc<Packed>>,
}

/// Packs the snapshots of one series.
#[derive(Default)]
pub struct Packer {
    count: i64,
    base: Option<Base>,
}

/// The last whole snapshot, with all that is needed to tell what differs from it.
struct Base {
    number: i64,
    packed: Arc<Packed>,
    classes: FxHashMap<i64, (Links, Counts)>,
    loaders: FxHashMap<i64, LoaderState>,
}

/// A class learns its supertypes and its element once, and is otherwise constant.
type Links = (u32, bool);
type Counts = (i64, i64);
type LoaderState = (i64, i64, Box<str>);

fn class_state(row: ClassRow) -> (Links, Counts) {
    let supertypes = row.supertypes().map_or(0, |all| all.len() as u32);
    ((supertypes, row.element() >= 0), (row.instances(), row.bytes()))
}

fn loader_state(row: LoaderRow) -> LoaderState {
    (row.class_count(), row.unloaded_class_count(), row.name().into())
}

impl Packer {
    /// Packs the next one.
    pub fn pack(&mut self, snapshot: &Encoded) -> Arc<Packed> {
        self.count += 1;
        let source = snapshot.snapshot();
        // A delta keeps no references.
        let has_references = source.references().is_some_and(|all| !all.is_empty());
        if let Some(base) = self.base.as_ref().filter(|_| !has_references) {
            let message = deflate(source, self.count, base.number, &base.delta_to(source));
            if LEAST_SAVING * message.bytes().len() < base.packed.message.bytes().len() {
                return Arc::new(Packed { message, base: Some(base.packed.clone()) });
            }
        }
        let message = deflate(source, self.count, 0, snapshot);
        let (packed, list) = (Arc::new(Packed { message, base: None }), source.class_list());
        self.base = Some(Base {
            number: self.count,
            packed: packed.clone(),
            classes: list.classes().iter().map(|row| (row.id(), class_state(row))).collect(),
            loaders: list.loaders().iter().map(|row| (row.id(), loader_state(row))).collect(),
        });
        packed
    }
}

impl Base {
    fn delta_to(&self, later: Snapshot) -> Encoded {
        let list = later.class_list();
        let (mut old_classes, mut old_loaders) = (self.classes.clone(), self.loaders.clone());
        let (mut classes, mut loaders, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for (at, row) in list.classes().iter().enumerate() {
            let (links, now) = class_state(row);
            match old_classes.remove(&row.id()).filter(|old| old.0 == links) {
                None => classes.push(at),
                Some((_, old)) => counts.extend((old != now).then_some((row.id(), now))),
            }
        }
        let emptied = old_classes.into_iter().filter(|(_, (_, old))| *old != (0, 0));
        counts.extend(emptied.map(|(id, _)| (id, (0, 0))));
        // In the order of their ids they deflate better.
        counts.sort_unstable();
        for (at, row) in list.loaders().iter().enumerate() {
            loaders
                .extend((old_loaders.remove(&row.id()) != Some(loader_state(row))).then_some(at));
        }

        let mut out = FlatBufferBuilder::new();
        let row = |(id, (instances, bytes))| schema::CountRow::new(id, instances, bytes);
        let args = schema::DeltaArgs {
            head: Some(excerpt::write(&mut out, later, loaders, classes, true)),
            counts: Some(out.create_vector_from_iter(counts.into_iter().map(row))),
            gone_loaders: Some(out.create_vector(&Vec::from_iter(old_loaders.into_keys()))),
        };
        let delta = Some(schema::Delta::create(&mut out, &args));
        Encoded::finish(out, &schema::MessageArgs { delta, ..Default::default() })
    }
}

fn deflate(facts: Snapshot, number: i64, base: i64, content: &Encoded) -> Encoded {
    let deflated = miniz_oxide::deflate::compress_to_vec_zlib(content.bytes(), DEFLATE_LEVEL);
    let mut out = FlatBufferBuilder::new();
    let args = schema::PackedArgs {
        run_id: Some(out.create_string(facts.jvm().run_id())),
        taken_at_millis: facts.taken_at_millis(),
        number,
        base,
        deflated: Some(out.create_vector(&deflated)),
        inflated_length: content.bytes().len() as i32,
    };
    let packed = Some(schema::Packed::create(&mut out, &args));
    Encoded::finish(out, &schema::MessageArgs { packed, ..Default::default() })
}
