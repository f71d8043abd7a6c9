//! The open heap graphs, and the questions that Java asks of them.

use crate::boundary::{self, Error, Result};
use crate::engines::Request;
use crate::field_names::FieldNames;
use crate::owned::Owned;
use crate::runtime::Runtime;
use crate::{objects, pauses};
use heapstats_analysis::graph::{Fields, Graph, Ignored, Node, Stream, Trace};
use heapstats_analysis::{Class, Engine, Id, Tally};
use heapstats_format::{Encoded, Finding, encode_findings, encode_graph, encode_groups};
use heapstats_jvmti::{Tracked, portable};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const COPIES: u32 = 4;
/// All holders of one object cost a few searches of the heap. Of more objects than this, each gets
/// only its best path.
const MAX_THOROUGH: usize = 32;

pub(crate) static GRAPHS: Owned<Open> = Owned::new();

pub(crate) struct Open {
    pub(crate) graph: Graph,
    pub(crate) engine: Engine,
    ignored: Mutex<Ignored>,
}

/// What a question is about, as `NativeGraph` numbers it.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Tracked(usize),
    Loader(Id),
    Instances(Id),
    Subtypes(Id),
}

impl Target {
    pub(crate) fn of(kind: i32, number: i64) -> Target {
        let id = Id(number as u64);
        [
            Target::Tracked(number as usize),
            Target::Loader(id),
            Target::Instances(id),
            Target::Subtypes(id),
        ][kind as usize]
    }
}

/// Returns the graph's facts.
pub(crate) fn open<'j>(
    runtime: &Runtime,
    jni: JNIEnv<'j>,
    owner: JObject<'j>,
    tracker: Option<Id>,
    request: &Request,
) -> Result<JObject<'j>> {
    GRAPHS.sweep(jni);
    let (open, pause) = Open::take(runtime, jni, tracker, request)?;
    let id = runtime.table.fresh_id();
    let facts = boundary::bytes(&jni, &encode_graph(id, &open.graph, open.engine, pause))?;
    GRAPHS.insert(jni, id, owner, open)?;
    GRAPHS.watch(jni.get_java_vm()?);
    Ok(facts)
}

fn copy(
    runtime: &Runtime,
    jni: JNIEnv,
    tracker: Option<Id>,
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
        let ((recording, pause), engine) = match tracker {
            Some(id) => objects::with_objects(id, |objects| copy(&Vec::from_iter(&*objects))),
            None => copy(&[]),
        }?;
        paused += pause;
        pauses::add(pause);
        remember_size(runtime, &recording.streams);
        let ids: Vec<_> = recording.classes.iter().map(|class| class.id).collect();
        if let Some(classes) = survey.resolve(&ids)? {
            let loaders = runtime.table.loaders();
            drop(survey);
            return Ok((Graph::build(recording, classes, &loaders)?, engine, paused));
        }
    }
    Err(Error::Jvmti(heapstats_jvmti::Error::Unnamed(COPIES)))
}

/// Objects and references. Each object has at least one.
fn expected_size(runtime: &Runtime) -> (u64, u64) {
    let objects = runtime.live_objects.load(Relaxed);
    (objects, runtime.live_references.load(Relaxed).max(objects))
}

fn remember_size(runtime: &Runtime, streams: &[Stream]) {
    runtime.live_objects.store(streams.iter().map(|it| it.objects).sum(), Relaxed);
    runtime.live_references.store(streams.iter().map(|it| it.references).sum(), Relaxed);
}

fn findings(traces: Vec<Trace>) -> Vec<Finding> {
    traces.into_iter().map(Finding::from).collect()
}

impl Open {
    pub(crate) fn take(
        runtime: &Runtime,
        jni: JNIEnv,
        tracker: Option<Id>,
        request: &Request,
    ) -> Result<(Open, Duration)> {
        let (graph, engine, pause) = copy(runtime, jni, tracker, request)?;
        log::debug!("A graph on {engine:?} paused for {pause:?}.");
        Ok((Open { graph, engine, ignored: Mutex::default() }, pause))
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.graph.total().bytes
    }

    /// `fields` has a class's name and a field's in turn. The first `tracked` objects are ignored.
    pub(crate) fn ignore(
        &self,
        fields: &[String],
        threads: Vec<String>,
        tracked: usize,
        soft: bool,
    ) {
        *self.ignored.lock() = Ignored {
            fields: fields.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
            threads: threads.into_iter().collect(),
            objects: self.graph.wanted[..tracked].iter().flatten().copied().collect(),
            soft,
        };
    }

    fn instances(&self, id: Id, with_subtypes: bool) -> impl Iterator<Item = Node> + Clone {
        let extends =
            move |class: &Class| class.ancestors().iter().any(|ancestor| ancestor.id == id);
        self.graph.instances(move |class| class.id == id || (with_subtypes && extends(class)))
    }

    /// The instances of that class, or of its subtypes too, whoever holds them.
    pub(crate) fn tally(&self, id: Id, with_subtypes: bool) -> Tally {
        self.graph.tally(self.instances(id, with_subtypes))
    }

    pub(crate) fn retained_bytes(&self, target: Target) -> Result<u64> {
        let graph = &self.graph;
        let family =
            |node: Option<Node>| node.into_iter().flat_map(|node| graph.with_its_classes(node));
        Ok(match target {
            Target::Tracked(index) => graph.retained_bytes(graph.wanted[index]),
            Target::Loader(id) => graph.retained_bytes(family(graph.loader(id))),
            Target::Instances(id) => graph.retained_bytes(self.instances(id, false)),
            Target::Subtypes(id) => graph.retained_bytes(self.instances(id, true)),
        }?)
    }

    fn answer(
        &self,
        runtime: &Runtime,
        jni: JNIEnv,
        find: impl FnOnce(&Ignored, Fields) -> Result<Vec<Finding>>,
    ) -> Result<Encoded> {
        let names = FieldNames::new(runtime.table, jni, self.engine);
        Ok(encode_findings(&find(&self.ignored.lock(), &|class| names.of(class))?))
    }

    /// For one object its holders, and for instances their merged paths.
    pub(crate) fn paths(&self, runtime: &Runtime, jni: JNIEnv, target: Target) -> Result<Encoded> {
        self.answer(runtime, jni, |ignored, fields| {
            let graph = &self.graph;
            let holders = |node: Option<Node>| {
                node.map_or(Ok(Vec::new()), |it| graph.holders(it, ignored, fields))
            };
            Ok(findings(match target {
                Target::Tracked(index) => holders(graph.wanted[index]),
                Target::Loader(id) => holders(graph.loader(id)),
                Target::Instances(id) => graph.paths(self.instances(id, false), ignored, fields),
                Target::Subtypes(id) => graph.paths(self.instances(id, true), ignored, fields),
            }?))
        })
    }

    /// `groups` has a group's number for each tracked object. Each group's first one that was
    /// reached is explained.
    pub(crate) fn explain(
        &self,
        runtime: &Runtime,
        jni: JNIEnv,
        groups: &[i64],
    ) -> Result<Encoded> {
        let mut first = BTreeMap::new();
        for (node, &group) in self.graph.wanted.iter().zip(groups) {
            node.inspect(|&node| _ = first.entry(group as usize).or_insert(node));
        }
        let (groups, nodes): (Vec<_>, Vec<_>) = first.into_iter().unzip();
        self.answer(runtime, jni, |ignored, fields| {
            let traces: Vec<Vec<_>> = match nodes.len() {
                ..=MAX_THOROUGH => nodes
                    .iter()
                    .map(|&node| Ok(self.graph.holders(node, ignored, fields)?))
                    .collect::<Result<_>>()?,
                _ => {
                    self.graph.best_paths(&nodes, fields)?.into_iter().map(Vec::from_iter).collect()
                }
            };
            let each = |(target, traces)| {
                findings(traces).into_iter().map(move |it| Finding { target, ..it })
            };
            Ok(groups.into_iter().zip(traces).flat_map(each).collect())
        })
    }

    pub(crate) fn suspects(&self, runtime: &Runtime, jni: JNIEnv) -> Result<Encoded> {
        self.answer(runtime, jni, |_, fields| {
            let suspects = self.graph.suspects(fields)?.into_iter();
            Ok(suspects.map(|it| Finding { contents: it.contents, ..it.trace.into() }).collect())
        })
    }

    pub(crate) fn groups(&self) -> Result<Encoded> {
        Ok(encode_groups(&self.graph.groups()?))
    }

    /// See [`Graph::grown`]. `others` are the graphs from before and after this one.
    pub(crate) fn grown(
        &self,
        runtime: &Runtime,
        jni: JNIEnv,
        others: [Arc<Open>; 2],
        classes: &[i64],
        runs: u64,
    ) -> Result<Encoded> {
        let is_asked = |class: &Class| classes.contains(&(class.id.0 as i64));
        self.answer(runtime, jni, |ignored, fields| {
            let [before, idle] = others.map(|it| {
                it.graph.footprint(it.graph.instances(is_asked), &it.ignored.lock(), fields)
            });
            let targets = self.graph.instances(is_asked);
            Ok(findings(self.graph.grown(targets, [&before?, &idle?], runs, ignored, fields)?))
        })
    }
}
