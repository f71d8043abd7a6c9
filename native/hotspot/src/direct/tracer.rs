//! One thread's part of a trace.
//!
//! It works from a queue, so that each object and its mark are prefetched and no step waits for
//! memory. What the queue has no room for waits on a stack, from which other threads can get work.

use super::marks::Bits;
use super::pool::{Seat, Work};
use super::task::{Stack, Task};
use crate::Failure;
use crate::address::Address;
use crate::heap::{Heap, Kind, MAX_PLAIN_SLOTS, Object, Reader, RootSource};
use crate::walk::{AHEAD, Queue, Team, Walked};
use heapstats_analysis::graph::Link;
use heapstats_analysis::{ClassIndex, Visitor};

/// The least with which the longest array's last slice has a number in a [`Task`].
const SLICE_ELEMENTS: usize = 1 << 8;
const STEPS_PER_ROUND: usize = 1 << 7;
const ROUNDS_PER_LOOK: usize = 1 << 5;
/// A round starts with at least this many in the queue, if the stack has them.
const FILLED: usize = STEPS_PER_ROUND + AHEAD;
/// A queue that is too full is cut to this length.
const SPILLED: usize = 512;
/// With fewer in the queue, waking another thread costs more than it saves.
const WORTH_SHARING: usize = 32;
/// In the queue, for a reference that is not to be counted.
const NO_HOLDER: u32 = u32::MAX;
/// Fields this far from the header are prefetched with it.
const NEAR_BYTES: usize = 24;

const OUTSIDE: &str = "a reference points outside the heap.";
const NO_CLASS: &str = "a reference points at something that has no class.";

/// Hears of each object and reference. Offsets are from the start of the used heap.
pub(super) trait Recorder: Send {
    /// Whether it takes over the referent of a soft reference, which the trace then leaves alone.
    #[inline(always)]
    fn puts_off_soft(&mut self, _team: &Team, _referent: Address) -> bool {
        false
    }

    /// An object that is met for the first time. Its references follow.
    #[inline(always)]
    fn object(&mut self, _offset: usize, _object: &Object) {}

    /// The same object, if it is not plain.
    #[inline(always)]
    fn special(&mut self, _heap: &Heap, _object: &Object) {}

    /// More references of an earlier object follow.
    #[inline(always)]
    fn resume(&mut self, _offset: usize) {}

    /// It is to be left out unless it `is_real`.
    #[inline(always)]
    fn reference(&mut self, _is_real: bool, _offset: usize, _link: Link) {}

    /// Every few thousand objects.
    fn look_around(&mut self) {}
}

impl Recorder for () {}

/// Keeps the referents of soft references for later, in place of following them.
#[derive(Default)]
pub(super) struct SoftReferents(pub(super) Vec<Address>);

impl Recorder for SoftReferents {
    fn puts_off_soft(&mut self, team: &Team, referent: Address) -> bool {
        // A vector has up to twice the room that it uses.
        self.0.extend(team.spend(2 * size_of::<Address>()).then_some(referent));
        true
    }
}

/// The references still to follow.
pub(super) struct Frontier<'s, R> {
    stack: Stack<'s>,
    start: Address,
    extent: usize,
    team: &'s Team,
    recorder: R,
}

impl<R: Recorder> Frontier<'_, R> {
    /// Follows a reference without recording it. `None` if it has failed the walk.
    #[inline(always)]
    pub(super) fn follow(&mut self, target: Address, holder: Option<ClassIndex>) -> Option<usize> {
        let offset = target.0.wrapping_sub(self.start.0);
        if offset >= self.extent {
            self.team.fail(Failure::Doubt(OUTSIDE));
            return None;
        }
        self.stack.push(Task::reference(offset, holder));
        Some(offset)
    }

    #[inline(always)]
    fn push(&mut self, target: Address, link: Link, holder: Option<ClassIndex>) {
        if let Some(offset) = self.follow(target, holder) {
            self.recorder.reference(true, offset, link);
        }
    }

    /// As `push` if it `is_real`, by way of the queue, which must have room.
    #[inline(always)]
    fn enqueue(
        &mut self,
        queue: &mut Queue,
        (is_real, target, link): (bool, Address, Link),
        holder: u32,
    ) {
        queue.push_if(is_real, target, holder);
        self.recorder.reference(is_real, target.0.wrapping_sub(self.start.0), link);
    }

    /// Moves the newest to the stack, until `length` are left.
    fn spill(&mut self, queue: &mut Queue, length: usize) {
        for _ in length..queue.len() {
            let Some((target, holder)) = queue.pop_newest() else { return };
            self.follow(target, (holder != NO_HOLDER).then_some(ClassIndex(holder)));
        }
    }

    /// Follows references that the JVM has on behalf of `owner`.
    pub(super) fn push_all(&mut self, owner: Address, targets: &[Address]) {
        self.recorder.resume(owner.0 - self.start.0);
        targets.iter().for_each(|&target| self.push(target, Link::JVM, None));
    }
}

pub(super) struct Tracer<'s, V, R> {
    reader: Reader<'s>,
    visitor: V,
    pub(super) frontier: Frontier<'s, R>,
    marks: Bits<'s>,
    seat: Seat<'s>,
    /// Found, and not yet passed to the VM thread.
    holders: Vec<RootSource>,
    /// How many of the reader's classes have had their loader kept alive.
    kept: usize,
}

impl<'s, V: Visitor, R: Recorder> Tracer<'s, V, R> {
    pub(super) fn new(
        heap: &'s Heap<'s>,
        team: &'s Team,
        marks: Bits<'s>,
        seat: Seat<'s>,
        recorder: R,
    ) -> Self {
        let (start, extent) = (heap.used.start, heap.used.extent());
        let frontier = Frontier { stack: Stack::new(team), start, extent, team, recorder };
        let (reader, visitor) = (Reader::new(heap), V::default());
        Tracer { reader, visitor, frontier, marks, seat, holders: Vec::new(), kept: 0 }
    }

    pub(super) fn work(
        mut self,
        mut open: impl FnMut(&mut Self, Vec<RootSource>),
    ) -> (Walked<V>, R) {
        let queue = &mut Queue::new();
        while let Some(work) = self.seat.take() {
            match work {
                Work::Tasks(block) => self.frontier.stack.refill(block),
                Work::Holders(holders) => open(&mut self, holders),
            }
            if !self.drain(queue) {
                break;
            }
        }
        (Walked { visitor: self.visitor, met: self.reader.met }, self.frontier.recorder)
    }

    /// Works until the queue and the stack are empty; false if the walk has failed.
    fn drain(&mut self, queue: &mut Queue) -> bool {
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

    /// Passes on what others need; false if the walk has failed.
    #[inline(never)]
    pub(super) fn look_around(&mut self) -> bool {
        // An object keeps its class alive, and so all classes of that loader.
        let klasses = &self.reader.heap.klasses;
        let new = self.reader.met[self.kept..].iter().filter_map(|&index| klasses.at(index));
        self.holders
            .extend(new.filter_map(|klass| klass.loader_data().map(RootSource::LoaderData)));
        self.kept = self.reader.met.len();

        let blocks =
            if self.seat.others_are_hungry() { self.frontier.stack.split() } else { vec![] };
        self.seat.give(blocks, &mut self.holders);
        self.frontier.recorder.look_around();
        self.frontier.team.goes_on()
    }

    fn round(&mut self, queue: &mut Queue) -> Result<(), &'static str> {
        while queue.len() < FILLED {
            let Some(task) = self.frontier.stack.pop() else { break };
            let address = self.frontier.start.plus(task.offset());
            if let Some(slice) = task.as_slice() {
                let array = self.reader.checked_object(address).ok_or(NO_CLASS)?;
                self.frontier.recorder.resume(task.offset());
                self.follow_slice(queue, &array, slice);
                break;
            }
            if queue.len() < AHEAD {
                address.prefetch();
                self.marks.prefetch(task.offset());
            }
            queue.push_if(true, address, task.holder().map_or(NO_HOLDER, |class| class.0));
        }
        if queue.room() < MAX_PLAIN_SLOTS {
            self.frontier.spill(queue, SPILLED);
        }
        self.follow_plain(queue)?.map_or(Ok(()), |special| self.follow_special(queue, special))
    }

    /// The hot loop, which needs room for `MAX_PLAIN_SLOTS`. It stops at an object that is not
    /// plain, and returns that with its references still to follow.
    #[inline(never)]
    fn follow_plain(&mut self, queue: &mut Queue) -> Result<Option<Address>, &'static str> {
        let (heap, marks, start) = (self.reader.heap, self.marks, self.frontier.start);
        let prefetch = |target: Address| {
            target.prefetch();
            target.plus(NEAR_BYTES).prefetch();
            marks.prefetch(target.0.wrapping_sub(start.0));
        };
        for _ in 0..STEPS_PER_ROUND {
            let Some((address, holder)) = queue.pop(prefetch) else { break };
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
                self.visitor.reference(ClassIndex(holder), class, bytes);
            }
            if is_new {
                self.visitor.object(class, bytes);
                self.frontier.recorder.object(offset, &object);
                if object.shape.kind != Kind::Plain {
                    return Ok(Some(address));
                }
                if object.shape.references != 0 {
                    heap.each_plain_slot(&object, |is, to, link| {
                        self.frontier.enqueue(queue, (is, to, link), class.0)
                    });
                    if queue.room() < MAX_PLAIN_SLOTS {
                        break;
                    }
                }
            }
        }
        Ok(None)
    }

    fn follow_special(&mut self, queue: &mut Queue, address: Address) -> Result<(), &'static str> {
        let heap = self.reader.heap;
        let object = self.reader.checked_object(address).filter(|it| heap.holds(it));
        let object = object.ok_or(NO_CLASS)?;
        if object.shape.kind == Kind::ObjectArray {
            let offset = object.address.0 - self.frontier.start.0;
            for slice in (1..heap.length(&object).div_ceil(SLICE_ELEMENTS)).rev() {
                self.frontier.stack.push(Task::slice(offset, slice));
            }
            self.follow_slice(queue, &object, 0);
            return Ok(());
        }
        let holder = Some(object.shape.index());
        heap.each_reference(&object, |to, link| {
            if link != Link::SOFT || !self.frontier.recorder.puts_off_soft(self.frontier.team, to) {
                self.frontier.push(to, link, holder);
            }
        });
        self.frontier.recorder.special(heap, &object);
        self.holders.extend(match object.shape.kind {
            Kind::StackChunk => Some(RootSource::StackChunk(object.address)),
            _ => heap.loader_data_held_by(&object).map(RootSource::LoaderData),
        });
        Ok(())
    }

    #[inline(never)]
    fn follow_slice(&mut self, queue: &mut Queue, array: &Object, slice: usize) {
        if queue.room() < SLICE_ELEMENTS {
            self.frontier.spill(queue, SPILLED);
        }
        let (first, holder) = (slice * SLICE_ELEMENTS, array.shape.index().0);
        self.reader.heap.each_element(array, first..first + SLICE_ELEMENTS, |is, to, link| {
            self.frontier.enqueue(queue, (is, to, link), holder)
        });
    }
}
