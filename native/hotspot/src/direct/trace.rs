//! Follows references from the roots, as a full collection would.
//!
//! A reference is marked when it leaves the stack, not when it enters. So both its mark and its
//! header can be prefetched, and no step waits for memory.

use super::marks::{Bits, Marks};
use super::pause::Pause;
use super::pool::{Pool, Seat, Work};
use super::task::{MAX_CLASSES, MAX_HEAP_BYTES, Stack, Task};
use super::witness::Witnesses;
use crate::Failure;
use crate::address::Address;
use crate::heap::{Heap, Holder, Kind, Object, Reader};
use crate::walk::{Ring, Scanner, Team, Walked};
use heapstats_analysis::graph::Link;
use heapstats_analysis::{ClassIndex, Visitor};
use rustc_hash::FxHashSet;

const SLICE_ELEMENTS: usize = 1 << 10;
const STEPS_PER_LOOK: usize = 1 << 11;

const OUTSIDE: &str = "a reference points outside the heap.";
const NO_CLASS: &str = "a reference points at something that has no class.";

/// Hears of each object and reference. Offsets are from the start of the used heap.
pub(super) trait Recorder: Send {
    /// An object that is met for the first time. Its references follow.
    #[inline(always)]
    fn object(&mut self, _offset: usize, _object: &Object) {}

    /// The same object, if it is not plain.
    #[inline(always)]
    fn special(&mut self, _heap: &Heap, _object: &Object) {}

    /// More references of an earlier object follow.
    #[inline(always)]
    fn resume(&mut self, _offset: usize) {}

    #[inline(always)]
    fn reference(&mut self, _offset: usize, _link: Link) {}

    /// Every few thousand objects.
    fn look_around(&mut self) {}
}

impl Recorder for () {}

/// Counts what is reachable.
pub(super) fn count<V: Visitor>(
    pause: &Pause,
    mut witnesses: Witnesses,
) -> Result<(Walked<V>, Marks), Failure> {
    let mut opened = FxHashSet::default();
    let open = |frontier: &mut Frontier<()>, holder| {
        let root = |slot, object| {
            witnesses.see(slot);
            frontier.follow(object, None);
        };
        // SAFETY: holders come from the roots and from live objects of this pause.
        if opened.insert(holder) { unsafe { pause.open(holder, root) } } else { Vec::new() }
    };
    let (walked, _, marks) = run(pause, || (), open)?;
    witnesses.check()?;
    let permanent = unmarked_permanent(pause, &marks)?;
    Ok(([walked, permanent].into_iter().collect(), marks))
}

/// `open` runs on the VM thread, for [`Holder::Globals`] first, and may get a holder again. It
/// returns the holders that are alive in turn.
pub(super) fn run<V: Visitor, R: Recorder>(
    pause: &Pause,
    recorder: impl Fn() -> R + Sync,
    mut open: impl FnMut(&mut Frontier<R>, Holder) -> Vec<Holder>,
) -> Result<(Walked<V>, Vec<R>, Marks), Failure> {
    let (heap, team) = (pause.heap, pause.team);
    if heap.used.extent() > MAX_HEAP_BYTES || heap.klasses.len() > MAX_CLASSES {
        return Err(Failure::Doubt("the heap has more than 8 TB or 8 million classes."));
    }
    let Some(marks) = Marks::new(heap, team) else { return Err(team.check().unwrap_err()) };
    let pool = Pool::new(vec![Holder::Threads, Holder::JniGlobals, Holder::Globals]);
    let tracer = |is_vm_thread| {
        Tracer::<V, R>::new(heap, team, marks.bits(), pool.seat(is_vm_thread), recorder())
    };
    let open_all = |tracer: &mut Tracer<V, R>, mut holders: Vec<Holder>| {
        while let Some(holder) = holders.pop() {
            holders.extend(open(&mut tracer.frontier, holder));
            if !tracer.look_around() {
                return;
            }
        }
    };
    let own = || tracer(true).work(open_all);
    let threads: Vec<_> = team.run(own, || tracer(false).work(|_, _| unreachable!()))?;
    let (walked, recorders): (Vec<_>, _) = threads.into_iter().unzip();
    Ok((walked.into_iter().collect(), recorders, marks))
}

/// The objects that no collection frees and that the trace did not reach.
fn unmarked_permanent<V: Visitor>(pause: &Pause, marks: &Marks) -> Result<Walked<V>, Failure> {
    let mut scanner = Scanner::<V>::new(pause.heap, pause.team);
    for area in pause.areas.iter().filter(|area| area.permanent) {
        scanner.each_object(area, |scanner, object| {
            if !marks.contains(object.address) {
                scanner.visitor.object(object.shape.index(), object.bytes as u64);
            }
        });
    }
    pause.team.check().map(|()| scanner.finish())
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
            self.recorder.reference(offset, link);
        }
    }

    /// Follows references that the JVM has on behalf of `owner`.
    pub(super) fn push_all(&mut self, owner: Address, targets: &[Address]) {
        self.recorder.resume(owner.0 - self.start.0);
        targets.iter().for_each(|&target| self.push(target, Link::JVM, None));
    }
}

struct Tracer<'s, V, R> {
    reader: Reader<'s>,
    visitor: V,
    frontier: Frontier<'s, R>,
    marks: Bits<'s>,
    seat: Seat<'s>,
    /// Found, and not yet passed to the VM thread.
    holders: Vec<Holder>,
    /// How many of the reader's classes have had their loader kept alive.
    kept: usize,
}

impl<'s, V: Visitor, R: Recorder> Tracer<'s, V, R> {
    fn new(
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

    fn work(mut self, mut open: impl FnMut(&mut Self, Vec<Holder>)) -> (Walked<V>, R) {
        while let Some(work) = self.seat.take() {
            match work {
                Work::Tasks(block) => self.frontier.stack.refill(block),
                Work::Holders(holders) => open(&mut self, holders),
            }
            if !self.drain() {
                break;
            }
        }
        (Walked { visitor: self.visitor, met: self.reader.met }, self.frontier.recorder)
    }

    /// Works until the stack is empty; false if the walk has failed.
    fn drain(&mut self) -> bool {
        let mut ring = Ring::<Task>::default();
        loop {
            for _ in 0..STEPS_PER_LOOK {
                while !ring.is_full() {
                    let Some(task) = self.frontier.stack.pop() else { break };
                    self.marks.prefetch(task.offset());
                    self.frontier.start.plus(task.offset()).prefetch();
                    ring.push(task);
                }
                let Some(task) = ring.pop() else { return self.look_around() };
                if self.step(task).is_none() {
                    self.frontier.team.fail(Failure::Doubt(NO_CLASS));
                    return false;
                }
            }
            if !self.look_around() {
                return false;
            }
        }
    }

    /// Passes on what others need; false if the walk has failed.
    #[inline(never)]
    fn look_around(&mut self) -> bool {
        // An object keeps its class alive, and so all classes of that loader.
        let klasses = &self.reader.heap.klasses;
        let new = self.reader.met[self.kept..].iter().filter_map(|&index| klasses.at(index));
        self.holders.extend(new.filter_map(|klass| klass.loader_data().map(Holder::LoaderData)));
        self.kept = self.reader.met.len();

        let blocks =
            if self.seat.others_are_hungry() { self.frontier.stack.split() } else { vec![] };
        self.seat.give(blocks, &mut self.holders);
        self.frontier.recorder.look_around();
        self.frontier.team.goes_on()
    }

    /// `None` if the task's address holds no object.
    #[inline(always)]
    fn step(&mut self, task: Task) -> Option<()> {
        let address = self.frontier.start.plus(task.offset());
        if let Some(slice) = task.as_slice() {
            let array = self.reader.checked_object(address)?;
            self.frontier.recorder.resume(task.offset());
            self.follow_slice(&array, slice);
            return Some(());
        }
        let is_new = self.marks.mark(task.offset());
        let holder = task.holder().filter(|_| V::WANTS_REFERENCES);
        if !is_new && holder.is_none() {
            return Some(());
        }
        let object = self.reader.checked_object(address)?;
        if let Some(holder) = holder {
            self.visitor.reference(holder, object.shape.index(), object.bytes as u64);
        }
        if is_new {
            self.visitor.object(object.shape.index(), object.bytes as u64);
            self.frontier.recorder.object(task.offset(), &object);
            if object.shape.kind != Kind::Plain {
                return self.follow_special(object);
            }
            let holder = Self::holder(&object);
            self.reader
                .heap
                .each_plain_field(&object, |to, link| self.frontier.push(to, link, holder));
        }
        Some(())
    }

    #[inline(always)]
    fn holder(object: &Object) -> Option<ClassIndex> {
        V::WANTS_REFERENCES.then_some(object.shape.index())
    }

    #[inline(never)]
    fn follow_special(&mut self, object: Object) -> Option<()> {
        let heap = self.reader.heap;
        heap.holds(&object).then_some(())?;
        if object.shape.kind == Kind::ObjectArray {
            let offset = object.address.0 - self.frontier.start.0;
            let slices = heap.length(&object).div_ceil(SLICE_ELEMENTS);
            (1..slices)
                .rev()
                .for_each(|slice| self.frontier.stack.push(Task::slice(offset, slice)));
            self.follow_slice(&object, 0);
            return Some(());
        }
        let holder = Self::holder(&object);
        heap.each_reference(&object, |to, link| self.frontier.push(to, link, holder));
        self.frontier.recorder.special(heap, &object);
        self.holders.extend(match object.shape.kind {
            Kind::StackChunk => Some(Holder::StackChunk(object.address)),
            _ => heap.loader_data_held_by(&object).map(Holder::LoaderData),
        });
        Some(())
    }

    fn follow_slice(&mut self, array: &Object, slice: usize) {
        let (first, holder) = (slice * SLICE_ELEMENTS, Self::holder(array));
        let elements = first..first + SLICE_ELEMENTS;
        self.reader
            .heap
            .each_element(array, elements, |to, link| self.frontier.push(to, link, holder));
    }
}
