//! The index of a graph file, to and from the tables of `graph.fbs`.

use super::MAX_INDEX_BYTES;
use crate::generated::graph as schema;
use crate::{Provenance, Result, unreadable};
use flatbuffers::{FlatBufferBuilder, VerifierOptions};
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use heapstats_analysis::graph::{
    Field, FieldSource, GraphLog, Key, Link, LoggedClass, Origin, RootKind,
};
use heapstats_analysis::{Class, Engine, Hierarchy, Id, Jvm, Layout, Loader};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Each at the position of its constant in the schema.
const ENGINES: [Engine; 3] = [Engine::Portable, Engine::Direct, Engine::HeapDump];
const ROOT_KINDS: [RootKind; 8] = [
    RootKind::Class,
    RootKind::Thread,
    RootKind::Frame,
    RootKind::JniGlobal,
    RootKind::Jvm,
    RootKind::Caller,
    RootKind::Finalizer,
    RootKind::Unknown,
];

/// The longest chain of supertypes. Some code goes through them by recursion.
pub(crate) const MAX_DEPTH: usize = 500;

/// An index unpacks to less than this many times its size, and a small one to less than a megabyte.
const MAX_EXPANSION: usize = 200;

/// What the numbers in a log mean.
pub struct Names<'n> {
    /// The records of its classes.
    pub classes: &'n [Option<Arc<Class>>],
    /// Those of its loaders.
    pub loaders: &'n [Arc<Loader>],
    /// Its fields.
    pub fields: &'n dyn FieldSource,
}

pub(super) struct Index {
    /// It has no streams yet.
    pub(super) log: GraphLog,
    pub(super) classes: Vec<Option<Arc<Class>>>,
    pub(super) loaders: Vec<Arc<Loader>>,
    pub(super) fields: StoredFields,
    pub(super) provenance: Provenance,
}

pub(super) struct StoredFields(FxHashMap<Id, Vec<(Link, Field)>>);

impl FieldSource for StoredFields {
    fn fields(&self, class: &Arc<Class>) -> Vec<(Link, Field)> {
        self.0.get(&class.id).cloned().unwrap_or_default()
    }
}

fn millis(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64
}

fn code<T: PartialEq>(all: &[T], one: T) -> u8 {
    all.iter().position(|it| *it == one).expect("a graph has no other") as u8
}

#[derive(Default)]
struct Encoder {
    index: schema::IndexT,
    /// Of classes and loaders, which never have the same id.
    positions: FxHashMap<Id, u32>,
    field_names: FxHashMap<Arc<str>, u32>,
}

impl Encoder {
    fn loader(&mut self, loader: &Loader) -> u32 {
        *self.positions.entry(loader.id).or_insert_with(|| {
            self.index.loaders.push(schema::LoaderEntryT {
                id: loader.id.0 as i64,
                class_name: loader.class_name.to_string(),
                name: loader.name().to_string(),
                parent: loader.parent.map_or(-1, |parent| parent.0 as i64),
                first_seen_millis: millis(loader.first_seen),
                class_count: loader.class_count() as i64,
                unloaded_class_count: loader.unloaded_class_count() as i64,
                key: -1,
            });
            self.index.loaders.len() as u32 - 1
        })
    }

    fn class(&mut self, class: &Class) -> u32 {
        if let Some(&known) = self.positions.get(&class.id) {
            return known;
        }
        let hierarchy = class.hierarchy.get();
        let entry = schema::ClassEntryT {
            id: class.id.0 as i64,
            name: class.name.to_string(),
            loader: self.loader(&class.loader),
            supertypes: hierarchy.map(|it| it.supertypes.iter().map(|it| self.class(it)).collect()),
            is_abstract: hierarchy.is_some_and(|it| !it.concrete),
            element: class.element.get().map_or(-1, |element| self.class(element) as i32),
            fields: None,
        };
        self.index.classes.push(entry);
        *self.positions.entry(class.id).or_insert(self.index.classes.len() as u32 - 1)
    }

    fn field(&mut self, (link, field): (Link, Field)) -> Option<schema::FieldEntryT> {
        let name = *self.field_names.entry(field.name.clone()).or_insert_with(|| {
            self.index.field_names.push(field.name.to_string());
            self.index.field_names.len() as u32 - 1
        });
        let (owner, Field { is_static, is_final, .. }) = (self.class(&field.owner), field);
        Some(schema::FieldEntryT { name, owner, link: link.number()? as u16, is_static, is_final })
    }
}

pub(super) fn encode(
    log: &GraphLog,
    names: &Names,
    from: &Provenance,
    frames: u64,
) -> io::Result<Vec<u8>> {
    let mut encoder = Encoder::default();
    names.loaders.iter().for_each(|loader| _ = encoder.loader(loader));
    for (id, key) in &log.loaders {
        encoder
            .positions
            .get(id)
            .inspect(|&&at| encoder.index.loaders[at as usize].key = *key as i64);
    }
    for (logged, class) in log.classes.iter().zip(names.classes) {
        let position = class.as_ref().map_or(-1, |class| {
            let position = encoder.class(class);
            let fields = names.fields.fields(class).into_iter().filter_map(|it| encoder.field(it));
            encoder.index.classes[position as usize].fields =
                Some(Vec::from_iter(fields)).filter(|it| !it.is_empty());
            position as i32
        });
        let mirror = logged.mirror.map_or(-1, |key| key as i64);
        encoder.index.types.push(schema::TypeEntryT { mirror, class: position });
    }
    let origin = |origin: &Origin| schema::OriginEntryT {
        kind: schema::RootKind(code(&ROOT_KINDS, origin.kind)),
        thread: origin.thread.as_deref().map(String::from),
        method: origin.method.as_deref().map(String::from),
    };
    let root = |&(key, origin): &(Key, u32)| schema::RootEntryT { key: key as i64, origin };
    let index = schema::IndexT {
        run_id: from.jvm.run_id.clone(),
        version: from.jvm.version.clone(),
        collector: from.jvm.collector.clone(),
        engine: schema::Engine(code(&ENGINES, from.engine)),
        taken_at_millis: millis(from.taken_at),
        pause_nanos: from.pause.as_nanos() as i64,
        header_bytes: from.layout.header as u16,
        array_header_bytes: from.layout.array_header as u16,
        reference_bytes: from.layout.reference as u16,
        alignment: from.layout.alignment as u16,
        warnings: from.warnings.clone(),
        has_partial_roots: from.has_partial_roots,
        keys: log.keys as i64,
        frames: frames as i64,
        has_compared_arrays: log.hashes.is_some(),
        origins: log.origins.iter().map(origin).collect(),
        roots: log.roots.iter().map(root).collect(),
        ..encoder.index
    };
    let (mut out, mut deflated) = (FlatBufferBuilder::new(), Vec::new());
    let root = index.pack(&mut out);
    drop(index);
    out.finish(root, None);
    if out.finished_data().len() > MAX_INDEX_BYTES {
        return Err(io::Error::other(
            "its classes and roots would take more than the limit of 512 MB",
        ));
    }
    ZlibEncoder::new(out.finished_data(), Compression::default()).read_to_end(&mut deflated)?;
    // Zeros after the deflated data keep a very regular index within what a reader allows.
    deflated.resize(deflated.len().max(out.finished_data().len() / MAX_EXPANSION), 0);
    Ok(deflated)
}

/// `frames` is how many have come before it.
pub(super) fn decode(deflated: &[u8], frames: i64) -> Result<Index> {
    let (most, mut bytes) =
        (MAX_INDEX_BYTES.min(MAX_EXPANSION * deflated.len() + (1 << 20)), Vec::new());
    let inflated = ZlibDecoder::new(deflated).take(most as u64).read_to_end(&mut bytes);
    // A table that is pointed at many times must not be decoded into more than the file can hold.
    let max_apparent_size = 8 * bytes.len();
    let options =
        VerifierOptions { max_tables: usize::MAX, max_apparent_size, ..Default::default() };
    let index = inflated.ok().and_then(|_| schema::root_as_index_with_opts(&options, &bytes).ok());
    match index.map(|index| (index.frames() == frames).then(|| tables(index))) {
        Some(Some(Some(index))) => Ok(index),
        Some(None) => unreadable("it is corrupted, as frames are missing"),
        _ => unreadable("it is corrupted or from a later release, as its index makes no sense"),
    }
}

fn time(millis: i64) -> Option<SystemTime> {
    UNIX_EPOCH.checked_add(Duration::from_millis(millis.try_into().ok()?))
}

fn loader(entry: schema::LoaderEntry) -> Option<Arc<Loader>> {
    let (id, parent) = (Id(entry.id().try_into().ok()?), entry.parent().try_into().ok().map(Id));
    let counts =
        [entry.class_count().try_into().ok()?, entry.unloaded_class_count().try_into().ok()?];
    let loader = Loader::new(id, entry.class_name(), entry.name(), parent);
    Some(Arc::new(loader.as_of(time(entry.first_seen_millis())?, counts)))
}

fn classes(index: schema::Index, loaders: &[Arc<Loader>]) -> Option<Vec<Arc<Class>>> {
    let (mut classes, mut depths) = (Vec::<Arc<Class>>::new(), Vec::<usize>::new());
    for entry in index.classes() {
        let loader = loaders.get(entry.loader() as usize)?.clone();
        let (class, mut depth) =
            (Class::new(Id(entry.id().try_into().ok()?), entry.name(), loader), 0);
        let mut earlier = |position: u32| {
            depth = depth.max(depths.get(position as usize)? + 1);
            classes.get(position as usize).cloned()
        };
        if let Some(supertypes) = entry.supertypes() {
            let supertypes = supertypes.iter().map(&mut earlier).collect::<Option<_>>()?;
            let concrete = !entry.is_abstract();
            class.hierarchy.get_or_init(|| Hierarchy { supertypes, concrete, interface_fields: 0 });
        }
        if let Ok(element) = entry.element().try_into() {
            class.element.set(earlier(element)?).ok()?;
        }
        depths.push(Some(depth).filter(|&depth| depth <= MAX_DEPTH)?);
        classes.push(Arc::new(class));
    }
    Some(classes)
}

fn tables(index: schema::Index) -> Option<Index> {
    let loaders: Vec<_> = index.loaders().iter().map(loader).collect::<Option<_>>()?;
    let (all, mut ids) = (classes(index, &loaders)?, FxHashSet::default());
    let mut each_id = loaders.iter().map(|it| it.id).chain(all.iter().map(|it| it.id));
    each_id.all(|id| ids.insert(id)).then_some(())?;

    let names = Vec::from_iter(index.field_names().iter().map(Arc::<str>::from));
    let field = |entry: &schema::FieldEntry| {
        let (owner, name) =
            (all.get(entry.owner() as usize)?.clone(), names.get(entry.name() as usize)?.clone());
        let field = Field { owner, name, is_static: entry.is_static(), is_final: entry.is_final() };
        Some((Link::field(entry.link().into()), field))
    };
    let fields_of = |(class, entry): (&Arc<Class>, schema::ClassEntry)| {
        Some((class.id, entry.fields().into_iter().flatten().map(field).collect::<Option<_>>()?))
    };
    let fields =
        StoredFields(all.iter().zip(index.classes()).map(fields_of).collect::<Option<_>>()?);

    let class = |entry: &schema::TypeEntry| match usize::try_from(entry.class()) {
        Ok(position) => all.get(position).cloned().map(Some),
        Err(_) => Some(None),
    };
    let classes: Vec<_> = index.types().iter().map(class).collect::<Option<_>>()?;
    let mut typed = FxHashSet::default();
    classes.iter().flatten().all(|class| typed.insert(class.id)).then_some(())?;
    let logged = |(entry, class): (&schema::TypeEntry, &Option<Arc<Class>>)| LoggedClass {
        id: class.as_ref().map(|class| class.id),
        mirror: entry.mirror().try_into().ok(),
    };
    let origin = |entry: schema::OriginEntry| {
        let (thread, method) = (entry.thread().map(Arc::from), entry.method().map(Arc::from));
        Some(Origin { kind: *ROOT_KINDS.get(usize::from(entry.kind().0))?, thread, method })
    };
    let keyed =
        |entry: schema::LoaderEntry| Some((Id(entry.id() as u64), entry.key().try_into().ok()?));
    let log = GraphLog {
        keys: index.keys() as Key,
        classes: index.types().iter().zip(&classes).map(logged).collect(),
        loaders: index.loaders().iter().filter_map(keyed).collect(),
        roots: index.roots().iter().map(|root| (root.key() as Key, root.origin())).collect(),
        origins: index.origins().iter().map(origin).collect::<Option<_>>()?,
        hashes: index.has_compared_arrays().then(Vec::new),
        ..GraphLog::default()
    };
    Some(Index { log, classes, loaders, fields, provenance: provenance(index)? })
}

fn provenance(index: schema::Index) -> Option<Provenance> {
    let layout = Layout {
        header: index.header_bytes().into(),
        array_header: index.array_header_bytes().into(),
        reference: index.reference_bytes().into(),
        alignment: index.alignment().into(),
    };
    Some(Provenance {
        jvm: Jvm {
            run_id: index.run_id().into(),
            version: index.version().into(),
            collector: index.collector().into(),
            layout: layout.to_string(),
        },
        layout: Some(layout).filter(Layout::is_possible)?,
        engine: *ENGINES.get(usize::from(index.engine().0))?,
        taken_at: time(index.taken_at_millis())?,
        pause: Duration::from_nanos(index.pause_nanos().try_into().ok()?),
        warnings: index.warnings().iter().map(String::from).collect(),
        has_partial_roots: index.has_partial_roots(),
    })
}
