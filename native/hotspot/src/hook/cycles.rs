//! What all cycles share: what is wanted of them, and which one is being counted.

use super::analysis::Analysis;
use super::cause::Causes;
use super::cost::PauseCost;
use super::cycle::Cycle;
use super::holding::{Holding, LastCount};
use super::marked::Marked;
use super::names::Registry;
use super::patch::ACTIVE;
use super::sentinel::Sentinel;
use crate::address::{Address, WORD};
use crate::collector::Pressure;
use crate::heap::{Encoding, KlassLayout, ShapeLayout};
use crate::vm::{Function, Override, Vm};
use crate::window::{Interruption, Window};
use crate::{Failure, Limits, Unsupported};
use heapstats_analysis::Collection;
use heapstats_jvmti::facts::Collector;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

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
    pub(super) klasses: KlassLayout,
    pub(super) shapes: ShapeLayout,
    collector: Collector,
    current_id: Option<Function>,
    pub(super) sentinel: Sentinel,
    /// A flag that one hook changes and a later one restores, which idle hooks would fail to do.
    pub(super) borrowed_flag: OnceLock<Override>,
    pub(super) sink: fn(Outcome),
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) demand: Option<Demand>,
    /// How often the demand has ended. Without a demand the hooks do nothing, so they have seen
    /// every event between two moments only if this number is the same at both.
    lapses: u64,
    begun: u64,
    /// The number of the cycle whose count is valid. It is cleared when the demand ends, as the
    /// hooks then see nothing, and could not tell what became of that cycle.
    pub(super) counting: Option<u64>,
    pub(super) cost: PauseCost,
    pub(super) last: Option<LastCount>,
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

impl Cycles {
    pub(super) fn probe(vm: &Vm, sink: fn(Outcome)) -> Result<Self, Unsupported> {
        let heap = vm.structs.pointer(&["Universe::_collectedHeap"])?;
        let current_id = || vm.symbols.function(&["_ZN4GCId20current_or_undefinedEv"]);
        Ok(Cycles {
            heap,
            encoding: Encoding::probe(vm)?,
            causes: Causes::probe(vm, heap)?,
            registry: Arc::new(Registry::probe(vm)?),
            pressure: Pressure::probe(vm, heap)?,
            holding: Holding::probe(vm),
            klasses: KlassLayout::probe(vm)?,
            shapes: ShapeLayout::probe(vm)?,
            collector: vm.facts.collector,
            current_id: vm.facts.threads_know_their_collection().then(current_id).transpose()?,
            sentinel: Sentinel::default(),
            borrowed_flag: OnceLock::new(),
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

    pub(super) fn borrow_flag(&self) {
        self.borrowed_flag.get().inspect(|it| it.apply());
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
        let collection = Collection {
            id,
            collector: self.collector.to_string(),
            cause: self.causes.name(cause),
        };
        Some(Cycle::new(self.clone(), number, demand, collection))
    }
}
