//! The heap graphs that Java has open.

use crate::boundary::{self, Error, Result};
use crate::calls::FailureKind;
use crate::copying::{Copied, Copying, Wanted};
use crate::engines::Request;
use crate::owned::Owned;
use crate::runtime::Runtime;
use heapstats_analysis::graph::{Graph, Ignored, NoMemory, Space};
use heapstats_analysis::profile::Bounds;
use heapstats_analysis::{Scope, Snapshot};
use heapstats_files::{Dump, Provenance, Scratch};
use heapstats_format::{
    Encoded, Taking, encode_findings, encode_graph, encode_profile, encode_snapshot,
};
use heapstats_hotspot::{Depth, Limits};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::Mutex;
use std::sync::Arc;

pub(crate) static GRAPHS: Owned<Open> = Owned::new();

/// A graph that Java has open.
pub(crate) struct Open {
    pub(crate) graph: Graph,
    pub(crate) provenance: Provenance,
    /// The file that it has been read from, if that has contents.
    pub(crate) dump: Option<Arc<Dump>>,
    /// What its analyses may use.
    pub(crate) space: Space,
    pub(crate) limits: Limits,
    pub(crate) ignored: Mutex<Arc<Ignored>>,
}

impl Open {
    pub(crate) fn take(
        runtime: &Runtime,
        jni: JNIEnv,
        wanted: Wanted,
        depth: Depth,
        request: &Request,
    ) -> Result<Open> {
        let (copying, limits) =
            (Copying { runtime, jni, request, wanted, depth }, request.limits());
        let Copied { log, classes, loaders, fields, provenance } =
            Copying::until_named(|paused| copying.attempt(None, paused))?;
        if depth == Depth::Keys && log.excerpts.is_none() {
            let why = "Only the DIRECT engine can read keys. HeapStats.capabilities() says why it is off.";
            return Err(Error::Stated(FailureKind::UNSUPPORTED, why.into()));
        }
        // The copy has checked that the graph fits the budget.
        let unlimited = Space::new(usize::MAX, limits.threads, |_| None);
        let graph = unlimited.enter(|| Graph::build(log, classes, &loaders, &fields))?;
        let memory = limits.memory.saturating_sub(graph.own_bytes());
        let space = Scratch::new(vec![runtime.tmpdir.clone()], memory).space(limits.threads);
        Ok(Open { graph, provenance, dump: None, space, limits, ignored: Mutex::default() })
    }

    /// Keeps it until it is closed or `owner` is collected, and returns its id and its totals, encoded.
    pub(crate) fn hand_over<'j>(
        self,
        runtime: &Runtime,
        jni: JNIEnv<'j>,
        owner: JObject<'j>,
    ) -> Result<JObject<'j>> {
        let (id, can_compare) =
            (runtime.table.fresh_id(), self.dump.is_some() || self.graph.has_compared_arrays());
        let facts =
            encode_graph(id, &self.graph, &self.taking(), &self.provenance.warnings, can_compare);
        let facts = boundary::bytes(&jni, &facts)?;
        GRAPHS.insert(jni, id, owner, self)?;
        GRAPHS.watch(jni.get_java_vm()?);
        Ok(facts)
    }

    fn taking(&self) -> Taking<'_> {
        let Provenance { ref jvm, engine, taken_at, pause, has_partial_roots, .. } =
            self.provenance;
        Taking { engine, at: taken_at, pause, jvm, has_partial_roots }
    }

    /// Runs an analysis, from disk as far as memory is short.
    pub(crate) fn ask<'g, T>(
        &'g self,
        question: impl FnOnce(&'g Graph) -> std::result::Result<T, NoMemory>,
    ) -> Result<T> {
        Ok(self.space.enter(|| question(&self.graph))?)
    }

    pub(crate) fn snapshot(&self) -> Encoded {
        let Taking { engine, at: taken_at, pause, jvm, .. } = self.taking();
        let (classes, loaders) = (&self.graph.counts().classes, self.graph.loaders());
        let (scope, collection, references) = (Scope::Live, None, None);
        encode_snapshot(&Snapshot {
            scope,
            engine,
            taken_at,
            pause,
            jvm,
            collection,
            classes,
            references,
            loaders,
        })
    }

    /// With at most that many paths.
    pub(crate) fn profile(&self, paths: usize) -> Result<Encoded> {
        let profile = self.ask(|graph| graph.profile(Bounds::within(self.limits.memory), paths))?;
        Ok(encode_profile(&profile, &[], &self.taking()))
    }

    /// Finds out which arrays are equal, if its file can tell.
    pub(crate) fn compare_arrays(&self) -> Result<()> {
        let compare = |dump: &Arc<Dump>| dump.compare_arrays(&self.graph, &self.space);
        Ok(self.dump.as_ref().map_or(Ok(()), compare)?)
    }

    pub(crate) fn waste(&self) -> Result<Encoded> {
        self.compare_arrays()?;
        Ok(encode_findings(&self.ask(|graph| graph.waste(self.provenance.layout))?))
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
