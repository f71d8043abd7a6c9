//! `LIVE`: follows references from the roots, as a full collection would.
//!
//! A reference is marked when it leaves the stack, not when it enters. So both its mark and its
//! header can be prefetched, and no step waits for memory.

use super::marks::{Bits, Marks};
use super::pause::Pause;
use super::pool::{Pool, Seat, Work};
use super::task::{MAX_CLASSES, MAX_HEAP_BYTES, Stack, Task};
use crate::Failure;
use crate::address::Address;
use crate::heap::{Heap, Holder, Kind, Object, Reader};
use crate::walk::{Ring, Scanner, Team, Walked};
use heapstats_analysis::{ClassIndex, Visitor};
use rustc_hash::FxHashSet;

const SLICE_ELEMENTS: usize = 1 << 10;
const STEPS_PER_LOOK: usize = 1 << 11;

const OUTSIDE: &str = "a reference points outside the heap.";
const NO_CLASS: &str = "a reference points at something that has no class.";

pub(super) fn run<V: Visitor>(
    pause: &Pause,
    witnesses: [Address; 2],
) -> Result<(Walked<V>, Marks), Failure> {
    let (heap, team) = (pause.heap, pause.team);
    if heap.used.extent() > MAX_HEAP_BYTES || heap.klasses.len() > MAX_CLASSES {
        return Err(Failure::Doubt("the heap has more than 8 TB or 8 million classes."));
    }
    let Some(marks) = Marks::new(heap, team) else { return Err(team.check().unwrap_err()) };
    let pool = Pool::new(vec![Holder::Threads, Holder::Globals]);
    let tracer = |is_vm_thread| Tracer::<V>::new(heap, team, marks.bits(), pool.seat(is_vm_thread));

    let (mut opened, mut witnessed) = (FxHashSet::default(), [false; 2]);
    let open = |tracer: &mut Tracer<V>, mut holders: Vec<Holder>| {
        while let Some(holder) = holders.pop() {
            if !opened.insert(holder) {
                continue;
            }
            let root = |slot, object| {
                (0..2).for_each(|index| witnessed[index] |= slot == witnesses[index]);
                tracer.frontier.push(object, None);
            };
            // SAFETY: holders come from the roots and from live objects of this pause.
            holders.extend(unsafe { pause.open(holder, root) });
            if !tracer.look_around() {
                return;
            }
        }
    };
    let own = || tracer(true).work(open);
    let walked: Walked<V> = team.run(own, || tracer(false).work(|_, _| unreachable!()))?;
    if witnessed != [true; 2] {
        return Err(Failure::Doubt("a known JNI reference is not among the roots."));
    }
    let permanent = unmarked_permanent(pause, &marks)?;
    Ok(([walked, permanent].into_iter().collect(), marks))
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
struct Frontier<'s> {
    stack: Stack<'s>,
    start: Address,
    extent: usize,
    team: &'s Team,
}

impl Frontier<'_> {
    #[inline(always)]
    fn push(&mut self, target: Address, holder: Option<ClassIndex>) {
        match target.0.wrapping_sub(self.start.0) {
            offset if offset < self.extent => self.stack.push(Task::reference(offset, holder)),
            _ => self.team.fail(Failure::Doubt(OUTSIDE)),
        }
    }
}

struct Tracer<'s, V> {
    reader: Reader<'s>,
    visitor: V,
    frontier: Frontier<'s>,
    marks: Bits<'s>,
    seat: Seat<'s>,
    /// Found, and not yet passed to the VM thread.
    holders: Vec<Holder>,
    /// How many of the reader's classes have had their loader kept alive.
    kept: usize,
}

impl<'s, V: Visitor> Tracer<'s, V> {
    fn new(heap: &'s Heap<'s>, team: &'s Team, marks: Bits<'s>, seat: Seat<'s>) -> Self {
        let (start, extent) = (heap.used.start, heap.used.extent());
        let frontier = Frontier { stack: Stack::new(team), start, extent, team };
        let (reader, visitor) = (Reader::new(heap), V::default());
        Tracer { reader, visitor, frontier, marks, seat, holders: Vec::new(), kept: 0 }
    }

    fn work(mut self, mut open: impl FnMut(&mut Self, Vec<Holder>)) -> Walked<V> {
        while let Some(work) = self.seat.take() {
            match work {
                Work::Tasks(block) => self.frontier.stack.refill(block),
                Work::Holders(holders) => open(&mut self, holders),
            }
            if !self.drain() {
                break;
            }
        }
        Walked { visitor: self.visitor, met: self.reader.met }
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
        self.frontier.team.goes_on()
    }

    /// `None` if the task's address holds no object.
    #[inline(always)]
    fn step(&mut self, task: Task) -> Option<()> {
        let address = self.frontier.start.plus(task.offset());
        if let Some(slice) = task.as_slice() {
            let array = self.reader.checked_object(address)?;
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
            if object.shape.kind != Kind::Plain {
                return self.follow_special(object);
            }
            let holder = Self::holder(&object);
            self.reader.heap.each_plain_field(&object, |target| self.frontier.push(target, holder));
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
        heap.each_reference(&object, |target| self.frontier.push(target, holder));
        self.holders.extend(match object.shape.kind {
            Kind::StackChunk => Some(Holder::StackChunk(object.address)),
            _ => heap.loader_data_held_by(&object).map(Holder::LoaderData),
        });
        Some(())
    }

    fn follow_slice(&mut self, array: &Object, slice: usize) {
        let (first, holder) = (slice * SLICE_ELEMENTS, Self::holder(array));
        let elements = first..first + SLICE_ELEMENTS;
        self.reader.heap.each_element(array, elements, |target| self.frontier.push(target, holder));
    }
}
