//! The graph from JVMTI's roots. A walk knows an object again only by its tag, so each gets one,
//! and a second walk takes them off.

use super::Tagging;
use super::class_fields::{self, FURTHER_TRACES};
use super::clock::Clock;
use super::edges::each_edge;
use super::strength::WeakFields;
use crate::heap_walk::{Edge, EdgeKind, Step};
use crate::{Error, Result, Survey, Tag, Tracked, frame};
use heapstats_analysis::graph::{
    Graph, GraphLog, Key, Link, LoggedClass, Origin, RootKind, Stream,
};
use heapstats_analysis::{ClassIndex, Id};
use jvmti_sys::JVMTI_HEAP_FILTER_UNTAGGED;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use std::time::Duration;

/// A larger heap is refused, as each tag takes about a microsecond of the pause, and the JVM's
/// table of tags never shrinks.
const MAX_OBJECTS: u64 = 2_000_000;
const TAG_BYTES: u64 = 64;

#[derive(Default)]
struct Scribe {
    objects: Stream,
    references: Stream,
    /// The object whose references were written last.
    holder: Option<Key>,
    /// For each key, whether its object has been written.
    written: Vec<bool>,
    /// The keys of the objects whose tag is an id, which must not be overwritten with a key.
    keys: FxHashMap<Tag, Key>,
    classes: FxHashMap<Tag, ClassIndex>,
    /// Each root with its kind and its tag. The tag tells which thread a thread's object is.
    roots: Vec<(Key, EdgeKind, Tag)>,
}

/// Records what is reachable, and says how long the application stood still for it.
pub fn copy(
    survey: &Survey,
    wanted: &[&Tracked],
    deadline: Duration,
    budget: usize,
    tagging: Tagging,
) -> Result<(GraphLog, Duration)> {
    survey.sweep()?;
    let (mut copy, mut clock) = (Scribe::default(), Clock::new(deadline));
    require_fit(survey, &mut clock, budget)?;
    let walked = copy.walk(survey, &mut clock);
    let walked =
        walked.and_then(|threads| copy.walk_class_fields(survey, &mut clock).map(|()| threads));
    let mut untagging = Clock::new(Duration::MAX);
    untagging.time(|_| untag(survey, tagging))?;
    let threads = walked?;
    let needed = check_size(copy.objects.objects, copy.references.references, budget)?;
    if copy.objects.is_lost() || copy.references.is_lost() {
        return Err(Error::GraphBudget { needed, budget });
    }
    Ok((copy.finish(survey, &threads, wanted), clock.paused() + untagging.paused()))
}

/// The bytes that a graph of this size needs, unless it is too large.
fn check_size(objects: u64, references: u64, budget: usize) -> Result<u64> {
    match Graph::bytes_for(objects, references) + TAG_BYTES * objects {
        _ if objects > MAX_OBJECTS => Err(Error::TooManyTags),
        needed if needed > budget as u64 => Err(Error::GraphBudget { needed, budget }),
        needed => Ok(needed),
    }
}

/// Counts first, as far as the limit. That takes a tenth of the time of tagging, and no memory, so a
/// heap that is too large is refused quickly.
fn require_fit(survey: &Survey, clock: &mut Clock, budget: usize) -> Result<()> {
    let (weak_fields, mut objects, mut references) = (WeakFields::find(survey)?, 0, 0);
    clock.time(|watch| {
        each_edge(survey, |edge| {
            *(if edge.kind == EdgeKind::Instance { &mut objects } else { &mut references }) += 1;
            match weak_fields.hold(&edge) {
                _ if objects > MAX_OBJECTS => Step::Abort,
                true => watch.allow(Step::Skip),
                false => watch.allow(Step::Follow),
            }
        })
    })?;
    check_size(objects, references, budget).map(drop)
}

fn untag(survey: &Survey, tagging: Tagging) -> Result<()> {
    let jvmti = survey.table.jvmti();
    let replace = |tag: &mut Tag, with| {
        *tag = if tag.key().is_some() { with } else { *tag };
        Step::Follow
    };
    if tagging == Tagging::InAnyWalk {
        return jvmti.each_object(JVMTI_HEAP_FILTER_UNTAGGED, |_, _, tag| replace(tag, Tag::NONE));
    }
    each_edge(survey, |edge| replace(edge.to, Tag::NONE))?;
    // What has died since the copy gets one tag in common, by which it can be found.
    jvmti.each_object(JVMTI_HEAP_FILTER_UNTAGGED, |_, _, tag| replace(tag, Tag::STRANGER))?;
    jvmti.tagged(survey.jni, &[Tag::STRANGER])?.each(|object| jvmti.set_tag(object, Tag::NONE))
}

/// Each thread's name and the kind of root that its frames are, by the tag of the thread.
type Threads = FxHashMap<Tag, (Arc<str>, RootKind)>;

impl Scribe {
    fn walk(&mut self, survey: &Survey, clock: &mut Clock) -> Result<Threads> {
        let (jvmti, weak_fields) = (survey.table.jvmti(), WeakFields::find(survey)?);
        let (caller, mut threads) = (jvmti.current_thread(survey.jni)?, Threads::default());
        let mut name = |thread, kind| {
            let mut tag = jvmti.tag(thread)?;
            self.key(&mut tag);
            threads.insert(tag, (jvmti.thread_name(thread)?.into(), kind));
            jvmti.set_tag(thread, tag)
        };
        jvmti.threads(survey.jni)?.each(|thread| name(thread, RootKind::Frame))?;
        // The caller is named apart, as that list lacks it if it is a virtual thread.
        name(caller, RootKind::Caller)?;
        clock.time(|watch| {
            each_edge(survey, |edge| match (weak_fields.strength(&edge), weak_fields.hold(&edge)) {
                _ if self.objects.objects > MAX_OBJECTS => Step::Abort,
                (None, true) => watch.allow(Step::Skip),
                (strength, _) => watch.allow(self.add(edge, strength)),
            })
        })?;
        Ok(threads)
    }

    /// Goes on from the fields of the `Class` objects that have been reached.
    fn walk_class_fields(&mut self, survey: &Survey, clock: &mut Clock) -> Result<()> {
        let (jvmti, weak_fields) = (survey.table.jvmti(), WeakFields::find(survey)?);
        let mut opened = FxHashSet::default();
        for _ in 0..FURTHER_TRACES {
            let classes = survey.table.classes().into_iter().map(|class| class.id);
            let is_new = |&id: &Id| self.reached(Tag::of(id)).is_some() && opened.insert(id);
            let (new, mut starts) = (Vec::from_iter(classes.filter(is_new)), FxHashSet::default());
            let held = class_fields::hold(survey, &new, |class, link, value| {
                let mut tag = jvmti.tag(value)?;
                let (from, to) = (self.key(&mut Tag::of(class)), self.key(&mut tag));
                self.reference(from, to, link);
                jvmti.set_tag(value, tag)?;
                Ok(!self.written[to as usize] && starts.insert(tag))
            })?;
            if held.is_empty() {
                break;
            }
            let earlier = self.written.clone();
            clock.time(|watch| {
                each_edge(survey, |edge| {
                    let is_old = self
                        .reached(*edge.to)
                        .is_some_and(|key| earlier.get(key as usize) == Some(&true));
                    let step = match (weak_fields.strength(&edge), weak_fields.hold(&edge)) {
                        _ if self.objects.objects > MAX_OBJECTS => return Step::Abort,
                        // It is a root only because `hold` has made it one, so that is not written
                        // down.
                        _ if edge.from.is_none() && starts.contains(edge.to) => {
                            let key = self.key(edge.to);
                            self.write(key, &edge);
                            Step::Follow
                        }
                        _ if edge.from.is_none() => Step::Skip,
                        (None, true) => Step::Skip,
                        (strength, _) => self.add(edge, strength),
                    };
                    watch.allow(if is_old { Step::Skip } else { step })
                })
            })?;
        }
        Ok(())
    }

    /// Writes the object that `edge` leads to, unless that has been done.
    fn write(&mut self, key: Key, edge: &Edge) {
        if !std::mem::replace(&mut self.written[key as usize], true) {
            let class = self.class(edge.to_class);
            self.objects.object(key, class, edge.to_bytes);
        }
    }

    /// The key of the object with that tag, given now if it has none.
    fn key(&mut self, tag: &mut Tag) -> Key {
        let next = self.written.len() as Key;
        let key = match (tag.key(), tag.id()) {
            (Some(key), _) => key,
            (_, Some(_)) => *self.keys.entry(*tag).or_insert(next),
            _ => {
                *tag = Tag::of_key(next);
                next
            }
        };
        self.written.extend((key == next).then_some(false));
        key
    }

    fn class(&mut self, tag: Tag) -> ClassIndex {
        let next = ClassIndex(self.classes.len() as u32);
        *self.classes.entry(tag).or_insert(next)
    }

    fn add(&mut self, edge: Edge, strength: Option<Link>) -> Step {
        let to = self.key(edge.to);
        let is_held = strength != Some(Link::WEAK);
        if is_held {
            self.write(to, &edge);
        }
        let link = strength.unwrap_or(match edge.kind {
            EdgeKind::Instance => return Step::Follow,
            EdgeKind::Field(index) | EdgeKind::StaticField(index) => Link::field(index as usize),
            EdgeKind::Element => Link::ELEMENT,
            _ => Link::JVM,
        });
        match edge.from {
            Some(mut from) => {
                let from = self.key(&mut from);
                self.reference(from, to, link);
            }
            None => self.roots.push((to, edge.kind, *edge.to)),
        }
        if is_held { Step::Follow } else { Step::Skip }
    }

    fn reference(&mut self, from: Key, to: Key, link: Link) {
        if self.holder.replace(from) != Some(from) {
            self.references.resume(from);
        }
        self.references.reference(to, link);
    }

    fn reached(&self, tag: Tag) -> Option<Key> {
        tag.key().or(self.keys.get(&tag).copied()).filter(|&key| self.written[key as usize])
    }

    fn finish(mut self, survey: &Survey, threads: &Threads, wanted: &[&Tracked]) -> GraphLog {
        let mut log = GraphLog::default();
        for class in survey.table.classes() {
            let Some(mirror) = self.reached(Tag::of(class.id)) else { continue };
            self.class(Tag::of(class.id));
            // HotSpot reports no edge from a class that is not linked.
            if let Some(loader) = self.reached(Tag::of(class.loader.id)) {
                self.reference(mirror, loader, Link::JVM);
            }
        }
        log.classes = vec![LoggedClass::default(); self.classes.len()];
        for (&tag, index) in &self.classes {
            log.classes[index.0 as usize] = LoggedClass { id: tag.id(), mirror: self.reached(tag) };
        }
        let loaders = survey.table.loaders().into_iter().map(|loader| loader.id);
        log.loaders = loaders.filter_map(|id| Some((id, self.reached(Tag::of(id))?))).collect();
        log.wanted = wanted.iter().map(|object| self.reached(Tag::of(object.id))).collect();

        let mut origins = FxHashMap::default();
        for &(key, kind, tag) in &self.roots {
            let thread = (kind == EdgeKind::Thread).then_some(tag);
            let origin = || log.origin(origin(survey, threads, kind, tag));
            let origin = *origins.entry((kind, thread)).or_insert_with(origin);
            log.roots.push((key, origin));
        }
        log.keys = self.written.len() as Key;
        log.streams = vec![self.objects, self.references];
        log
    }
}

fn origin(survey: &Survey, threads: &Threads, kind: EdgeKind, object: Tag) -> Origin {
    let name = |thread| threads.get(&thread).map(|(name, _)| name.clone());
    match kind {
        EdgeKind::Thread => Origin { kind: RootKind::Thread, thread: name(object), method: None },
        EdgeKind::Frame(thread, method) => {
            let method_name =
                || frame(survey.jni, || survey.table.jvmti().method_name(method as _));
            Origin {
                kind: threads.get(&thread).map_or(RootKind::Frame, |&(_, kind)| kind),
                thread: name(thread),
                method: (method != 0).then(method_name).and_then(Result::ok).map(Arc::from),
            }
        }
        EdgeKind::JniGlobal => RootKind::JniGlobal.into(),
        _ => RootKind::Jvm.into(),
    }
}
