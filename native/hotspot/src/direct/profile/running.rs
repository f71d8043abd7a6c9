//! The profile that is taken in a window, on the caller's thread, while the application runs.
//!
//! What only the VM thread may read takes short pauses, none of which grows with the heap: one for
//! the roots, one for the ids of the classes, and some for the stacks of virtual threads.

use super::found::Found;
use super::source::{Profiled, Reached, World, traits};
use super::sweeper::Sweeper;
use super::{Paths, WantedSlots, address};
use crate::address::Address;
use crate::collector::Area;
use crate::direct::frontier::Frontier;
use crate::direct::pool::Pool;
use crate::direct::root_walk::RootWalk;
use crate::direct::tracer::Tracer;
use crate::direct::witness::Witness;
use crate::direct::{Copier, Direct};
use crate::heap::{Heap, RootSource, UsedMemory};
use crate::vm::Memory;
use crate::vm::jni_reference::slot_of;
use crate::walk::{Queue, Team};
use crate::window::{Moves, Visit};
use crate::{Failure, Limits};
use heapstats_analysis::Scope;
use heapstats_analysis::graph::{Key, Link};
use heapstats_analysis::profile::{
    self, Backlog, Bounds, ClassTraits, Counter, Label, Swept, Wanted, relocate,
};
use heapstats_jvmti::{ClassTable, Safepoint, Survey, Weak};
use jni::JNIEnv;
use jni::objects::GlobalRef;
use rustc_hash::FxHashSet;
use std::sync::atomic::AtomicUsize;
use std::time::{Duration, Instant};

/// A pause reads the stacks of virtual threads for so long. The application then runs as long.
const CHUNK_PAUSE: Duration = Duration::from_millis(2);

/// What the first pause leaves for the trace.
struct Start<'d> {
    heap: Heap<'d>,
    areas: Vec<Area>,
    traits: Vec<ClassTraits>,
    found: Found,
    wanted: Wanted,
}

struct Running<'r, 'w> {
    direct: &'r Direct,
    visit: &'r mut Visit<'w>,
    table: &'r ClassTable,
    jni: JNIEnv<'r>,
}

/// All that has addresses during a sweep.
struct Sweep<'r, 's, 'h> {
    reached: &'r mut Reached<'h>,
    backlog: &'r mut Backlog,
    tracer: Tracer<'s, Counter, Sweeper<'s>>,
}

/// A new array that only another new one holds. The trace must reach it, and its mark must follow it
/// through every young collection.
pub struct TraceCanary(GlobalRef);

impl TraceCanary {
    /// Makes it on the Java heap.
    pub fn new(jni: JNIEnv) -> heapstats_jvmti::Result<TraceCanary> {
        heapstats_jvmti::frame(jni, || {
            let outer = jni.new_object_array(1, "java/lang/Object", jni.new_byte_array(0)?)?;
            Ok(TraceCanary(jni.new_global_ref(outer)?))
        })
    }
}

impl Copier {
    /// As `profile`, during a `visit`. The time is that of all its pauses together. The cycle may
    /// unload classes of the paths, which can be named only as long as the survey lasts.
    pub fn profile_during<'j>(
        &self,
        mut visit: Visit,
        (table, jni): (&'j ClassTable, JNIEnv<'j>),
        (canary, wanted): (&TraceCanary, &[&Weak]),
        limits: Limits,
    ) -> Result<(Survey<'j>, Paths, Duration), Failure> {
        let mut world = Running { direct: &self.direct, visit: &mut visit, table, jni };
        let Start { heap, areas, traits, found, wanted } =
            self.start(&mut world, wanted, limits)?;
        let (team, bounds) =
            (&Team::new(Limits { threads: 1, ..limits }, 0), Bounds::within(limits.memory));
        team.spend(bounds.bytes());
        let reached = Reached::new(&heap, team, found)?;
        let mut source = Profiled::new(reached, &self.direct.roots, &areas, traits, world);
        let traced = profile::trace(&mut source, wanted, bounds)?;
        team.check()?;

        let (mut reached, met) = (source.reached, Vec::from_iter(traced.classes()));
        let canary_slot = slot_of(canary.0.as_obj());
        let finish = |reached: &mut Reached, _: &Safepoint| {
            // SAFETY: this is the VM thread, and the slot is that of a global reference.
            unsafe {
                reached.check_canary(canary_slot)?;
                Ok::<_, Failure>(self.direct.ids.at((table, &heap), None).of_classes(&met))
            }
        };
        let survey = visit.away(&mut reached, Reached::relocate, |_| table.survey(jni))?;
        let ids = visit.pause(&survey, (&mut reached, Reached::relocate), finish)??;
        Ok((survey, (traced, ids), visit.paused()))
    }

    /// Reads the roots and lists the classes, in one pause.
    fn start(
        &self,
        world: &mut Running,
        wanted: &[&Weak],
        limits: Limits,
    ) -> Result<Start<'_>, Failure> {
        let (direct, table, jni, window) =
            (&self.direct, world.table, world.jni, world.visit.window);
        let memory =
            Memory::open().map_err(|_| Failure::Doubt("it cannot read its own memory."))?;
        let (wanted, mut start) = (WantedSlots::of(wanted), None);
        let relocate = |start: &mut Option<Start>, moves: &Moves| {
            if let Some(start) = start {
                start.found.relocate(&|it| moves.of_key(it));
                start.wanted = start.wanted.relocated(&|it| moves.of_key(it));
            }
        };
        let ((), pause) = world.visit.away(&mut start, relocate, |start| {
            let survey = &table.survey(jni);
            let witness = Witness::new(survey)?;
            let witnesses = witness.slots();
            direct.pause(survey, Scope::Live, limits, |pause| {
                let mut roots = RootWalk::new(pause, witnesses, Some(&self.names));
                let found = Found::by(&mut roots);
                roots.check()?;
                let (mut encoding, mut used) = (pause.heap.encoding, pause.heap.used.clone());
                if let Some(range) = window.moving.get() {
                    // To follow its object, a mark must tell that object's very address.
                    encoding.min_object_bytes = encoding.alignment;
                    used = UsedMemory::all_of(range.clone());
                }
                // SAFETY: the heap is read only while the window is open, in which no class is
                // unloaded.
                let klasses = unsafe { direct.klasses.outlasting(&pause.heap.klasses, memory) };
                **start.lock() = Some(Start {
                    heap: Heap {
                        encoding,
                        layout: &direct.shapes,
                        klasses,
                        used,
                        referent_marks: None,
                    },
                    areas: pause.areas.iter().filter(|area| area.permanent).cloned().collect(),
                    traits: traits(pause.heap),
                    found,
                    wanted: wanted.read(pause),
                });
                Ok(())
            })
        })??;
        world.visit.add_pause(pause);
        Ok(start.expect("the pause has succeeded"))
    }
}

impl World for Running<'_, '_> {
    const IS_RUNNING: bool = true;

    fn expected(&self) -> Option<u64> {
        Some(self.visit.live_objects())
    }

    /// A chunk always waits for a sweep, so that one pause serves many.
    fn open_chunk(&mut self, _: &mut Found, _: Address) {}

    #[inline(always)]
    fn rest(&mut self, reached: &mut Reached, backlog: &mut Backlog) -> Result<(), Failure> {
        if !self.visit.must_rest() {
            return Ok(());
        }
        self.visit.rest(&mut (reached, backlog), |(reached, backlog), moves| {
            reached.relocate(moves);
            backlog.relocate(&|it| moves.of_key(it));
        })
    }

    fn sweep(
        &mut self,
        reached: &mut Reached,
        (holders, counter): (&[(Key, Label)], Counter),
        backlog: &mut Backlog,
        room: usize,
    ) -> Result<Swept, Failure> {
        let (heap, team, marks) = (reached.heap, reached.team, reached.marks.clone());
        let (pool, put_off, queue) =
            (Pool::new(Vec::new()), AtomicUsize::new(0), &mut Queue::new());
        let frontier =
            Frontier::new(heap, team, counter, Sweeper::new(backlog.wanted(), &put_off, room));
        let mut tracer = Tracer::new(heap, marks.bits(), pool.seat(true), frontier);
        holders.iter().for_each(|&(it, label)| tracer.follow_visited(address(it), label));
        let sweep = &mut Sweep { reached, backlog, tracer };
        loop {
            sweep.tracer.work_until(queue, || self.visit.must_rest())?;
            if !sweep.tracer.frontier.stack.is_empty() {
                self.visit.rest(sweep, Sweep::relocate)?;
            } else if sweep.tracer.sources.is_empty() {
                return Ok(std::mem::take(&mut sweep.tracer.frontier.listener.swept));
            } else {
                let (direct, table, jni) = (self.direct, self.table, self.jni);
                let open =
                    |sweep: &mut Sweep, safepoint: &Safepoint| sweep.open_chunks(direct, safepoint);
                let survey = self.visit.away(sweep, Sweep::relocate, |_| table.survey(jni))?;
                self.visit.pause(&survey, (sweep, Sweep::relocate), open)?;
                drop(survey);
                self.visit.away(sweep, Sweep::relocate, |_| std::thread::sleep(CHUNK_PAUSE))?;
            }
        }
    }
}

impl Sweep<'_, '_, '_> {
    fn relocate(&mut self, moves: &Moves) {
        let (now, frontier) = (&|it| moves.of_key(it), &mut self.tracer.frontier);
        self.reached.relocate(moves);
        self.backlog.relocate(now);
        frontier.listener.wanted = self.backlog.wanted();
        relocate(&mut frontier.listener.swept.special, |item| &mut item.0, now);
        relocate(&mut frontier.listener.swept.put_off, |item| &mut item.0, now);
        let start = frontier.start;
        frontier
            .stack
            .relocate(|offset| Some(moves.of(start.plus(offset))?.0.wrapping_sub(start.0)));
        self.tracer.sources.retain_mut(|(source, _)| match source {
            RootSource::StackChunk(chunk) => moves.of(*chunk).map(|it| *chunk = it).is_some(),
            _ => false,
        });
    }

    /// Queues what the frames of some chunks hold. It must run on the VM thread.
    fn open_chunks(&mut self, direct: &Direct, safepoint: &Safepoint) {
        let (start, context) = (Instant::now(), (safepoint, &direct.klasses, self.reached.heap));
        let (tracer, mut methods) = (&mut self.tracer, FxHashSet::default());
        while let Some((chunk, label)) = tracer.sources.pop() {
            let mut follow = |object| tracer.frontier.push(object, Link::JVM, None, label);
            // SAFETY: the chunk has been reached in this window, and its code is on its stack.
            unsafe {
                for code in direct.roots.open(context, chunk, |_, object| follow(object)) {
                    // The first chunk that has a method gets its constants.
                    if methods.insert(code) {
                        direct.roots.open(context, code, |_, object| follow(object));
                    }
                }
            }
            if start.elapsed() > CHUNK_PAUSE {
                break;
            }
        }
    }
}
