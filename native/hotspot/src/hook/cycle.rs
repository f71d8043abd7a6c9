//! Counts one cycle, in as many steps as its collector needs.

use super::analysis::AnyVisitor;
use super::cycles::{Cycles, Demand, Outcome};
use super::holding::{Gauge, LastCount};
use super::marked::{Marked, Unresolved};
use super::names::Names;
use crate::address::Address;
use crate::collector::Area;
use crate::heap::{Bitmap, Encoding, Heap, UsedMemory};
use crate::walk::Team;
use crate::{Failure, Limits};
use heapstats_analysis::{Collection, Histogram};
use heapstats_jvmti::Error;
use parking_lot::Mutex;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

/// A count under way. Dropping it abandons it.
pub(super) struct Cycle {
    cycles: Arc<Cycles>,
    number: u64,
    demand: Demand,
    collection: Collection,
    began: Instant,
    paused: Duration,
    names: Mutex<Names>,
    visitor: RefCell<Box<dyn AnyVisitor>>,
}

/// How a concurrent walk reads the heap.
pub(super) struct View {
    pub(super) encoding: Encoding,
    pub(super) range: Range<Address>,
    /// Where soft references are not cleared yet, the marks that tell which will stay.
    pub(super) referent_marks: Option<Bitmap>,
}

impl Cycle {
    pub(super) fn new(
        cycles: Arc<Cycles>,
        number: u64,
        demand: Demand,
        collection: Collection,
    ) -> Cycle {
        let (began, paused, names) = (Instant::now(), Duration::ZERO, Mutex::default());
        let visitor = RefCell::new(demand.analysis.new_visitor());
        Cycle { cycles, number, demand, collection, began, paused, names, visitor }
    }

    /// False once a later cycle has begun, or the demand has lapsed.
    pub(super) fn is_valid(&self) -> bool {
        self.cycles.state.lock().counting == Some(self.number)
    }

    pub(super) fn instances(&self) -> u64 {
        self.visitor.borrow().objects_seen()
    }

    pub(super) fn fail(self, failure: Failure) {
        (self.cycles.sink)(Outcome::Failed(failure));
    }

    /// Passes the cycle over if the heap `is_full` and nobody waits for its count.
    pub(super) fn unless_full(self, is_full: bool) -> Option<Cycle> {
        if is_full && !self.demand.awaited { self.skip() } else { Some(self) }
    }

    fn skip(self) -> Option<Cycle> {
        (self.cycles.sink)(Outcome::Skipped(self.paused));
        None
    }

    fn with_heap<T>(
        &self,
        limits: Limits,
        encoding: Encoding,
        used: UsedMemory,
        referent_marks: Option<Bitmap>,
        work: impl FnOnce(&Heap, &Team) -> T,
    ) -> T {
        let (cycles, names) = (&*self.cycles, &self.names);
        let index = |klass| names.lock().index(&cycles.registry, &cycles.klasses, klass);
        let team = Team::new(limits, used.bytes);
        let klasses = cycles.klasses.klasses_by(&index);
        work(&Heap { encoding, layout: &cycles.shapes, klasses, used, referent_marks }, &team)
    }

    /// Counts `areas` inside the collector's pause, on several threads.
    pub(super) fn count_in_pause(mut self, areas: &[Area]) -> Option<Cycle> {
        let start = Instant::now();
        let used = UsedMemory::new(areas.iter().map(|area| area.span.clone()));
        let (bytes, Demand { allowance, limits, .. }) = (used.bytes, self.demand);
        if !self.cycles.state.lock().cost.fits(bytes, allowance) {
            return self.skip();
        }
        let within = Limits { deadline: limits.deadline.min(allowance), ..limits };
        let scanned = self.with_heap(within, self.cycles.encoding, used, None, |heap, team| {
            self.visitor.borrow_mut().scan_in_pause(heap, team, areas)
        });
        let took = start.elapsed();
        self.paused += took;
        let is_late = matches!(scanned, Err(Failure::Jvmti(Error::Deadline(_))));
        let mut state = self.cycles.state.lock();
        state.cost.learn(bytes, took, is_late);
        if let Some(demand) = &mut state.demand {
            demand.allowance = demand.allowance.saturating_sub(took);
        }
        drop(state);
        if is_late && !self.demand.awaited { self.skip() } else { self.unless_failed(scanned) }
    }

    /// Counts `areas` on this thread while the application runs. Between any two areas, and
    /// between the slices of a long array, it calls `rest`, after which objects that were not
    /// marked may have moved.
    pub(super) fn count_concurrently(
        self,
        view: View,
        mut areas: impl Iterator<Item = Area>,
        mut rest: impl FnMut(),
    ) -> Option<Cycle> {
        let (mut valid, mut skipped) = (true, false);
        let mut goes_on = || {
            rest();
            valid = self.is_valid();
            skipped = !self.demand.awaited && self.cycles.pressure.is_high();
            valid && !skipped
        };
        let used = UsedMemory::all_of(view.range);
        let scanned = self.with_heap(
            self.demand.limits,
            view.encoding,
            used,
            view.referent_marks,
            |heap, team| {
                self.visitor.borrow_mut().scan_in_steps(heap, team, &mut areas, &mut goes_on)
            },
        );
        valid.then(|| if skipped { self.skip() } else { self.unless_failed(scanned) })?
    }

    /// Reports a scan that has failed, which ends the cycle's count.
    fn unless_failed(self, scanned: Result<(), Failure>) -> Option<Cycle> {
        match scanned {
            Ok(()) => Some(self),
            Err(failure) => {
                self.fail(failure);
                None
            }
        }
    }

    /// Holds this cycle before it begins to mark, if a visitor has waited through the one before.
    /// That one has made room, and has shown how long a cycle takes.
    pub(super) fn hold_at_start(&mut self, gauge: Gauge) {
        self.hold(self.number - 1, gauge);
        self.began = Instant::now();
    }

    /// As `publish`, after it has held this cycle for a visitor that waits.
    pub(super) fn hold_and_publish(self, gauge: Gauge) {
        self.publish_after(|it| it.hold(it.number, gauge));
    }

    fn hold(&self, number: u64, gauge: Gauge) {
        let last = self.cycles.state.lock().last;
        if let (Ok(holding), Some(last), true) = (&self.cycles.holding, last, self.is_valid()) {
            holding.hold(number, last, gauge);
        }
    }

    /// Changes the `borrowed_flag`, unless this count has ended.
    pub(super) fn borrow_flag(&self) {
        let state = self.cycles.state.lock();
        if state.counting == Some(self.number) {
            self.cycles.borrow_flag();
        }
    }

    /// Takes native memory from the budget of this count.
    pub(super) fn affording(self, bytes: usize) -> Option<Cycle> {
        let budget = self.demand.limits.memory;
        self.unless_failed(if bytes <= budget { Ok(()) } else { Err(Failure::Budget(budget)) })
    }

    pub(super) fn publish(self) {
        self.publish_after(|_| {});
    }

    fn publish_after(mut self, delay: impl FnOnce(&Cycle)) {
        let last = LastCount { objects: self.instances(), took: self.began.elapsed() };
        self.cycles.state.lock().last = Some(last);
        // Nothing can be moved out of a type that has a `Drop`, so an empty visitor takes its
        // place.
        let visitor = self.visitor.replace(Box::new(Histogram::default()));
        let names = std::mem::take(&mut self.names.get_mut().names);
        let marked = Marked {
            number: self.number,
            collection: self.collection.clone(),
            taken_at: SystemTime::now(),
            added_pause: self.paused,
            whole_pause: if self.paused.is_zero() { Duration::ZERO } else { self.began.elapsed() },
            analysis: self.demand.analysis,
            unresolved: Some(Unresolved { visitor, names, registry: self.cycles.registry.clone() }),
        };
        delay(&self);
        if self.is_valid() {
            (self.cycles.sink)(Outcome::Counted(Box::new(marked)));
        }
    }
}

impl Drop for Cycle {
    fn drop(&mut self) {
        self.cycles.state.lock().counting.take_if(|number| *number == self.number);
        if std::thread::panicking() {
            (self.cycles.sink)(Outcome::Failed(Failure::Doubt("a hook panicked.")));
        }
    }
}
