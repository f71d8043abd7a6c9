//! Takes a snapshot on the engine that has been chosen, and encodes it.

use crate::boundary::{self, Error, Result};
use crate::cycles::{self, Shared};
use crate::engines::{Request, Route};
use crate::histories::HISTORIES;
use crate::profiles::SHELVES;
use crate::runtime::Runtime;
use heapstats_analysis::{Collection, Counts, Engine, Histogram, Id, References, Scope, Snapshot};
use heapstats_format::{Encoded, encode_snapshot};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// They are kept here, as on the Java heap they would be a part of the next snapshot.
pub(crate) static LATEST: Latest = Latest(Mutex::new(None));
/// Of any scope but `ALL`, whose garbage would make the metrics jump.
pub(crate) static LATEST_LIVE: Latest = Latest(Mutex::new(None));

/// The newest of some snapshots.
pub(crate) struct Latest(Mutex<Option<(SystemTime, Arc<Encoded>)>>);

/// What a caller wants counted.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub(crate) scope: Scope,
    pub(crate) references: bool,
}

struct Taken<'a> {
    engine: Engine,
    at: SystemTime,
    pause: Duration,
    collection: Option<&'a Collection>,
}

impl Latest {
    pub(crate) fn get(&self) -> Option<Arc<Encoded>> {
        self.0.lock().as_ref().map(|(_, encoded)| encoded.clone())
    }

    /// When it was taken, in milliseconds since 1970; 0 if there is none.
    pub(crate) fn millis(&self) -> i64 {
        let at = self.0.lock().as_ref().and_then(|(at, _)| at.duration_since(UNIX_EPOCH).ok());
        at.unwrap_or_default().as_millis() as i64
    }

    fn offer(&self, taken_at: SystemTime, snapshot: &Arc<Encoded>) {
        let mut latest = self.0.lock();
        if latest.as_ref().is_none_or(|(at, _)| *at < taken_at) {
            *latest = Some((taken_at, snapshot.clone()));
        }
    }
}

impl Runtime {
    pub(crate) fn snapshot(
        &self,
        jni: JNIEnv,
        options: Options,
        request: &Request,
    ) -> Result<Arc<Encoded>> {
        match request.route {
            Route::Hook => self.by_hook(jni, options, request),
            Route::HookOrBestWalk => match self.by_hook(jni, options, request) {
                Err(Error::NoHooks(_)) => self.by_walk(jni, options, request),
                result => result,
            },
            Route::Portable | Route::Direct | Route::BestWalk => {
                self.by_walk(jni, options, request)
            }
        }
    }

    fn by_walk(&self, jni: JNIEnv, options: Options, request: &Request) -> Result<Arc<Encoded>> {
        let survey = self.table.survey(jni);
        let tagging = self.tagging();
        let ((counts, pause), engine) = match options.references {
            true => {
                self.engines.snapshot::<References>(&survey, options.scope, request, tagging)?
            }
            false => {
                self.engines.snapshot::<Histogram>(&survey, options.scope, request, tagging)?
            }
        };
        Ok(self.encode(
            jni,
            options,
            Taken { engine, at: SystemTime::now(), pause, collection: None },
            &counts,
        ))
    }

    fn by_hook(&self, jni: JNIEnv, options: Options, request: &Request) -> Result<Arc<Encoded>> {
        let hooks = self.engines.installed_hooks(self.table, jni)?;
        let id = self.table.fresh_id();
        let shared = cycles::request(
            hooks,
            id,
            options.references,
            request.limits(),
            request.cycle_deadline,
        )?;
        self.encode_cycle(jni, options, &shared, true)
    }

    pub(crate) fn subscribe(&self, jni: JNIEnv, references: bool, request: &Request) -> Result<Id> {
        let (hooks, id) = (self.engines.installed_hooks(self.table, jni)?, self.table.fresh_id());
        cycles::open(hooks, id, references, false, request.limits());
        Ok(id)
    }

    /// Waits for a subscription's next snapshot. `None` after `patience`, or if there will be no more.
    pub(crate) fn next_cycle(
        &self,
        jni: JNIEnv,
        (id, references): (Id, bool),
        patience: Duration,
    ) -> Result<Option<Arc<Encoded>>> {
        let (hooks, _) = self.engines.probed_hooks().map_err(Error::NoHooks)?;
        let options = Options { scope: Scope::Marked, references };
        let encode = |shared: Arc<Shared>| self.encode_cycle(jni, options, &shared, false);
        let encoded = cycles::next(hooks, id, patience).map(encode).transpose();
        encoded.inspect_err(|_| _ = cycles::dropped(id, 1))
    }

    /// Likewise on the Java heap, with null for none. It drops those that would fill that heap.
    pub(crate) fn next_cycle_as_bytes<'j>(
        &self,
        jni: JNIEnv<'j>,
        id: Id,
        references: bool,
    ) -> Result<JObject<'j>> {
        let (hooks, _) = self.engines.probed_hooks().map_err(Error::NoHooks)?;
        while let Some(encoded) = self.next_cycle(jni, (id, references), Duration::MAX)? {
            if !hooks.would_be_full(encoded.counted_bytes() + encoded.bytes().len()) {
                return boundary::bytes(&jni, &encoded).inspect_err(|_| _ = cycles::dropped(id, 1));
            }
            cycles::dropped(id, 1);
        }
        Ok(JObject::null())
    }

    fn encode_cycle(
        &self,
        jni: JNIEnv,
        options: Options,
        shared: &Shared,
        requested: bool,
    ) -> Result<Arc<Encoded>> {
        let canary = self.engines.probed_hooks().map_err(Error::NoHooks)?.1;
        shared.with(&self.table.survey(jni), canary, |marked, counts| {
            let pause = if requested { marked.whole_pause } else { marked.added_pause };
            let collection = Some(&marked.collection);
            self.encode(
                jni,
                options,
                Taken { engine: Engine::GcHook, at: marked.taken_at, pause, collection },
                counts,
            )
        })
    }

    fn encode(&self, jni: JNIEnv, options: Options, taken: Taken, counts: &Counts) -> Arc<Encoded> {
        // So that no loader is listed that has been collected.
        self.table.flush(jni);
        HISTORIES.sweep(jni);
        SHELVES.sweep(jni);
        let Taken { engine, at: taken_at, pause, collection } = taken;
        log::debug!("A snapshot of {:?} on {engine:?} paused for {pause:?}.", options.scope);
        match collection {
            Some(collection) => crate::pauses::add_cycle(collection.id, pause),
            None => crate::pauses::add(pause),
        }
        if options.scope != Scope::All {
            self.live_objects.store(counts.classes.iter().map(|it| it.tally.count).sum(), Relaxed);
        }
        let encoded = Arc::new(encode_snapshot(&Snapshot {
            scope: options.scope,
            engine,
            taken_at,
            pause,
            jvm: &self.jvm,
            collection,
            classes: &counts.classes,
            references: counts.references.as_deref().filter(|_| options.references),
            loaders: self.table.loaders(),
        }));
        LATEST.offer(taken_at, &encoded);
        if options.scope != Scope::All {
            LATEST_LIVE.offer(taken_at, &encoded);
        }
        encoded
    }
}
