//! Reads and writes the tables of `calls.fbs`, which are the arguments and small results of JNI calls.

use crate::boundary::{self, Result};
use crate::choice::Wish;
use crate::generated::io::heapstats::internal::calls as schema;
use crate::memory::Container;
use crate::snapshots::Options;
use flatbuffers::{FlatBufferBuilder, WIPOffset};
use heapstats_analysis::graph::{Grouping, Listing, Node, Target};
use heapstats_analysis::{Engine, Id, Scope, Tally};
use heapstats_hotspot::Depth;
use jni::JNIEnv;
use jni::objects::JObject;
use log::LevelFilter;
use schema::{DepthName, EngineName, GroupingName, ListKind, LogLevel, TargetKind, WantedScope};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use schema::{EngineSetting, FailureKind, ObjectState};

/// A jar brings its own native library, so a table that is not valid is a bug of this library's.
const VALID: &str = "Java writes valid tables";

/// What the first copy of the jar in a JVM decides for all.
pub(crate) struct Startup {
    pub(crate) java_version: String,
    pub(crate) log_level: LevelFilter,
    /// Empty for stderr.
    pub(crate) log_file: String,
    pub(crate) tmpdir: PathBuf,
}

pub(crate) fn startup(jni: &JNIEnv, table: JObject) -> Result<Startup> {
    let bytes = jni.convert_byte_array(*table)?;
    let row = flatbuffers::root::<schema::Startup>(&bytes).expect(VALID);
    let log_level = match row.log_level() {
        LogLevel::OFF => LevelFilter::Off,
        LogLevel::ERROR => LevelFilter::Error,
        LogLevel::WARN => LevelFilter::Warn,
        LogLevel::INFO => LevelFilter::Info,
        LogLevel::DEBUG => LevelFilter::Debug,
        _ => LevelFilter::Trace,
    };
    Ok(Startup {
        java_version: row.java_version().into(),
        log_level,
        log_file: row.log_file().into(),
        tmpdir: row.tmpdir().into(),
    })
}

/// `request` has the table's bytes, eight in each word.
pub(crate) fn wish(jni: &JNIEnv, request: JObject) -> Result<Wish> {
    let words = boundary::numbers(jni, request)?;
    let bytes = Vec::from_iter(words.into_iter().flat_map(i64::to_le_bytes));
    let row = flatbuffers::root::<schema::Request>(&bytes).expect(VALID);
    let scope = match row.scope() {
        WantedScope::LIVE => Scope::Live,
        WantedScope::ALL => Scope::All,
        _ => Scope::Marked,
    };
    let engine = row.engine().map(|name| match name {
        EngineName::PORTABLE => Engine::Portable,
        EngineName::DIRECT => Engine::Direct,
        _ => Engine::GcHook,
    });
    Ok(Wish {
        options: Options { scope, references: row.references() },
        engine,
        setting: row.engine_setting(),
        hooks: row.hooks(),
        threads: row.threads() as usize,
        memory: row.memory_budget() as usize,
        deadline: Duration::from_nanos(row.pause_deadline_nanos() as u64),
        cycle_deadline: Duration::from_nanos(row.cycle_deadline_nanos() as u64),
        may_collect: row.may_collect(),
    })
}

pub(crate) fn target(jni: &JNIEnv, table: JObject) -> Result<Target> {
    let bytes = jni.convert_byte_array(*table)?;
    Ok(target_of(flatbuffers::root::<schema::Target>(&bytes).expect(VALID)))
}

fn target_of(row: schema::Target) -> Target {
    let id = Id(row.number() as u64);
    match row.kind() {
        TargetKind::TRACKED => Target::Tracked(row.number() as usize),
        TargetKind::LOADER => Target::Loader(id),
        TargetKind::INSTANCES => Target::Instances(id),
        TargetKind::SUBTYPES => Target::Subtypes(id),
        _ => Target::Named(row.name().unwrap_or_default().into(), id),
    }
}

/// A list, and the positions in it that are wanted.
pub(crate) fn listing(jni: &JNIEnv, table: JObject) -> Result<(Listing, Range<usize>)> {
    let bytes = jni.convert_byte_array(*table)?;
    let row = flatbuffers::root::<schema::ListPage>(&bytes).expect(VALID);
    let (node, start) = (row.object() as Node, row.start() as usize);
    let listing = match row.kind() {
        ListKind::ONE => Listing::One(node),
        ListKind::DOMINATED => Listing::Dominated(node),
        ListKind::REFERENCES => Listing::References(node),
        ListKind::REFERRERS => Listing::Referrers(node),
        _ => Listing::Instances(target_of(row.target().expect(VALID))),
    };
    Ok((listing, start..start + row.count() as usize))
}

pub(crate) fn depth(code: i32) -> Depth {
    match DepthName(code as u8) {
        DepthName::STRUCTURE => Depth::Structure,
        DepthName::HASHES => Depth::Hashes,
        _ => Depth::Keys,
    }
}

pub(crate) fn grouping(code: i32) -> Grouping {
    match GroupingName(code as u8) {
        GroupingName::CLASS => Grouping::Class,
        GroupingName::PACKAGE => Grouping::Package,
        GroupingName::LOADER => Grouping::Loader,
        _ => Grouping::Thread,
    }
}

pub(crate) fn started<'j>(
    jni: &JNIEnv<'j>,
    run_id: &str,
    has_concurrent_cycles: bool,
) -> Result<JObject<'j>> {
    table(jni, |out| {
        let run_id = Some(out.create_string(run_id));
        schema::Started::create(out, &schema::StartedArgs { run_id, has_concurrent_cycles })
    })
}

pub(crate) fn tally<'j>(jni: &JNIEnv<'j>, tally: Tally) -> Result<JObject<'j>> {
    let fields = schema::TallyArgs { count: tally.count as i64, bytes: tally.bytes as i64 };
    table(jni, |out| schema::Tally::create(out, &fields))
}

pub(crate) fn census_totals<'j>(
    jni: &JNIEnv<'j>,
    untracked: u64,
    pause: Duration,
    engine: Engine,
) -> Result<JObject<'j>> {
    // A census is a walk.
    let engine = if engine == Engine::Portable { EngineName::PORTABLE } else { EngineName::DIRECT };
    let fields = schema::CensusTotalsArgs {
        untracked: untracked as i64,
        pause_nanos: pause.as_nanos() as i64,
        engine,
    };
    table(jni, |out| schema::CensusTotals::create(out, &fields))
}

pub(crate) fn pause_totals<'j>(
    jni: &JNIEnv<'j>,
    count: u64,
    time: Duration,
) -> Result<JObject<'j>> {
    let fields = schema::PauseTotalsArgs { count: count as i64, nanos: time.as_nanos() as i64 };
    table(jni, |out| schema::PauseTotals::create(out, &fields))
}

pub(crate) fn system_memory<'j>(
    jni: &JNIEnv<'j>,
    [resident, heap_resident]: [Option<usize>; 2],
    container: Option<Container>,
) -> Result<JObject<'j>> {
    let known = |bytes: Option<usize>| bytes.map_or(-1, |it| it as i64);
    let fields = schema::SystemMemoryArgs {
        resident: known(resident),
        heap_resident: known(heap_resident),
        container_used: known(container.map(|it| it.used)),
        container_limit: known(container.map(|it| it.limit)),
    };
    table(jni, |out| schema::SystemMemory::create(out, &fields))
}

fn table<'j, T>(
    jni: &JNIEnv<'j>,
    write: impl FnOnce(&mut FlatBufferBuilder<'static>) -> WIPOffset<T>,
) -> Result<JObject<'j>> {
    let mut out = FlatBufferBuilder::new();
    let root = write(&mut out);
    out.finish_minimal(root);
    Ok(jni.byte_array_from_slice(out.finished_data())?.into())
}
