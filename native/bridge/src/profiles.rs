//! Takes profiles, and keeps those of a monitor outside the Java heap.

use crate::boundary::{Error, Result};
use crate::copying::{COPIES, Wanted};
use crate::engines::{Request, Route};
use crate::graphs::Open;
use crate::owned::Owned;
use crate::pauses;
use crate::runtime::Runtime;
use crate::windows::{self, Concurrent};
use heapstats_analysis::graph::FieldSource;
use heapstats_analysis::profile::{Bounds, Profile};
use heapstats_analysis::{ClassIndex, Engine};
use heapstats_format::{Encoded, Taking, encode_profile};
use heapstats_hotspot::{Copier, Depth, Paths};
use heapstats_jvmti::allocations::Samples;
use heapstats_jvmti::{FieldNumbering, Survey, Tracked};
use jni::JNIEnv;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub(crate) static SHELVES: Owned<Mutex<Shelf>> = Owned::new();

/// Profiles by their numbers, which count from 1.
#[derive(Default)]
pub(crate) struct Shelf {
    count: i64,
    kept: BTreeMap<i64, Arc<Encoded>>,
}

impl Shelf {
    pub(crate) fn add(&mut self, profile: Encoded) -> i64 {
        self.count += 1;
        self.kept.insert(self.count, Arc::new(profile));
        self.count
    }

    pub(crate) fn get(&self, number: i64) -> Option<Arc<Encoded>> {
        self.kept.get(&number).cloned()
    }

    pub(crate) fn remove(&mut self, number: i64) {
        self.kept.remove(&number);
    }
}

/// A profile, and the graph that it was made from if it was.
pub(crate) struct Taken {
    pub(crate) encoded: Encoded,
    pub(crate) graph: Option<Open>,
}

/// Takes a profile of at most `limit` paths.
pub(crate) fn take(
    runtime: &Runtime,
    jni: JNIEnv,
    request: &Request,
    limit: usize,
) -> Result<Taken> {
    if request.route == Route::Hook {
        let (Concurrent { profile, sites }, pause) =
            windows::profile(runtime, jni, request, limit)?;
        let taking = taking(runtime, Engine::GcHook, SystemTime::now(), pause);
        log::debug!(
            "A profile on GcHook paused for {pause:?}, and left {} bytes unplaced.",
            profile.unplaced.bytes
        );
        return Ok(Taken { encoded: encode_profile(&profile, &sites, &taking), graph: None });
    }
    let (at, samples) = (SystemTime::now(), Samples::hold(jni));
    let (profile, pause, graph) = match by_trace(runtime, jni, request, &samples, limit)? {
        Some((profile, pause)) => (profile, pause, None),
        None => by_graph(runtime, jni, request, &samples, limit)?,
    };
    let engine = graph.as_ref().map_or(Engine::Direct, |open| open.provenance.engine);
    log::debug!("A profile on {engine:?} paused for {pause:?}.");
    let sites = samples.sites_by_path(&profile.paths_of_wanted);
    drop(samples);
    let taking = taking(runtime, engine, at, pause);
    Ok(Taken { encoded: encode_profile(&profile, &sites, &taking), graph })
}

fn taking(runtime: &Runtime, engine: Engine, at: SystemTime, pause: Duration) -> Taking<'_> {
    let has_partial_roots = runtime.engines.has_partial_roots(engine);
    Taking { engine, at, pause, jvm: &runtime.jvm, has_partial_roots }
}

/// `None` if the direct engine is not to run, or cannot.
fn by_trace(
    runtime: &Runtime,
    jni: JNIEnv,
    request: &Request,
    samples: &Samples,
    limit: usize,
) -> Result<Option<(Profile, Duration)>> {
    let mut paused = Duration::ZERO;
    for _ in 0..COPIES {
        let survey = runtime.table.survey(jni);
        let trace =
            |copier: &Copier, limits| copier.profile(&survey, &samples.objects(), limits).map(Some);
        let (Some((paths, pause)), _) =
            runtime.engines.copier.walk(request, trace, |_| Ok(None))?
        else {
            return Ok(None);
        };
        paused += pause;
        pauses::add(pause);
        if let Some(profile) = name(survey, paths, limit)? {
            return Ok(Some((profile, paused)));
        }
    }
    Err(Error::Jvmti(heapstats_jvmti::Error::Unnamed(COPIES)))
}

/// Gives names to the `limit` heaviest paths. `None` if one of their classes has been unloaded.
pub(crate) fn name(survey: Survey, (traced, ids): Paths, limit: usize) -> Result<Option<Profile>> {
    let Some(classes) = survey.resolve(&ids)? else { return Ok(None) };
    let class = |index: ClassIndex| classes[index.0 as usize].clone();
    let holders = Vec::from_iter(traced.holders().map(class));
    let catalog = survey.field_catalog(&holders, FieldNumbering::ById(Copier::link));
    // The rest needs no JVM, so other walks need not wait for it.
    drop(survey);
    let fields = |index| class(index).map_or(Vec::new(), |it| catalog.fields(&it));
    Ok(Some(traced.into_profile(&classes, fields, limit)))
}

/// JVMTI's walks cannot carry a path from one object to the next, so the portable engine needs a
/// graph.
fn by_graph(
    runtime: &Runtime,
    jni: JNIEnv,
    request: &Request,
    samples: &Samples,
    limit: usize,
) -> Result<(Profile, Duration, Option<Open>)> {
    let (request, mut tracked) = (&Request { route: Route::Portable, ..*request }, Vec::new());
    let survey = runtime.table.survey(jni);
    let track = |weak| survey.track_weak(weak).map(|it| tracked.push(it));
    let outcome = samples.objects().into_iter().try_for_each(track);
    drop(survey);
    let copied = outcome.map_err(Error::from).and_then(|()| {
        let wanted: Vec<&Tracked> = tracked.iter().flatten().collect();
        Open::take(runtime, jni, Wanted::These(&wanted), Depth::Structure, request)
    });
    let is_tracked = Vec::from_iter(tracked.iter().map(Option::is_some));
    let survey = runtime.table.survey(jni);
    tracked.into_iter().flatten().try_for_each(|object| survey.untrack(object))?;
    drop(survey);

    let open = copied?;
    let mut profile = open.graph.profile(Bounds::within(request.limits().memory), limit)?;
    let mut paths = std::mem::take(&mut profile.paths_of_wanted).into_iter();
    profile.paths_of_wanted = is_tracked.into_iter().map(|it| it.then(|| paths.next()?)?).collect();
    Ok((profile, open.provenance.pause, Some(open)))
}
