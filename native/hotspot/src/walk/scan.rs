//! Counts the objects of areas.
//!
//! Where each object is found from the one before, that takes a chain of loads, each waiting for
//! the last. So a thread goes through several areas in turn, a step in each, and the chains overlap.

use super::{AHEAD, Queue, Queued, Team, Walked};
use crate::Failure;
use crate::address::Address;
use crate::collector::{Area, Walk};
use crate::heap::{Heap, Kind, MAX_PLAIN_SLOTS, Object, Reader};
use crate::vm::closure::with_callback;
use heapstats_analysis::graph::Link;
use heapstats_analysis::{ClassIndex, Visitor};
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many areas one thread scans in turn.
const LANES: usize = 6;
/// Each lane advances one object in turn, so a long area would go on long after the others have
/// ended. An area of more bytes than this is therefore scanned alone.
const MAX_LANE_BYTES: usize = 32 << 20;
const ROUNDS_PER_LOOK: usize = 1 << 14;
const PREFETCH_BYTES: usize = 512;
/// A longer array's references are counted this many at a time.
const SLICE_ELEMENTS: usize = 1 << 12;
/// References are counted in batches, soon enough that their neighbours are still in the cache.
const BATCH: usize = 128;

const NO_CLASS: &str = "the heap has something that has no class.";
const OVERRUN: &str = "an object runs past the end of its area.";

/// What a thread takes at a time.
enum Share<'a> {
    Lanes(Vec<Range<Address>>),
    Area(&'a Area),
}

/// Counts `areas` on all of the team's threads, each with a fork of `visitor`. The world must stand
/// still.
pub(crate) fn scan<V: Visitor>(
    heap: &Heap,
    team: &Team,
    areas: &[Area],
    visitor: &V,
) -> Result<Walked<V>, Failure> {
    let (shares, next) = (shares(areas), AtomicUsize::new(0));
    let work = || {
        let mut scanner = Scanner::new(heap, team, visitor.fork());
        while let Some(share) = shares.get(next.fetch_add(1, Relaxed)).filter(|_| team.goes_on()) {
            match share {
                // Left to itself, the compiler makes a call for each object if references count.
                Share::Lanes(lanes) => scanner.parse(
                    lanes.clone(),
                    #[inline(always)]
                    |it, object| it.count(object),
                ),
                Share::Area(area) => scanner.each_object(area, Scanner::count),
            }
            while scanner.settle() && team.goes_on() {}
        }
        scanner.finish()
    };
    team.run(work, work)
}

/// Divides `areas` into shares. The longest come first, so that the threads end together.
fn shares(areas: &[Area]) -> Vec<Share<'_>> {
    let bytes = |span: &Range<Address>| span.end.0 - span.start.0;
    let (parsable, others): (Vec<_>, Vec<_>) =
        areas.iter().partition(|area| matches!(area.walk, Walk::Parse));
    let mut spans: Vec<_> = parsable.into_iter().map(|area| area.span.clone()).collect();
    spans.sort_by_key(|span| Reverse(bytes(span)));
    let (long, short) = spans.split_at(spans.partition_point(|span| bytes(span) > MAX_LANE_BYTES));

    let lanes = long.chunks(1).chain(short.chunks(LANES)).map(|lanes| Share::Lanes(lanes.to_vec()));
    lanes.chain(others.into_iter().map(Share::Area)).collect()
}

/// Moves the lane's start past its first object, and says whether that was its last.
#[inline(always)]
fn step(lane: &mut Range<Address>, object: &Object) -> Result<bool, &'static str> {
    // Two cache lines are prefetched, or a step over a longer object would skip a line that has a
    // header.
    lane.start.plus(PREFETCH_BYTES).prefetch();
    lane.start.plus(PREFETCH_BYTES + 64).prefetch();
    lane.start = lane.start.plus(object.bytes);
    if lane.start < lane.end {
        return Ok(false);
    }
    if lane.start == lane.end { Ok(true) } else { Err(OVERRUN) }
}

/// One thread's count.
pub(crate) struct Scanner<'s, V: Visitor> {
    reader: Reader<'s>,
    pub(crate) visitor: V,
    team: &'s Team,
    /// The references that are not yet counted.
    references: Queue<V::Label>,
    /// Long arrays, each with its label and the first element that is not yet counted.
    arrays: Vec<(Object, V::Label, usize)>,
    /// The last object that a mark has led to, which may reach into the next area.
    last: Range<Address>,
}

impl<'s, V: Visitor> Scanner<'s, V> {
    pub(crate) fn new(heap: &'s Heap<'s>, team: &'s Team, visitor: V) -> Self {
        let reader = Reader::new(heap);
        Scanner {
            reader,
            visitor,
            team,
            references: Queue::new(),
            arrays: Vec::new(),
            last: Range::default(),
        }
    }

    /// Call it only after `settle` has returned false, or references would be missing.
    pub(crate) fn finish(self) -> Walked<V> {
        Walked { visitor: self.visitor, met: self.reader.met }
    }

    pub(crate) fn each_object(&mut self, area: &Area, mut each: impl FnMut(&mut Self, Object)) {
        let span = area.span.clone();
        let least = if let Walk::MarkedChunks(_, least) = area.walk { least } else { 0 };

        let mut found = |address: Address| {
            // CMS puts marks inside new objects. When an evacuation fails, JDK 17's G1 leaves old marks
            // inside the objects that stay.
            if self.last.contains(&address) {
                return;
            }
            address.plus(PREFETCH_BYTES).prefetch();
            // SAFETY: the collector says that an object is there.
            match unsafe { self.reader.object(address) } {
                Some(object) => {
                    self.last = address..address.plus(object.bytes.max(least));
                    each(self, object);
                }
                None => self.team.fail(Failure::Doubt(NO_CLASS)),
            }
        };
        match area.walk {
            Walk::Iterate(None, _) => self.team.fail(Failure::NeedsSymbols),
            Walk::Iterate(Some(iterate), region) => {
                // SAFETY: see `Walk::Iterate`.
                with_callback(found, |closure| _ = unsafe { iterate.call([region, closure]) })
            }
            Walk::Marked(bitmap) | Walk::MarkedChunks(bitmap, _) => {
                // SAFETY: the collector's bitmap covers its used areas.
                unsafe { bitmap.each_marked(span, found) }
            }
            Walk::First => found(span.start),
            Walk::Parse => self.parse(vec![span], each),
            Walk::ParseMarked => self.parse(vec![span], |scanner, object| {
                if object.has_marked_header() {
                    each(scanner, object);
                }
            }),
            Walk::ParseAged => self.parse(vec![span], |scanner, object| {
                if object.may_have_aged() {
                    each(scanner, object);
                }
            }),
            Walk::ParseChunks(least) => self.parse_chunks(span, least, each),
            Walk::Skip => {}
        }
    }

    fn parse(&mut self, mut lanes: Vec<Range<Address>>, mut each: impl FnMut(&mut Self, Object)) {
        while !lanes.is_empty() && self.team.goes_on() {
            let advanced = match &mut lanes[..] {
                [lane] => self.advance_alone(lane, &mut each),
                lanes => self.advance(lanes, &mut each),
            };
            if let Err(doubt) = advanced {
                return self.team.fail(Failure::Doubt(doubt));
            }
            lanes.retain(|lane| !lane.is_empty());
        }
    }

    fn parse_chunks(
        &mut self,
        mut lane: Range<Address>,
        least: usize,
        mut each: impl FnMut(&mut Self, Object),
    ) {
        for steps in 0usize.. {
            if lane.is_empty() || (steps.is_multiple_of(ROUNDS_PER_LOOK) && !self.team.goes_on()) {
                return;
            }
            // SAFETY: the lane is a part of an area, and is not empty.
            let object = unsafe { self.reader.object(lane.start) }.ok_or(NO_CLASS);
            let chunk = |it: Object| Object { bytes: it.bytes.max(least), ..it };
            match object.and_then(|it| step(&mut lane, &chunk(it)).map(|_| it)) {
                Ok(object) => each(self, object),
                Err(doubt) => return self.team.fail(Failure::Doubt(doubt)),
            }
        }
    }

    /// Steps in each lane in turn, for a while or until one ends.
    #[inline(always)]
    fn advance(
        &mut self,
        lanes: &mut [Range<Address>],
        each: &mut impl FnMut(&mut Self, Object),
    ) -> Result<(), &'static str> {
        for _ in 0..ROUNDS_PER_LOOK {
            for lane in lanes.iter_mut() {
                // SAFETY: the lane is a part of an area, and is not empty.
                let object = unsafe { self.reader.object(lane.start) }.ok_or(NO_CLASS)?;
                if step(lane, &object)? {
                    each(self, object);
                    return Ok(());
                }
                each(self, object);
            }
        }
        Ok(())
    }

    /// Likewise in one lane, as an eden is. In a run of one class the processor guesses that the
    /// next object is like the last, and need not wait for its size.
    #[inline(never)]
    fn advance_alone(
        &mut self,
        lane: &mut Range<Address>,
        each: &mut impl FnMut(&mut Self, Object),
    ) -> Result<(), &'static str> {
        // SAFETY: the lane is a part of an area, and is not empty.
        let mut object = unsafe { self.reader.object(lane.start) }.ok_or(NO_CLASS)?;
        for _ in 0..ROUNDS_PER_LOOK {
            let is_last = step(lane, &object)?;
            each(self, object);
            if is_last {
                break;
            }
            // SAFETY: as above.
            object = unsafe { self.reader.object_like(lane.start, object) }.ok_or(NO_CLASS)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn count(&mut self, object: Object) {
        let from =
            self.visitor.object(V::Label::default(), object.shape.index(), object.bytes as u64);
        if !V::WANTS_REFERENCES {
            return;
        }
        if object.shape.kind != Kind::Plain {
            return self.count_special(object.address, from);
        }
        let (heap, holder) = (self.reader.heap, object.shape.index().0);
        heap.each_plain_slot(&object, |is, to, link| self.enqueue((is, to, link), holder, from));
        self.count_batch();
    }

    /// Queues a reference if it `is_real`, which it is unless it is null. `from` is its holder's
    /// label.
    #[inline(always)]
    fn enqueue(
        &mut self,
        (is_real, target, link): (bool, Address, Link),
        holder: u32,
        from: V::Label,
    ) {
        // For a visitor without labels both arms are empty, so no branch is left.
        let label = if is_real { self.visitor.label(from, link) } else { from };
        self.references.push_if(is_real, Queued { target, holder, label });
    }

    /// It takes the address alone, so that `count` can keep the object in registers.
    #[inline(never)]
    fn count_special(&mut self, address: Address, from: V::Label) {
        // SAFETY: `count` has the object.
        let Some(object) = (unsafe { self.reader.object(address) }) else { return };
        let heap = self.reader.heap;
        match object.shape.kind {
            Kind::ObjectArray if heap.length(&object) > SLICE_ELEMENTS => {
                self.arrays.push((object, from, 0))
            }
            Kind::ObjectArray => self.count_slice(&object, from, 0),
            _ => heap.each_reference(&object, |target, link| {
                self.enqueue((true, target, link), object.shape.index().0, from);
                self.count_batch();
            }),
        }
    }

    fn count_slice(&mut self, array: &Object, from: V::Label, first: usize) {
        let (heap, holder) = (self.reader.heap, array.shape.index().0);
        for start in (first..heap.length(array).min(first + SLICE_ELEMENTS)).step_by(BATCH) {
            heap.each_element(array, start..start + BATCH, |is, to, link| {
                self.enqueue((is, to, link), holder, from)
            });
            self.count_batch();
        }
    }

    /// Does a little of what `count` has put off; false once nothing is left. It then holds no
    /// address of an object that was merely referred to.
    pub(crate) fn settle(&mut self) -> bool {
        if let Some((array, from, first)) = self.arrays.pop() {
            self.count_slice(&array, from, first);
            let end = first + SLICE_ELEMENTS;
            self.arrays
                .extend((end < self.reader.heap.length(&array)).then_some((array, from, end)));
        }
        self.count_references(0);
        !self.arrays.is_empty()
    }

    #[inline(always)]
    fn count_batch(&mut self) {
        const { assert!(BATCH >= MAX_PLAIN_SLOTS && SLICE_ELEMENTS.is_multiple_of(BATCH)) };
        if self.references.len() >= BATCH {
            // Those that are left keep the prefetches going.
            self.count_references(AHEAD);
        }
    }

    #[inline(never)]
    fn count_references(&mut self, left: usize) {
        for _ in left..self.references.len() {
            let Some(Queued { target, holder, label }) = self.references.pop(Address::prefetch)
            else {
                return;
            };
            // A dead object of JDK 11's CDS archive can point at where an object once was.
            if let Some(target) = self.reader.checked_object(target) {
                let (class, bytes) = (target.shape.index(), target.bytes as u64);
                self.visitor.reference(label, ClassIndex(holder), class, bytes);
            }
        }
    }
}
