//! The graph: a trace that writes down each object and reference.

use super::contents::{self, Depth, Reader, Reading};
use super::frontier::Listener;
use super::marks::Marks;
use super::pause::Pause;
use super::root_names::RootNames;
use super::trace;
use super::witness::{Witness, Witnesses};
use super::{Canaries, Direct, self_check};
use crate::address::Address;
use crate::collector::HeapAccess;
use crate::heap::{Frames, Heap, Kind, Object, link_at};
use crate::vm::Vm;
use crate::vm::field::INSTANCE_SHIFT;
use crate::vm::jni_reference::slot_of;
use crate::{Failure, Limits, Unsupported};
use heapstats_analysis::graph::{
    Graph, GraphLog, Key, Link, LoggedClass, LoggedExcerpts, Origin, Reserve, Stream,
};
use heapstats_analysis::{ClassIndex, Counts, Scope};
use heapstats_jvmti::facts::Release;
use heapstats_jvmti::{Error, FieldId, Survey, Tracked};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Where the objects have not been counted, their number is estimated from this size.
const USUAL_OBJECT_BYTES: u64 = 40;
/// A static field's id points at a `JNIid`, which has the field's offset after two pointers.
const STATIC_OFFSET: usize = 16;

/// The direct engine for graphs and profiles, proved on this JVM. It runs on more collectors than [`Direct`].
pub struct Copier {
    pub(super) direct: Direct,
    pub(super) names: RootNames,
}

/// What a copy is to have, and where it goes.
#[derive(Clone, Copy)]
pub struct Order<'o> {
    /// How much of the objects' contents.
    pub depth: Depth,
    /// About how many objects and references there are, or zeros if nobody has counted them. Memory
    /// for them is readied beforehand.
    pub expected: (u64, u64),
    /// If it is set, it makes the streams, and those keep nothing in memory.
    pub spilling: Option<&'o (dyn Fn() -> Stream + Sync)>,
}

/// An object's key is its place in the heap.
#[derive(Clone, Copy)]
struct Keys {
    start: Address,
    shift: u32,
}

impl Keys {
    fn of(self, object: Address) -> Key {
        self.at(object.0.wrapping_sub(self.start.0)) & (Stream::MAX_KEYS - 1)
    }

    #[inline(always)]
    fn at(self, offset: usize) -> Key {
        (offset >> self.shift) as Key
    }
}

/// Writes one thread's part of the log. Past the budget it only counts, so that the refusal can say
/// what is needed.
struct Scribe<'s, R> {
    stream: Stream,
    reading: R,
    keys: Keys,
    loaders: Vec<Address>,
    /// The roots and their origins. Only the VM thread hears of any.
    log: GraphLog,
    /// The bytes that all threads' objects and references will need, and this one's share of them.
    needed: &'s AtomicU64,
    share: u64,
    budget: u64,
}

impl<R: Reading> Listener<()> for Scribe<'_, R> {
    fn origin(&mut self, origin: Origin) -> u32 {
        self.log.origin(origin)
    }

    fn root(&mut self, offset: usize, origin: u32) {
        self.log.roots.push((self.keys.at(offset), origin));
    }

    #[inline(always)]
    fn object(&mut self, offset: usize, object: &Object, (): ()) {
        self.stream.object(self.keys.at(offset), object.shape.index(), object.bytes as u64);
        self.reading.object(self.keys.at(offset), object);
    }

    fn special(&mut self, heap: &Heap, object: &Object) {
        self.loaders.extend((object.shape.kind == Kind::Loader).then_some(object.address));
        heap.weak_referent(object)
            .inspect(|&it| self.stream.reference(self.keys.of(it), Link::WEAK));
    }

    #[inline(always)]
    fn resume(&mut self, offset: usize) {
        self.stream.resume(self.keys.at(offset));
    }

    #[inline(always)]
    fn reference(&mut self, is_real: bool, offset: usize, link: Link) {
        self.stream.reference_if(is_real, self.keys.at(offset), link);
    }

    fn look_around(&mut self) {
        if self.stream.spills() {
            return;
        }
        let Stream { objects, references, .. } = self.stream;
        let more = Graph::bytes_for(objects, references) + self.reading.bytes() - self.share;
        self.share += more;
        if self.needed.fetch_add(more, Relaxed) + more > self.budget {
            self.stream.lose();
            self.reading.streams().into_iter().flatten().for_each(Stream::lose);
        }
    }
}

impl Copier {
    /// Resolves all that a graph needs, and reads `canaries` back with it.
    pub fn prove(
        survey: &Survey,
        release: Release,
        canaries: &Canaries,
    ) -> Result<Copier, Unsupported> {
        let copier = Vm::with(survey.table.jvmti(), release, |vm| {
            let access = HeapAccess::probe_for_tracing(vm)?;
            let (direct, frames) = Direct::probe(vm, survey, access, || Frames::probe(vm))?;
            Ok(Copier { direct, names: RootNames::probe(vm, survey.jni, frames)? })
        })?;
        self_check::run(&copier.direct, survey, canaries).map_err(Unsupported::doubted)?;
        Ok(copier)
    }

    /// Whether it has had to do without the JVM's symbols, and so misses a few kinds of root.
    pub fn has_partial_roots(&self) -> bool {
        self.direct.has_partial_roots()
    }

    /// This engine's number for a field. The field's class must be loaded.
    pub fn link(field: &FieldId) -> Link {
        let id = Address::of(field.raw);
        link_at(match field.is_static {
            // SAFETY: a static field's id lives as long as its class.
            true => unsafe { id.read::<u32>(STATIC_OFFSET) as usize },
            false => id.0 >> INSTANCE_SHIFT,
        })
    }

    /// Counts what is reachable without any soft reference, with about the pause and the memory of
    /// `LIVE`. The number is the bytes that only soft references hold.
    pub fn count_strongly_held(
        &self,
        survey: &Survey,
        limits: Limits,
    ) -> Result<(Counts, u64, Duration), Failure> {
        let soft_bytes = AtomicU64::new(0);
        let (counts, pause) =
            self.direct.count(survey, Scope::Live, limits, |pause, witnesses| {
                let (strong, soft) = trace::count_strongly_held(pause, witnesses)?;
                soft_bytes.store(soft, Relaxed);
                Ok(strong)
            })?;
        Ok((counts, soft_bytes.into_inner(), pause))
    }

    /// Records what is reachable, and says how long the application stood still for it. A stream
    /// that spills may have been lost, and only whoever has made it knows why.
    pub fn copy(
        &self,
        survey: &Survey,
        wanted: &[&Tracked],
        Order { depth, expected, spilling }: Order,
        limits: Limits,
    ) -> Result<(GraphLog, Duration), Failure> {
        let reserve = match spilling {
            Some(_) => Reserve::default(),
            None => self.reserve(expected, limits.memory as u64),
        };
        let in_memory = || Stream::drawing_on(reserve.clone());
        let streams = (spilling.unwrap_or(&in_memory), limits.memory);
        let offsets = (depth == Depth::Keys).then(|| contents::offsets(survey));
        let witness = Witness::new(survey)?;
        let witnesses = witness.slots();
        let slots: Vec<_> = wanted.iter().map(|object| slot_of(object.weak.handle())).collect();
        let readying = self.direct.ready_stacks(survey, limits)?;
        let (log, pause) = self.direct.pause(survey, Scope::Live, limits, |pause| {
            let log = if depth == Depth::Structure {
                self.record(pause, witnesses, &slots, streams, || ())
            } else {
                let is_excerpted = contents::excerpted_classes(pause.heap, depth);
                let heap = pause.heap;
                self.record(pause, witnesses, &slots, streams, || Reader::new(heap, &is_excerpted))
            };
            let log = log.map(|(log, streams)| GraphLog {
                excerpts: offsets.map(|offsets| LoggedExcerpts { streams, offsets }),
                ..log
            });
            log.map_err(|failure| match failure {
                Failure::Budget(budget) if spilling.is_none() => {
                    let objects = pause.heap.used.bytes as u64 / USUAL_OBJECT_BYTES;
                    Error::GraphBudget { needed: Graph::bytes_for(objects, objects), budget }.into()
                }
                other => other,
            })
        })?;
        Ok((log, readying + pause))
    }

    /// Memory for the log, as page faults can more than double a graph's pause. Where nothing has been
    /// counted yet it goes by a guess, and takes no more than the log of a graph that fits the budget.
    fn reserve(&self, (objects, references): (u64, u64), budget: u64) -> Reserve {
        Reserve::new(match objects {
            0 => {
                let objects = self.direct.access.likely_live_bytes() as u64 / USUAL_OBJECT_BYTES;
                2 * objects.min(budget / Graph::bytes_for(1, 1))
            }
            _ if Graph::bytes_for(objects, references) > budget => 0,
            _ => objects + references,
        })
    }

    /// It returns the streams of excerpts beside the log.
    fn record<R: Reading>(
        &self,
        pause: &Pause,
        witnesses: Witnesses,
        wanted: &[Address],
        (stream, budget): (&(dyn Fn() -> Stream + Sync), usize),
        reading: impl Fn() -> R + Sync,
    ) -> Result<(GraphLog, Vec<Stream>), Failure> {
        let heap = pause.heap;
        let keys = Keys { start: heap.used.start, shift: heap.encoding.min_object_bytes.ilog2() };
        if keys.at(heap.used.extent()) > Stream::MAX_KEYS
            || heap.klasses.len() >= Stream::MAX_CLASSES
        {
            return Err(Failure::GraphSize);
        }
        let needed = &AtomicU64::new(0);
        let scribe = || Scribe {
            stream: stream(),
            reading: reading(),
            keys,
            loaders: Vec::new(),
            log: GraphLog::default(),
            needed,
            share: 0,
            budget: budget as u64,
        };
        let (mut scribes, marks) = trace::listen(pause, witnesses, &self.names, scribe)?;
        let mut log = std::mem::take(&mut scribes[0].log);

        let counts = scribes.iter().map(|it| it.stream.objects.max(it.stream.references));
        if counts.sum::<u64>() > Graph::MAX_COUNT {
            return Err(Failure::GraphSize);
        }
        let read = scribes.iter_mut().filter_map(|scribe| scribe.reading.streams());
        let (hashes, excerpts): (Vec<_>, Vec<_>) =
            read.map(|both| both.map(std::mem::take).into()).unzip();
        let mut kept = scribes.iter().map(|it| &it.stream).chain(&hashes).chain(&excerpts);
        if kept.any(|stream| stream.is_lost() && !stream.spills()) {
            return Err(Error::GraphBudget { needed: needed.load(Relaxed), budget }.into());
        }
        let loaders = scribes.iter().flat_map(|scribe| &scribe.loaders);
        log.loaders = loaders.filter_map(|&it| Some((pause.id(it)?, keys.of(it)))).collect();
        log.streams = scribes.into_iter().map(|scribe| scribe.stream).collect();
        log.keys = keys.at(heap.used.extent());
        log.classes = classes(pause, &marks, keys);
        // SAFETY: these are the slots of weak references.
        let referent = |&slot: &Address| unsafe { pause.referent(slot) }.map(|it| keys.of(it));
        log.wanted = wanted.iter().map(referent).collect();
        log.hashes = Some(hashes).filter(|hashes| !hashes.is_empty());
        Ok((log, excerpts))
    }
}

fn classes(pause: &Pause, marks: &Marks, keys: Keys) -> Vec<LoggedClass> {
    let heap = pause.heap;
    let indices = (0..=heap.klasses.len() as u32).map(ClassIndex);
    let mirror = |index| heap.mirror(heap.klasses.at(index)?).filter(|&it| marks.contains(it));
    let mirrors: Vec<_> = indices.clone().map(mirror).collect();
    let alive: Vec<_> = indices.filter(|index| mirrors[index.0 as usize].is_some()).collect();
    let class =
        |(id, mirror): (_, Option<_>)| LoggedClass { id, mirror: mirror.map(|it| keys.of(it)) };
    pause.ids(&alive).into_iter().zip(mirrors).map(class).collect()
}
