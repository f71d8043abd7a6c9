//! Takes heap graphs, and keeps those that Java has open.

use crate::boundary::{self, Error, Result};
use crate::engines::Request;
use crate::owned::Owned;
use crate::runtime::Runtime;
use crate::{objects, pauses};
use heapstats_analysis::graph::{Graph, Ignored, Stream};
use heapstats_analysis::{Engine, Id};
use heapstats_format::encode_graph;
use heapstats_hotspot::Copier;
use heapstats_jvmti::{FieldNumbering, Tracked, portable};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The heap is copied again, up to this often, if a class was unloaded before it could be named.
pub(crate) const COPIES: u32 = 4;

pub(crate) static GRAPHS: Owned<Open> = Owned::new();

/// The objects that a graph is to know again.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'w> {
    OfTracker(Id),
    These(&'w [&'w Tracked]),
}

/// A graph that Java has open.
pub(crate) struct Open {
    pub(crate) graph: Graph,
    pub(crate) engine: Engine,
    ignored: Mutex<Arc<Ignored>>,
}

/// Takes a graph that lives until it is closed or `owner` is collected, and returns its id and its
/// totals, encoded.
pub(crate) fn open<'j>(
    runtime: &Runtime,
    jni: JNIEnv<'j>,
    owner: JObject<'j>,
    tracker: Option<Id>,
    request: &Request,
) -> Result<JObject<'j>> {
    GRAPHS.sweep(jni);
    let wanted = tracker.map_or(Wanted::These(&[]), Wanted::OfTracker);
    let (open, pause) = Open::take(runtime, jni, wanted, request)?;
    let id = runtime.table.fresh_id();
    let facts = boundary::bytes(&jni, &encode_graph(id, &open.graph, open.engine, pause))?;
    GRAPHS.insert(jni, id, owner, open)?;
    GRAPHS.watch(jni.get_java_vm()?);
    Ok(facts)
}

fn copy(
    runtime: &Runtime,
    jni: JNIEnv,
    wanted: Wanted,
    request: &Request,
) -> Result<(Graph, Engine, Duration)> {
    let (mut paused, expected) = (Duration::ZERO, expected_size(runtime));
    for _ in 0..COPIES {
        let survey = runtime.table.survey(jni);
        let copy = |wanted: &[&Tracked]| {
            runtime.engines.copier.walk(
                request,
                |copier, limits| copier.copy(&survey, wanted, expected, limits),
                |deadline| {
                    portable::copy(
                        &survey,
                        wanted,
                        deadline,
                        request.limits().memory,
                        runtime.tagging(),
                    )
                },
            )
        };
        let ((log, pause), engine) = match wanted {
            Wanted::OfTracker(id) => {
                objects::with_objects(id, |objects| copy(&Vec::from_iter(&*objects)))
            }
            Wanted::These(objects) => copy(objects),
        }?;
        paused += pause;
        pauses::add(pause);
        remember_size(runtime, &log.streams);
        let ids: Vec<_> = log.classes.iter().map(|class| class.id).collect();
        if let Some(classes) = survey.resolve(&ids)? {
            let loaders = runtime.table.loaders();
            let numbering = match engine {
                Engine::Portable => FieldNumbering::ByIndex,
                Engine::Direct | Engine::GcHook => FieldNumbering::ById(Copier::link),
            };
            let fields = survey.field_catalog(&classes, numbering);
            // Building takes long and needs no JVM, so other walks need not wait for it.
            drop(survey);
            return Ok((Graph::build(log, classes, &loaders, &fields)?, engine, paused));
        }
    }
    Err(Error::Jvmti(heapstats_jvmti::Error::Unnamed(COPIES)))
}

/// How many objects and references the next graph will probably have. Before the first graph only
/// the objects have been counted, and each of them has at least one reference to it.
fn expected_size(runtime: &Runtime) -> (u64, u64) {
    let objects = runtime.live_objects.load(Relaxed);
    (objects, runtime.live_references.load(Relaxed).max(objects))
}

/// Whether the next graph will probably be within its budget of memory.
pub(crate) fn may_fit(runtime: &Runtime, request: &Request) -> bool {
    let (objects, references) = expected_size(runtime);
    Graph::bytes_for(objects, references) <= request.limits().memory as u64
}

fn remember_size(runtime: &Runtime, streams: &[Stream]) {
    runtime.live_objects.store(streams.iter().map(|it| it.objects).sum(), Relaxed);
    runtime.live_references.store(streams.iter().map(|it| it.references).sum(), Relaxed);
}

impl Open {
    pub(crate) fn take(
        runtime: &Runtime,
        jni: JNIEnv,
        wanted: Wanted,
        request: &Request,
    ) -> Result<(Open, Duration)> {
        let (graph, engine, pause) = copy(runtime, jni, wanted, request)?;
        log::debug!("A graph on {engine:?} paused for {pause:?}.");
        Ok((Open { graph, engine, ignored: Mutex::default() }, pause))
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.graph.total().bytes
    }

    /// The holders that do not count in this graph's answers.
    pub(crate) fn ignored(&self) -> Arc<Ignored> {
        self.ignored.lock().clone()
    }

    pub(crate) fn ignore(&self, ignored: Ignored) {
        *self.ignored.lock() = Arc::new(ignored);
    }
}
