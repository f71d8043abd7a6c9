//! The root messages.

use crate::class_list::{Rows, epoch_millis};
use crate::schema;
use flatbuffers::{FlatBufferBuilder, ForwardsUOffset, Vector, VerifierOptions, WIPOffset};
use heapstats_analysis::{Class, Collection, Engine, Jvm, Loader, Scope, Snapshot, Tally};
use std::sync::Arc;

/// The magic and the format version; see `docs/format.md`.
pub const FILE_HEADER: &[u8] = b"HEAPSTAT\x01\0\0\0";

/// A finished flatbuffer.
pub struct Encoded(Box<[u8]>);

/// The length, the checksum and the bytes of `message`, as a file has them.
pub fn frame(message: &[u8]) -> Vec<u8> {
    let (length, checksum) = (message.len() as u32, crc32fast::hash(message));
    [&length.to_le_bytes(), &checksum.to_le_bytes(), message].concat()
}

impl Encoded {
    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// A message that comes from elsewhere. `None` unless it is a valid snapshot.
    pub fn of_snapshot(message: Vec<u8>) -> Option<Encoded> {
        let options = VerifierOptions { max_tables: usize::MAX, ..Default::default() };
        schema::root_as_message_with_opts(&options, &message).ok()?.snapshot()?;
        Some(Encoded(message.into()))
    }

    /// The bytes of the objects that a snapshot has counted.
    pub fn counted_bytes(&self) -> usize {
        self.snapshot().total_bytes() as usize
    }

    /// It panics unless this is a snapshot.
    pub(crate) fn snapshot(&self) -> schema::Snapshot<'_> {
        // SAFETY: the bytes come from the builder, or have been verified.
        let message = unsafe { schema::root_as_message_unchecked(&self.0) };
        message.snapshot().expect("a snapshot")
    }

    pub(crate) fn finish(
        mut out: FlatBufferBuilder<'static>,
        args: &schema::MessageArgs<'static>,
    ) -> Self {
        let message = schema::Message::create(&mut out, args);
        schema::finish_message_buffer(&mut out, message);
        Encoded(out.finished_data().into())
    }
}

/// Encodes `classes` in their order, with `loaders` first among the loaders.
pub fn encode_classes(classes: &[Arc<Class>], loaders: &[Arc<Loader>]) -> Encoded {
    let mut rows = Rows::default();
    loaders.iter().for_each(|loader| rows.add_loader(loader));
    classes.iter().for_each(|class| rows.add_class(class, Tally::default()));
    let mut out = FlatBufferBuilder::new();
    let class_list = Some(rows.write(&mut out));
    Encoded::finish(out, &schema::MessageArgs { class_list, ..Default::default() })
}

/// Encodes a snapshot.
pub fn encode_snapshot(snapshot: &Snapshot) -> Encoded {
    let mut rows = Rows::default();
    let mut total = Tally::default();
    snapshot.loaders.iter().for_each(|loader| rows.add_loader(loader));
    for row in snapshot.classes {
        rows.add_class(&row.class, row.tally);
        total += row.tally;
    }
    rows.add_hierarchy();

    let mut out = FlatBufferBuilder::new();
    let references = snapshot.references.map(|references| {
        out.create_vector_from_iter(references.iter().map(|row| {
            let (from, to) = (rows.position(row.from), rows.position(row.to));
            schema::ReferenceRow::new(from, to, row.tally.count as i64, row.tally.bytes as i64)
        }))
    });
    let args = schema::SnapshotArgs {
        scope: match snapshot.scope {
            Scope::Live => schema::Scope::LIVE,
            Scope::All => schema::Scope::ALL,
            Scope::Marked => schema::Scope::MARKED,
        },
        engine: engine(snapshot.engine),
        taken_at_millis: epoch_millis(snapshot.taken_at),
        pause_nanos: snapshot.pause.as_nanos() as i64,
        jvm: Some(write_jvm(&mut out, snapshot.jvm)),
        class_list: Some(rows.write(&mut out)),
        references,
        total_instances: total.count as i64,
        total_bytes: total.bytes as i64,
        collection: snapshot.collection.map(|collection| write_collection(&mut out, collection)),
    };
    let snapshot = Some(schema::Snapshot::create(&mut out, &args));
    Encoded::finish(out, &schema::MessageArgs { snapshot, ..Default::default() })
}

pub(crate) fn engine(engine: Engine) -> schema::Engine {
    match engine {
        Engine::Portable => schema::Engine::PORTABLE,
        Engine::Direct => schema::Engine::DIRECT,
        Engine::GcHook => schema::Engine::GC_HOOK,
        Engine::HeapDump => schema::Engine::HEAP_DUMP,
    }
}

pub(crate) fn write_collection<'b>(
    out: &mut FlatBufferBuilder<'b>,
    collection: &Collection,
) -> WIPOffset<schema::Collection<'b>> {
    let args = schema::CollectionArgs {
        id: collection.id as i64,
        collector: Some(out.create_string(&collection.collector)),
        cause: Some(out.create_string(&collection.cause)),
    };
    schema::Collection::create(out, &args)
}

pub(crate) fn write_jvm<'b>(
    out: &mut FlatBufferBuilder<'b>,
    jvm: &Jvm,
) -> WIPOffset<schema::Jvm<'b>> {
    let args = schema::JvmArgs {
        run_id: Some(out.create_string(&jvm.run_id)),
        version: Some(out.create_string(&jvm.version)),
        collector: Some(out.create_string(&jvm.collector)),
        layout: Some(out.create_string(&jvm.layout)),
    };
    schema::Jvm::create(out, &args)
}

pub(crate) fn write_texts<'b>(
    out: &mut FlatBufferBuilder<'b>,
    texts: &[impl AsRef<str>],
) -> WIPOffset<Vector<'b, ForwardsUOffset<&'b str>>> {
    let texts: Vec<_> = texts.iter().map(|text| out.create_shared_string(text.as_ref())).collect();
    out.create_vector(&texts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use heapstats_analysis::{ClassCount, Hierarchy, Id, ReferenceCount};
    use std::time::{Duration, SystemTime};

    #[test]
    fn a_snapshot_verifies_and_lists_supertypes_after_the_counted_classes() {
        let bootstrap = Arc::new(Loader::bootstrap());
        let plugin = Arc::new(Loader::new(Id(1), "PluginLoader", "shop", Some(Id::BOOTSTRAP)));
        let base = Arc::new(Class::new(Id(2), "Base", bootstrap.clone()));
        let class = Arc::new(Class::new(Id(3), "Order", plugin));
        let hierarchy =
            Hierarchy { supertypes: [base].into(), concrete: true, interface_fields: 0 };
        class.hierarchy.set(hierarchy).unwrap();
        let tally = Tally { count: 2, bytes: 48 };
        let text = String::new;

        let encoded = encode_snapshot(&Snapshot {
            scope: Scope::All,
            engine: Engine::Direct,
            taken_at: SystemTime::now(),
            pause: Duration::from_nanos(7),
            jvm: &Jvm { run_id: text(), version: text(), collector: text(), layout: text() },
            collection: None,
            classes: &[ClassCount { class, tally }],
            references: Some(&[ReferenceCount { from: Id(3), to: Id(3), tally }]),
            loaders: vec![bootstrap],
        });

        let snapshot = schema::root_as_message(encoded.bytes()).unwrap().snapshot().unwrap();
        let list = snapshot.class_list();
        let rows: Vec<_> = list.classes().iter().map(|row| (row.name(), row.instances())).collect();
        assert_eq!(rows, [("Order", 2), ("Base", 0)]);
        let order = list.classes().get(0);
        assert_eq!(order.supertypes().unwrap().get(0), 1);
        assert_eq!(list.loaders().get(order.loader() as usize).name(), "shop");
        assert_eq!(snapshot.references().unwrap().get(0).bytes(), 48);
        assert_eq!((snapshot.total_bytes(), snapshot.pause_nanos()), (48, 7));
    }
}
