//! Copies some rows of an encoded snapshot into another, which keeps the totals of the whole.

use crate::schema::{self, ClassRow, LoaderRow, Snapshot};
use flatbuffers::{FlatBufferBuilder, WIPOffset};
use rustc_hash::FxHashMap;

/// Gives each position of the source the next one of the copy when it first meets it.
#[derive(Default)]
struct Numbering {
    sources: Vec<usize>,
    positions: FxHashMap<usize, i32>,
}

impl Numbering {
    fn of(sources: impl IntoIterator<Item = usize>) -> Numbering {
        let mut numbering = Numbering::default();
        sources.into_iter().for_each(|source| _ = numbering.position(source));
        numbering
    }

    fn position(&mut self, source: usize) -> i32 {
        *self.positions.entry(source).or_insert_with(|| {
            self.sources.push(source);
            self.sources.len() as i32 - 1
        })
    }
}

/// Writes the `loaders` and `classes` at those positions first, and then the rows that they refer
/// to. Without `hierarchy` the classes lose their supertypes and elements.
pub(crate) fn write<'b>(
    out: &mut FlatBufferBuilder<'b>,
    source: Snapshot,
    loaders: impl IntoIterator<Item = usize>,
    classes: impl IntoIterator<Item = usize>,
    hierarchy: bool,
) -> WIPOffset<Snapshot<'b>> {
    let list = source.class_list();
    let (mut loaders, mut classes) = (Numbering::of(loaders), Numbering::of(classes));
    let mut class_rows = Vec::new();
    while let Some(&at) = classes.sources.get(class_rows.len()) {
        let row = list.classes().get(at);
        let mut args = schema::ClassRowArgs {
            id: row.id(),
            name: Some(out.create_string(row.name())),
            loader: loaders.position(row.loader() as usize),
            instances: row.instances(),
            bytes: row.bytes(),
            ..Default::default()
        };
        if hierarchy {
            let supertypes = row.supertypes().into_iter().flatten();
            let moved: Vec<_> = supertypes.map(|at| classes.position(at as usize)).collect();
            args.supertypes = (!moved.is_empty()).then(|| out.create_vector(&moved));
            args.element = usize::try_from(row.element()).map_or(-1, |at| classes.position(at));
        }
        class_rows.push(ClassRow::create(out, &args));
    }
    let loader_rows: Vec<_> =
        loaders.sources.iter().map(|&at| write_loader(out, list.loaders().get(at))).collect();
    let args = schema::ClassListArgs {
        loaders: Some(out.create_vector(&loader_rows)),
        classes: Some(out.create_vector(&class_rows)),
    };
    let args = schema::SnapshotArgs {
        class_list: Some(schema::ClassList::create(out, &args)),
        scope: source.scope(),
        engine: source.engine(),
        taken_at_millis: source.taken_at_millis(),
        pause_nanos: source.pause_nanos(),
        jvm: Some(write_jvm(out, source.jvm())),
        references: None,
        total_instances: source.total_instances(),
        total_bytes: source.total_bytes(),
        collection: source.collection().map(|row| write_collection(out, row)),
    };
    Snapshot::create(out, &args)
}

fn write_loader<'b>(out: &mut FlatBufferBuilder<'b>, row: LoaderRow) -> WIPOffset<LoaderRow<'b>> {
    let args = schema::LoaderRowArgs {
        id: row.id(),
        class_name: Some(out.create_string(row.class_name())),
        name: Some(out.create_string(row.name())),
        parent: row.parent(),
        first_seen_millis: row.first_seen_millis(),
        class_count: row.class_count(),
        unloaded_class_count: row.unloaded_class_count(),
    };
    LoaderRow::create(out, &args)
}

fn write_jvm<'b>(out: &mut FlatBufferBuilder<'b>, row: schema::Jvm) -> WIPOffset<schema::Jvm<'b>> {
    let [run_id, version, collector, layout] =
        [row.run_id(), row.version(), row.collector(), row.layout()].map(String::from);
    crate::message::write_jvm(out, &heapstats_analysis::Jvm { run_id, version, collector, layout })
}

fn write_collection<'b>(
    out: &mut FlatBufferBuilder<'b>,
    row: schema::Collection,
) -> WIPOffset<schema::Collection<'b>> {
    let (id, collector, cause) = (row.id() as u64, row.collector().into(), row.cause().into());
    crate::message::write_collection(out, &heapstats_analysis::Collection { id, collector, cause })
}
