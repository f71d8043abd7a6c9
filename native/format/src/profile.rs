//! The objects of a heap by the paths that have reached them.

use crate::class_list::epoch_millis;
use crate::findings::{Writer, root_kind};
use crate::message::{engine, write_jvm};
use crate::sites::write_sites;
use crate::{Encoded, schema};
use flatbuffers::{FlatBufferBuilder, WIPOffset};
use heapstats_analysis::graph::Origin;
use heapstats_analysis::profile::{Profile, Step};
use heapstats_analysis::{Engine, Jvm, Site};
use rustc_hash::FxHashMap;
use std::time::{Duration, SystemTime};

/// How a profile or a graph was taken.
#[allow(missing_docs)]
pub struct Taking<'a> {
    pub engine: Engine,
    pub at: SystemTime,
    pub pause: Duration,
    pub jvm: &'a Jvm,
    /// Whether the direct engine has taken it without the JVM's symbols.
    pub has_partial_roots: bool,
}

/// The rows of one table, each written when a path first needs it.
struct Table<T> {
    rows: Vec<WIPOffset<T>>,
    positions: FxHashMap<u32, i32>,
}

impl<T> Table<T> {
    fn new() -> Self {
        Table { rows: Vec::new(), positions: FxHashMap::default() }
    }

    fn position(&mut self, source: u32, write: impl FnOnce() -> WIPOffset<T>) -> i32 {
        *self.positions.entry(source).or_insert_with(|| {
            self.rows.push(write());
            self.rows.len() as i32 - 1
        })
    }
}

/// Encodes a profile of the live objects. Each of the `sites` has a position in its paths.
pub fn encode_profile(profile: &Profile, sites: &[Site], taking: &Taking) -> Encoded {
    let mut writer = Writer::default();
    let steps = profile.paths[1..].iter().map(|path| &profile.steps[path.step as usize]);
    for class in steps.filter_map(|step| step.class.as_ref()) {
        writer.rows.add_class(class, profile.tallies[&class.id]);
    }
    let (mut hops, mut origins, mut total) = (Table::new(), Table::new(), profile.placed());
    total += profile.unplaced;
    let mut paths = Vec::with_capacity(profile.paths.len());
    for path in &profile.paths {
        let step = || hop(&mut writer, &profile.steps[path.step as usize]);
        let hop = if paths.is_empty() { -1 } else { hops.position(path.step, step) };
        let origin = path.origin.map_or(-1, |it| {
            origins.position(it, || origin(&mut writer.out, &profile.origins[it as usize]))
        });
        let [instances, bytes, rest_instances, rest_bytes] =
            [path.own.count, path.own.bytes, path.rest.count, path.rest.bytes].map(|it| it as i64);
        let parent = path.parent as i32;
        paths.push(schema::PathRow::new(
            parent,
            hop,
            origin,
            instances,
            bytes,
            rest_instances,
            rest_bytes,
        ));
    }
    let Writer { mut out, rows } = writer;
    let args = schema::ProfileArgs {
        scope: match taking.engine {
            Engine::GcHook => schema::Scope::MARKED,
            Engine::Direct | Engine::Portable | Engine::HeapDump => schema::Scope::LIVE,
        },
        engine: engine(taking.engine),
        taken_at_millis: epoch_millis(taking.at),
        pause_nanos: taking.pause.as_nanos() as i64,
        jvm: Some(write_jvm(&mut out, taking.jvm)),
        class_list: Some(rows.write(&mut out)),
        origins: Some(out.create_vector(&origins.rows)),
        hops: Some(out.create_vector(&hops.rows)),
        paths: Some(out.create_vector(&paths)),
        total_instances: total.count as i64,
        total_bytes: total.bytes as i64,
        sites: Some(write_sites(&mut out, sites)),
        has_partial_roots: taking.has_partial_roots,
    };
    let profile = Some(schema::Profile::create(&mut out, &args));
    Encoded::finish(out, &schema::MessageArgs { profile, ..Default::default() })
}

fn hop<'p>(writer: &mut Writer<'p>, step: &'p Step) -> WIPOffset<schema::HopRow<'static>> {
    let (via, field) = writer.via(&step.via);
    let key = step.key.as_ref().map(|key| {
        let args = schema::KeyRowArgs { field: Some(writer.field(key)), ..Default::default() };
        schema::KeyRow::create(&mut writer.out, &args)
    });
    let args = schema::HopRowArgs {
        via,
        field,
        type_: writer.class(step.class.as_ref()),
        mirrored: writer.class(step.mirrored.as_ref()),
        key,
        is_inner: step.is_inner,
        ..Default::default()
    };
    schema::HopRow::create(&mut writer.out, &args)
}

pub(crate) fn origin(
    out: &mut FlatBufferBuilder<'static>,
    origin: &Origin,
) -> WIPOffset<schema::OriginRow<'static>> {
    let args = schema::OriginRowArgs {
        root: root_kind(origin.kind),
        thread: origin.thread.as_ref().map(|name| out.create_shared_string(name)),
        method: origin.method.as_ref().map(|name| out.create_shared_string(name)),
    };
    schema::OriginRow::create(out, &args)
}
