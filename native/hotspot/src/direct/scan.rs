//! `ALL`: goes through the heap from one object to the next.
//!
//! Finding the next object takes a chain of loads, each waiting for the one before. So a thread
//! goes through several areas in turn, a step in each, and the chains overlap.

use super::marks::Marks;
use super::pause::{Pause, Walked};
use super::ring::Ring;
use super::team::Team;
use crate::Failure;
use crate::address::Address;
use crate::collector::{Area, Walk};
use crate::heap::{Heap, Object, Reader};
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

const NO_CLASS: &str = "the heap has something that has no class.";
const OVERRUN: &str = "an object runs past the end of its area.";

/// What a thread takes at a time.
enum Share<'a> {
    Lanes(Vec<Range<Address>>),
    Region(&'a Area),
}

pub(super) fn run<V: Visitor>(pause: &Pause) -> Result<Walked<V>, Failure> {
    let (heap, team) = (pause.heap, pause.team);
    let (shares, next) = (shares(pause.areas), AtomicUsize::new(0));
    let work = || {
        let mut scanner = Scanner::<V>::new(heap, team);
        while let Some(share) = shares.get(next.fetch_add(1, Relaxed)).filter(|_| team.goes_on()) {
            match share {
                Share::Lanes(lanes) => scanner.parse(lanes.clone()),
                Share::Region(area) => scanner.iterate(area, Scanner::count),
            }
        }
        scanner.finish()
    };
    team.run(work, work)
}

/// The objects that no collection frees and that the trace did not reach.
pub(super) fn unmarked_permanent<V: Visitor>(
    pause: &Pause,
    marks: &Marks,
) -> Result<Walked<V>, Failure> {
    let mut scanner = Scanner::<V>::new(pause.heap, pause.team);
    for area in pause.areas.iter().filter(|area| area.permanent) {
        scanner.iterate(area, |scanner, object| {
            if !marks.contains(object.address) {
                scanner.visitor.object(object.shape.index(), object.bytes as u64);
            }
        });
    }
    pause.team.check().map(|()| scanner.finish())
}

/// The longest first, so that the threads end together.
fn shares(areas: &[Area]) -> Vec<Share<'_>> {
    let bytes = |span: &Range<Address>| span.end.0 - span.start.0;
    let parsable = areas.iter().filter(|area| matches!(area.walk, Walk::Parse));
    let mut spans: Vec<_> = parsable.map(|area| area.span.clone()).collect();
    spans.sort_by_key(|span| Reverse(bytes(span)));
    let (long, short) = spans.split_at(spans.partition_point(|span| bytes(span) > MAX_LANE_BYTES));

    let lanes = long.chunks(1).chain(short.chunks(LANES)).map(|lanes| Share::Lanes(lanes.to_vec()));
    let regions = areas.iter().filter(|area| !matches!(area.walk, Walk::Parse | Walk::Skip));
    lanes.chain(regions.map(Share::Region)).collect()
}

struct Scanner<'s, V> {
    reader: Reader<'s>,
    visitor: V,
    team: &'s Team,
    /// References whose targets are on their way into the cache, each with its holder's class.
    references: Ring<(u32, Address)>,
}

impl<'s, V: Visitor> Scanner<'s, V> {
    fn new(heap: &'s Heap<'s>, team: &'s Team) -> Self {
        Scanner {
            reader: Reader::new(heap),
            visitor: V::default(),
            team,
            references: Ring::default(),
        }
    }

    fn finish(mut self) -> Walked<V> {
        while self.count_reference() {}
        Walked { visitor: self.visitor, met: self.reader.met }
    }

    fn parse(&mut self, mut lanes: Vec<Range<Address>>) {
        while !lanes.is_empty() && self.team.goes_on() {
            if let Err(doubt) = self.advance(&mut lanes) {
                return self.team.fail(Failure::Doubt(doubt));
            }
            lanes.retain(|lane| !lane.is_empty());
        }
    }

    /// Steps in each lane in turn, for a while or until one ends.
    fn advance(&mut self, lanes: &mut [Range<Address>]) -> Result<(), &'static str> {
        for _ in 0..ROUNDS_PER_LOOK {
            for lane in lanes.iter_mut() {
                lane.start.plus(PREFETCH_BYTES).prefetch();
                // SAFETY: the lane is a part of an area, and is not empty.
                let object = unsafe { self.reader.object(lane.start) }.ok_or(NO_CLASS)?;
                lane.start = lane.start.plus(object.bytes);
                if lane.start >= lane.end {
                    return (lane.start == lane.end).then(|| self.count(object)).ok_or(OVERRUN);
                }
                self.count(object);
            }
        }
        Ok(())
    }

    fn iterate(&mut self, area: &Area, mut each: impl FnMut(&mut Self, Object)) {
        let found = |address: Address| {
            address.plus(PREFETCH_BYTES).prefetch();
            // SAFETY: the collector found an object there.
            match unsafe { self.reader.object(address) } {
                Some(object) => each(self, object),
                None => self.team.fail(Failure::Doubt(NO_CLASS)),
            }
        };
        match area.walk {
            // SAFETY: see `Walk::Iterate`.
            Walk::Iterate(iterate, region) => {
                with_callback(found, |closure| _ = unsafe { iterate.call([region, closure]) })
            }
            // SAFETY: the collector's bitmap covers its used regions.
            Walk::Marked(bitmap) => unsafe { bitmap.each_marked(area.span.clone(), found) },
            Walk::Parse | Walk::Skip => {}
        }
    }

    #[inline(always)]
    fn count(&mut self, object: Object) {
        self.visitor.object(object.shape.index(), object.bytes as u64);
        if V::WANTS_REFERENCES {
            self.reader.heap.each_reference(&object, |target| {
                if self.references.is_full() {
                    self.count_reference();
                }
                target.prefetch();
                self.references.push((object.shape.index().0, target));
            });
        }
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
