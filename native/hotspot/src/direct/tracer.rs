//! One thread's part of a trace.
//!
//! It works from a queue, so that each object and its mark are prefetched and no step waits for
//! memory. What the queue has no room for waits on a stack, from which other threads can get work.

use super::frontier::{Frontier, Listener, NO_HOLDER, OUTSIDE};
use super::marks::Bits;
use super::pool::{Seat, Work};
use super::task::Task;
use crate::Failure;
use crate::address::Address;
use crate::heap::{Heap, Kind, MAX_PLAIN_SLOTS, Object, Reader, RootSource};
use crate::walk::{AHEAD, Queue, Queued, Walked};
use heapstats_analysis::graph::Link;
use heapstats_analysis::{ClassIndex, Visitor};

/// A long array is read in slices of this many elements. With fewer, the number of the longest
/// array's last slice would not fit into a [`Task`].
const SLICE_ELEMENTS: usize = 1 << 8;
const STEPS_PER_ROUND: usize = 1 << 7;
const ROUNDS_PER_LOOK: usize = 1 << 5;
/// A round starts with at least this many in the queue, if the stack has them.
const FILLED: usize = STEPS_PER_ROUND + AHEAD;
/// A queue that is too full is cut to this length.
const SPILLED: usize = 512;
/// With fewer in the queue, waking another thread costs more than it saves.
const WORTH_SHARING: usize = 32;
/// An object may straddle two cache lines, so the address this far behind its header is prefetched
/// too.
const NEAR_BYTES: usize = 24;

pub(super) const NO_CLASS: &str = "a reference points at something that has no class.";

/// Sources of roots, each with the label of the object that has led to it.
pub(super) type Sources<V> = Vec<(RootSource, <V as Visitor>::Label)>;

/// A loader's classes mostly come in a row, and each leads to the same source.
fn add_source<Label>(sources: &mut Vec<(RootSource, Label)>, source: RootSource, label: Label) {
    if sources.last().is_none_or(|last| last.0 != source) {
        sources.push((source, label));
    }
}

pub(super) struct Tracer<'s, V: Visitor, L> {
    reader: Reader<'s>,
    pub(super) frontier: Frontier<'s, V, L>,
    marks: Bits<'s>,
    seat: Seat<'s, V::Label>,
    /// Those that it has found, and not yet passed to the VM thread.
    pub(super) sources: Sources<V>,
    /// How many of the reader's classes have had their loader kept alive.
    kept: usize,
}

impl<'s, V: Visitor, L: Listener<V::Label>> Tracer<'s, V, L> {
    pub(super) fn new(
        heap: &'s Heap<'s>,
        marks: Bits<'s>,
        seat: Seat<'s, V::Label>,
        frontier: Frontier<'s, V, L>,
    ) -> Self {
        Tracer { reader: Reader::new(heap), frontier, marks, seat, sources: Vec::new(), kept: 0 }
    }

    /// Works until the trace ends. Only on the VM thread is `open` ever called.
    pub(super) fn work(mut self, mut open: impl FnMut(&mut Self, Sources<V>)) -> (Walked<V>, L) {
        let queue = &mut Queue::new();
        while let Some(work) = self.seat.take() {
            match work {
                Work::Tasks(block) => self.frontier.stack.refill(block),
                Work::Sources(sources) => open(&mut self, sources),
            }
            if !self.drain(queue) {
                break;
            }
        }
        (Walked { visitor: self.frontier.visitor, met: self.reader.met }, self.frontier.listener)
    }

    /// Puts on the stack what an object refers to that has been marked and visited already.
    pub(super) fn follow_visited(&mut self, object: Address, label: V::Label) {
        let Some(object) = self.reader.checked_object(object) else {
            return self.frontier.team.fail(Failure::Doubt(NO_CLASS));
        };
        if object.shape.kind == Kind::ObjectArray {
            self.push_slices(&object, label, 0);
        } else {
            self.follow_fields(&object, label);
        }
    }

    /// Works on this thread alone, until nothing is left or it `must_stop`, which it asks every
    /// hundred objects. All that is left is then on the stack.
    pub(super) fn work_until(
        &mut self,
        queue: &mut Queue<V::Label>,
        mut must_stop: impl FnMut() -> bool,
    ) -> Result<(), Failure> {
        for round in 1usize.. {
            if (queue.len() == 0 && self.frontier.stack.is_empty())
                || must_stop()
                || (round.is_multiple_of(ROUNDS_PER_LOOK) && !self.frontier.team.goes_on())
            {
                break;
            }
            self.round(queue).map_err(Failure::Doubt)?;
        }
        self.frontier.spill(queue, 0);
        self.frontier.team.check()
    }

    /// Works until the queue and the stack are empty; false if the walk has failed.
    fn drain(&mut self, queue: &mut Queue<V::Label>) -> bool {
        loop {
            for _ in 0..ROUNDS_PER_LOOK {
                if queue.len() == 0 && self.frontier.stack.is_empty() {
                    return self.look_around();
                }
                if let Err(doubt) = self.round(queue) {
                    self.frontier.team.fail(Failure::Doubt(doubt));
                    return false;
                }
            }
            if self.seat.others_are_hungry() && queue.len() >= WORTH_SHARING {
                self.frontier.spill(queue, queue.len() / 2);
            }
            if !self.look_around() {
                return false;
            }
        }
    }

    /// Hands new sources of roots to the VM thread, and tasks to threads that have none. False if
    /// the walk has failed.
    #[inline(never)]
    pub(super) fn look_around(&mut self) -> bool {
        // An object keeps its class alive, and so all classes of that loader.
        let klasses = &self.reader.heap.klasses;
        let new = self.reader.met[self.kept..].iter().filter_map(|&index| klasses.at(index));
        let loaders = new.filter_map(|klass| klass.loader_data().map(RootSource::LoaderData));
        loaders.for_each(|source| add_source(&mut self.sources, source, V::Label::default()));
        self.kept = self.reader.met.len();

        let blocks =
            if self.seat.others_are_hungry() { self.frontier.stack.split() } else { vec![] };
        self.seat.give(blocks, &mut self.sources);
        self.frontier.listener.look_around();
        self.frontier.team.goes_on()
    }

    fn round(&mut self, queue: &mut Queue<V::Label>) -> Result<(), &'static str> {
        while queue.len() < FILLED {
            let Some(task) = self.frontier.stack.pop() else { break };
            let address = self.frontier.start.plus(task.offset());
            if let Some(slice) = task.as_slice() {
                let array = self.reader.checked_object(address).ok_or(NO_CLASS)?;
                self.frontier.listener.resume(task.offset());
                self.follow_slice(queue, &array, task.label, slice);
                break;
            }
            if queue.len() < AHEAD {
                address.prefetch();
                self.marks.prefetch(task.offset());
            }
            let holder = task.holder().map_or(NO_HOLDER, |class| class.0);
            queue.push_if(true, Queued { target: address, holder, label: task.label });
        }
        if queue.room() < MAX_PLAIN_SLOTS {
            self.frontier.spill(queue, SPILLED);
        }
        self.follow_plain(queue)?.map_or(Ok(()), |special| self.follow_special(queue, special))
    }

    /// The hot loop, which needs room for `MAX_PLAIN_SLOTS`. It stops at an object that is not
    /// plain, and returns that and its label, with its references still to follow.
    #[inline(never)]
    fn follow_plain(
        &mut self,
        queue: &mut Queue<V::Label>,
    ) -> Result<Option<(Address, V::Label)>, &'static str> {
        let (heap, marks, start) = (self.reader.heap, self.marks, self.frontier.start);
        let prefetch = |target: Address| {
            target.prefetch();
            target.plus(NEAR_BYTES).prefetch();
            marks.prefetch(target.0.wrapping_sub(start.0));
        };
        for _ in 0..STEPS_PER_ROUND {
            let Some(Queued { target: address, holder, label }) = queue.pop(prefetch) else {
                break;
            };
            let offset = address.0.wrapping_sub(start.0);
            let is_new = marks.mark(offset, &heap.used).ok_or(OUTSIDE)?;
            let is_counted = V::WANTS_REFERENCES && holder != NO_HOLDER;
            if !is_new && !is_counted {
                continue;
            }
            // SAFETY: only used memory gets a mark.
            let object = unsafe { self.reader.object(address) }.ok_or(NO_CLASS)?;
            let (class, bytes) = (object.shape.index(), object.bytes as u64);
            if is_counted {
                self.frontier.visitor.reference(label, ClassIndex(holder), class, bytes);
            }
            if is_new {
                let from = self.frontier.visitor.object(label, class, bytes);
                self.frontier.listener.object(offset, &object, from);
                if object.shape.kind != Kind::Plain {
                    return Ok(Some((address, from)));
                }
                if object.shape.references != 0 {
                    heap.each_plain_slot(&object, |is, to, link| {
                        self.frontier.enqueue(queue, (is, to, link), class.0, from)
                    });
                    if queue.room() < MAX_PLAIN_SLOTS {
                        break;
                    }
                }
            }
        }
        Ok(None)
    }

    fn follow_special(
        &mut self,
        queue: &mut Queue<V::Label>,
        (address, from): (Address, V::Label),
    ) -> Result<(), &'static str> {
        let heap = self.reader.heap;
        let object = self.reader.checked_object(address).filter(|it| heap.holds(it));
        let object = object.ok_or(NO_CLASS)?;
        if object.shape.kind == Kind::ObjectArray {
            self.push_slices(&object, from, 1);
            self.follow_slice(queue, &object, from, 0);
        } else {
            self.follow_fields(&object, from);
        }
        Ok(())
    }

    fn push_slices(&mut self, array: &Object, from: V::Label, first: usize) {
        let offset = array.address.0 - self.frontier.start.0;
        for slice in (first..self.reader.heap.length(array).div_ceil(SLICE_ELEMENTS)).rev() {
            self.frontier.stack.push(Task::slice(offset, slice, from));
        }
    }

    fn follow_fields(&mut self, object: &Object, from: V::Label) {
        let heap = self.reader.heap;
        if self.frontier.listener.takes_over(object, from) {
            return;
        }
        let (holder, team) = (Some(object.shape.index()), self.frontier.team);
        heap.each_reference(object, |to, link| {
            let is_weaker = link == Link::SOFT || link == Link::FINAL;
            if !(is_weaker && self.frontier.listener.puts_off(team, to, link, from)) {
                self.frontier.push(to, link, holder, from);
            }
        });
        self.frontier.listener.special(heap, object);
        let source = match object.shape.kind {
            Kind::StackChunk => Some(RootSource::StackChunk(object.address)),
            _ => heap.loader_data_held_by(object).map(RootSource::LoaderData),
        };
        source.inspect(|&source| add_source(&mut self.sources, source, from));
    }

    #[inline(never)]
    fn follow_slice(
        &mut self,
        queue: &mut Queue<V::Label>,
        array: &Object,
        from: V::Label,
        slice: usize,
    ) {
        if queue.room() < SLICE_ELEMENTS {
            self.frontier.spill(queue, SPILLED);
        }
        let (first, holder) = (slice * SLICE_ELEMENTS, array.shape.index().0);
        self.reader.heap.each_element(array, first..first + SLICE_ELEMENTS, |is, to, link| {
            self.frontier.enqueue(queue, (is, to, link), holder, from)
        });
    }
}
