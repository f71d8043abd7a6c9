//! Copies the heap into the log of a graph, and finds the names for that log's numbers.

use crate::boundary::{Error, Result};
use crate::engines::Request;
use crate::runtime::Runtime;
use crate::{objects, pauses};
use heapstats_analysis::graph::{Graph, GraphLog, Stream};
use heapstats_analysis::{Class, Engine, Id, Loader};
use heapstats_files::Provenance;
use heapstats_hotspot::{Copier, Depth, Order};
use heapstats_jvmti::{FieldCatalog, FieldNumbering, Tracked, portable};
use jni::JNIEnv;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

/// The heap is copied again, up to this often, if a class was unloaded before it could be named.
pub(crate) const COPIES: u32 = 4;

/// The objects that a graph is to know again.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'w> {
    OfTracker(Id),
    These(&'w [&'w Tracked]),
}

/// All that a graph is built from. It needs no JVM.
pub(crate) struct Copied {
    pub(crate) log: GraphLog,
    pub(crate) classes: Vec<Option<Arc<Class>>>,
    pub(crate) loaders: Vec<Arc<Loader>>,
    pub(crate) fields: FieldCatalog,
    pub(crate) provenance: Provenance,
}

/// One caller's attempts to copy the heap.
pub(crate) struct Copying<'c> {
    pub(crate) runtime: &'c Runtime,
    pub(crate) jni: JNIEnv<'c>,
    pub(crate) request: &'c Request,
    pub(crate) wanted: Wanted<'c>,
    pub(crate) depth: Depth,
}

impl Copying<'_> {
    /// Runs `attempt` until it gives something. It gets the time that the earlier ones have paused.
    pub(crate) fn until_named<T>(
        mut attempt: impl FnMut(&mut Duration) -> Result<Option<T>>,
    ) -> Result<T> {
        let mut paused = Duration::ZERO;
        let outcome = (0..COPIES).find_map(|_| attempt(&mut paused).transpose());
        outcome.unwrap_or(Err(Error::Jvmti(heapstats_jvmti::Error::Unnamed(COPIES))))
    }

    /// `None` if a class has been unloaded before it could be named. The portable engine keeps its
    /// streams in memory, even if it is given `spilling` ones.
    pub(crate) fn attempt(
        &self,
        spilling: Option<&(dyn Fn() -> Stream + Sync)>,
        paused: &mut Duration,
    ) -> Result<Option<Copied>> {
        let Copying { runtime, jni, request, wanted, depth } = *self;
        let (survey, taken_at) = (runtime.table.survey(jni), SystemTime::now());
        let order = Order { depth, expected: expected_size(runtime), spilling };
        let copy = |wanted: &[&Tracked]| {
            runtime.engines.copier.walk(
                request,
                |copier, limits| copier.copy(&survey, wanted, order, limits),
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
        log::debug!("A graph on {engine:?} paused for {pause:?}.");
        *paused += pause;
        pauses::add(pause);
        remember_size(runtime, &log.streams);
        let ids: Vec<_> = log.classes.iter().map(|class| class.id).collect();
        let Some(classes) = survey.resolve(&ids)? else { return Ok(None) };
        let numbering = match engine {
            Engine::Portable => FieldNumbering::ByIndex,
            _ => FieldNumbering::ById(Copier::link),
        };
        let provenance = Provenance {
            jvm: runtime.jvm.clone(),
            layout: runtime.identity.as_ref().map(|identity| identity.layout).unwrap_or_default(),
            engine,
            taken_at,
            pause: *paused,
            warnings: Vec::new(),
            has_partial_roots: runtime.engines.has_partial_roots(engine),
        };
        let (loaders, fields) =
            (runtime.table.loaders(), survey.field_catalog(&classes, numbering));
        Ok(Some(Copied { log, classes, loaders, fields, provenance }))
    }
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
