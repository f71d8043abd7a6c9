//! Counts one cycle, in as many steps as its collector needs.

use super::analysis::{Analysis, AnyVisitor};
use super::cause::Causes;
use super::cost::PauseCost;
use super::holding::{Gauge, Holding, LastCount};
use super::marked::{Marked, Unresolved};
use super::names::{Names, Registry};
use super::patch::ACTIVE;
use super::pressure::Pressure;
use super::sentinel::Sentinel;
use crate::address::{Address, WORD};
use crate::collector::Area;
use crate::heap::{Bitmap, Encoding, Heap, KlassLayout, ShapeLayout, UsedMemory};
use crate::vm::{Function, Override, Vm};
use crate::walk::Team;
use crate::window::{Interruption, Window};
use crate::{Failure, Limits, Unsupported};
use heapstats_analysis::{Collection, Histogram};
use heapstats_jvmti::Error;
use heapstats_jvmti::facts::Collector;
use parking_lot::Mutex;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

/// What is wanted of each cycle.
#[derive(Clone, Copy)]
pub struct Demand {
    /// What to run on the marked objects.
    pub analysis: Analysis,
    /// Whether a caller waits for it. If not, a cycle is passed over when the heap is nearly full,
    /// as counting puts off the freeing of memory and prolongs pauses that come one after another.
    pub awaited: bool,
    /// How much time counts may still add to the collector's pauses, all together.
    pub allowance: Duration,
    /// What a walk may use.
    pub limits: Limits,
}

/// How a cycle's count ended. One that the collector itself gave up has no outcome.
pub enum Outcome {
    /// With a result.
    Counted(Box<Marked>),
    /// It was passed over, as the heap was nearly full or the allowance too small. Trying had added
    /// this much to a pause.
    Skipped(Duration),
    /// It was abandoned.
    Failed(Failure),
}

/// What all cycles share.
pub(super) struct Cycles {
    pub(super) heap: Address,
    pub(super) encoding: Encoding,
    pub(super) causes: Causes,
    pub(super) registry: Arc<Registry>,
    pub(super) pressure: Pressure,
    pub(super) holding: Result<Holding, Unsupported>,
    klasses: KlassLayout,
    shapes: ShapeLayout,
    collector: Collector,
    current_id: Option<Function>,
    pub(super) sentinel: Sentinel,
    /// A flag that one hook changes and a later one restores, which idle hooks would fail to do.
    pub(super) borrowed_flag: OnceLock<Override>,
    sink: fn(Outcome),
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    demand: Option<Demand>,
    /// How often the demand has ended. Without a demand the hooks do nothing, so they have seen
    /// every event between two moments only if this number is the same at both.
    lapses: u64,
    begun: u64,
    /// The number of the cycle whose count is valid. It is cleared when the demand ends, as the
    /// hooks then see nothing, and could not tell what became of that cycle.
    counting: Option<u64>,
    cost: PauseCost,
    last: Option<LastCount>,
}

/// A moment at which a cycle may begin. It has its number already, so that a caller who asks later
/// does not take this cycle for one that began after the request.
#[derive(Clone, Copy)]
pub(super) struct Start {
    number: u64,
    lapses: u64,
    pub(super) cause: u32,
}

impl Start {
    pub(super) fn because_of(self, cause: u32) -> Start {
        Start { cause, ..self }
    }
}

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

impl Cycles {
    pub(super) fn probe(vm: &Vm, sink: fn(Outcome)) -> Result<Self, Unsupported> {
        let heap = vm.structs.pointer(&["Universe::_collectedHeap"])?;
        Ok(Cycles {
            heap,
            encoding: Encoding::probe(vm)?,
            causes: Causes::probe(vm, heap)?,
            registry: Arc::new(Registry::probe(vm)?),
            pressure: Pressure::probe(vm, heap)?,
            holding: match vm.facts.collector {
                collector @ (Collector::Parallel | Collector::Serial) => Err(Unsupported(format!(
                    "{collector} has no concurrent cycle. Use SnapshotOptions.live(), or G1, ZGC or Shenandoah."
                ))),
                Collector::Cms => Err(Unsupported("Profiles are not taken beside the cycles of CMS. Use SnapshotOptions.live(), or G1.".into())),
                _ => Holding::probe(vm),
            },
            klasses: KlassLayout::probe(vm)?,
            shapes: ShapeLayout::probe(vm)?,
            collector: vm.facts.collector,
            current_id: vm.facts.threads_know_their_collection().then(|| vm.symbols.function(&["_ZN4GCId20current_or_undefinedEv"])).transpose()?,
sentinel: Sentinel::default(), borrowed_flag: OnceLock::new(),
            sink,
            state: Mutex::default(),
        })
    }

    pub(super) fn window(&self) -> Option<&Window> {
        self.holding.as_ref().ok().map(|holding| &holding.window)
    }

    pub(super) fn set_demand(&self, demand: Option<Demand>) {
        let mut state = self.state.lock();
        state.lapses += u64::from(state.demand.is_some() && demand.is_none());
        state.demand = demand;
        state.counting = state.counting.filter(|_| demand.is_some());
        if demand.is_none() {
            // Idle hooks could not tell a visitor of a young collection.
            self.window().inspect(|it| it.close(Interruption::Impatience));
            self.return_flag();
        }
        ACTIVE.store(demand.is_some(), std::sync::atomic::Ordering::SeqCst);
    }

    pub(super) fn return_flag(&self) {
        self.borrowed_flag.get().inspect(|it| it.restore());
    }

    /// Makes the count under way invalid.
    pub(super) fn abandon(&self) {
        self.state.lock().counting = None;
        self.return_flag();
    }

    pub(super) fn begun(&self) -> u64 {
        self.state.lock().begun
    }

    pub(super) fn is_counting_after(&self, number: u64) -> bool {
        self.state.lock().counting > Some(number)
    }

    /// Call it before the collector decides what is live. `None` if nothing is wanted.
    pub(super) fn start(&self, cause: u32) -> Option<Start> {
        let mut state = self.state.lock();
        state.demand?;
        state.begun += 1;
        Some(Start { number: state.begun, lapses: state.lapses, cause })
    }

    /// Begins a count that starts now.
    pub(super) fn begin(self: &Arc<Self>, cause: u32) -> Option<Cycle> {
        self.begin_from(self.start(cause)?, Address::NULL)
    }

    /// Call it on the collector's thread, before marking has got anywhere. It ends any earlier count.
    /// `None` if the hooks may have missed something since the start, or a later count is under way.
    /// Only JDK 8 needs the collection's `tracer`.
    pub(super) fn begin_from(self: &Arc<Self>, start: Start, tracer: Address) -> Option<Cycle> {
        let Start { number, lapses, cause } = start;
        let demand = {
            let mut state = self.state.lock();
            let demand =
                state.demand.filter(|_| state.lapses == lapses && state.counting < Some(number))?;
            state.counting = Some(number);
            demand
        };
        // SAFETY: this is one of the JVM's named threads. A tracer has the number after its vtable.
        let id = u64::from(unsafe {
            self.current_id.map_or_else(|| tracer.read(WORD), |current| current.call([]).0 as u32)
        });
        Some(Cycle {
            cycles: self.clone(),
            number,
            demand,
            collection: Collection {
                id,
                collector: self.collector.to_string(),
                cause: self.causes.name(cause),
            },
            began: Instant::now(),
            paused: Duration::ZERO,
            names: Mutex::default(),
            visitor: RefCell::new(demand.analysis.new_visitor()),
        })
    }
}

impl Cycle {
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
        let flag = self.cycles.borrowed_flag.get().filter(|_| state.counting == Some(self.number));
        flag.inspect(|it| it.apply());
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
