//! Counts the objects of areas.
//!
//! Where each object is found from the one before, that takes a chain of loads, each waiting for
//! the last. So a thread goes through several areas in turn, a step in each, and the chains overlap.

use super::{Ring, Team, Walked};
use crate::Failure;
use crate::address::Address;
use crate::collector::{Area, Walk};
use crate::heap::{Heap, Kind, Object, Reader};
use crate::vm::closure::with_callback;
use heapstats_analysis::{ClassIndex, Visitor};
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const LANES: usize = 6;
/// Lanes go at the pace of one object each, so a much longer area is better off alone.
const MAX_LANE_BYTES: usize = 32 << 20;
const ROUNDS_PER_LOOK: usize = 1 << 14;
const PREFETCH_BYTES: usize = 512;
/// A longer array's references are counted this many at a time.
const SLICE_ELEMENTS: usize = 1 << 12;

const NO_CLASS: &str = "the heap has something that has no class.";
const OVERRUN: &str = "an object runs past the end of its area.";

/// What a thread takes at a time.
enum Share<'a> {
    Lanes(Vec<Range<Address>>),
    Area(&'a Area),
}

/// Counts `areas` on all of the team's threads. The world must stand still.
pub(crate) fn scan<V: Visitor>(
    heap: &Heap,
    team: &Team,
    areas: &[Area],
) -> Result<Walked<V>, Failure> {
    let (shares, next) = (shares(areas), AtomicUsize::new(0));
    let work = || {
        let mut scanner = Scanner::<V>::new(heap, team);
        while let Some(share) = shares.get(next.fetch_add(1, Relaxed)).filter(|_| team.goes_on()) {
            match share {
                Share::Lanes(lanes) => scanner.parse(lanes.clone(), Scanner::count),
                Share::Area(area) => scanner.each_object(area, Scanner::count),
            }
            while scanner.settle() && team.goes_on() {}
        }
        scanner.finish()
    };
    team.run(work, work)
}

/// The longest first, so that the threads end together.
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

/// One thread's count.
pub(crate) struct Scanner<'s, V> {
    reader: Reader<'s>,
    pub(crate) visitor: V,
    team: &'s Team,
    /// References whose targets are on their way into the cache, each with its holder's class.
    references: Ring<(u32, Address)>,
    /// Long arrays, each with the first element that is not yet counted.
    arrays: Vec<(Object, usize)>,
}

impl<'s, V: Visitor> Scanner<'s, V> {
    pub(crate) fn new(heap: &'s Heap<'s>, team: &'s Team) -> Self {
        let (reader, visitor) = (Reader::new(heap), V::default());
        Scanner { reader, visitor, team, references: Ring::default(), arrays: Vec::new() }
    }

    /// It must have settled.
    pub(crate) fn finish(self) -> Walked<V> {
        Walked { visitor: self.visitor, met: self.reader.met }
    }

    pub(crate) fn each_object(&mut self, area: &Area, mut each: impl FnMut(&mut Self, Object)) {
        let span = area.span.clone();
        let mut found = |address: Address| {
            address.plus(PREFETCH_BYTES).prefetch();
            // SAFETY: the collector says that an object is there.
            match unsafe { self.reader.object(address) } {
                Some(object) => each(self, object),
                None => self.team.fail(Failure::Doubt(NO_CLASS)),
            }
        };
        match area.walk {
            Walk::Iterate(iterate, region) => {
                // SAFETY: see `Walk::Iterate`.
                with_callback(found, |closure| _ = unsafe { iterate.call([region, closure]) })
            }
            // SAFETY: the collector's bitmap covers its used areas.
            Walk::Marked(bitmap) => unsafe { bitmap.each_marked(span, found) },
            Walk::First => found(span.start),
            Walk::Parse => self.parse(vec![span], each),
            Walk::ParseMarked => self.parse(vec![span], |scanner, object| {
                if object.has_marked_header() {
                    each(scanner, object);
                }
            }),
            Walk::Skip => {}
        }
    }

    fn parse(&mut self, mut lanes: Vec<Range<Address>>, mut each: impl FnMut(&mut Self, Object)) {
        while !lanes.is_empty() && self.team.goes_on() {
            if let Err(doubt) = self.advance(&mut lanes, &mut each) {
                return self.team.fail(Failure::Doubt(doubt));
            }
            lanes.retain(|lane| !lane.is_empty());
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
                lane.start.plus(PREFETCH_BYTES).prefetch();
                // SAFETY: the lane is a part of an area, and is not empty.
                let object = unsafe { self.reader.object(lane.start) }.ok_or(NO_CLASS)?;
                lane.start = lane.start.plus(object.bytes);
                if lane.start >= lane.end {
                    return (lane.start == lane.end).then(|| each(self, object)).ok_or(OVERRUN);
                }
                each(self, object);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn count(&mut self, object: Object) {
        self.visitor.object(object.shape.index(), object.bytes as u64);
        if V::WANTS_REFERENCES {
            let heap = self.reader.heap;
            match object.shape.kind {
                Kind::Plain => {
                    heap.each_plain_field(&object, |target, _| self.refer(&object, target))
                }
                Kind::ObjectArray if heap.length(&object) > SLICE_ELEMENTS => {
                    self.arrays.push((object, 0))
                }
                _ => heap.each_reference(&object, |target, _| self.refer(&object, target)),
            }
        }
    }

    #[inline(always)]
    fn refer(&mut self, holder: &Object, target: Address) {
        if self.references.is_full() {
            self.count_reference();
        }
        target.prefetch();
        self.references.push((holder.shape.index().0, target));
    }

    /// Does a little of what `count` has put off; false once nothing is left. It then holds no
    /// address of an object that was merely referred to.
    pub(crate) fn settle(&mut self) -> bool {
        if let Some((array, first)) = self.arrays.pop() {
            let (heap, end) = (self.reader.heap, first + SLICE_ELEMENTS);
            heap.each_element(&array, first..end, |target, _| self.refer(&array, target));
            self.arrays.extend((end < heap.length(&array)).then_some((array, end)));
        }
        while self.count_reference() {}
        !self.arrays.is_empty()
    }

    /// False if none is waiting.
    #[inline(always)]
    fn count_reference(&mut self) -> bool {
        let Some((holder, target)) = self.references.pop() else { return false };
        // A dead object of JDK 11's CDS archive can point at where an object once was.
        if let Some(target) = self.reader.checked_object(target) {
            self.visitor.reference(ClassIndex(holder), target.shape.index(), target.bytes as u64);
        }
        true
    }
}
