//! How much room the heap has left, which any thread may ask.

use super::parallel;
use crate::Unsupported;
use crate::address::Address;
use crate::vm::{Function, Vm};
use heapstats_jvmti::facts::Collector;

/// The heap counts as nearly full when less than one part in this many is free.
const LEAST_FREE_PART: usize = 20;

pub(crate) struct Pressure {
    heap: Address,
    used: Function,
    capacity: Capacity,
}

/// What the application can fill. Each collector keeps a part of the heap for itself.
enum Capacity {
    Fixed(usize),
    /// Parallel resizes its two survivor spaces, whose bounds are at these addresses.
    WithoutSurvivors(usize, [[Address; 2]; 2]),
}

impl Pressure {
    pub(crate) fn probe(vm: &Vm, heap: Address) -> Result<Self, Unsupported> {
        let (collector, of_zgc) =
            (vm.facts.collector, format!("{}CollectedHeap", vm.facts.zgc_prefix()));
        let (class, used) = match collector {
            Collector::G1 => ("G1CollectedHeap", "used_unlocked"),
            Collector::Parallel => ("ParallelScavengeHeap", "used"),
            Collector::Serial if vm.facts.serial_heap_has_a_base_class() => {
                ("GenCollectedHeap", "used")
            }
            Collector::Serial => ("SerialHeap", "used"),
            Collector::Cms => ("GenCollectedHeap", "used"),
            Collector::SingleZgc | Collector::GenerationalZgc => (of_zgc.as_str(), "used"),
            Collector::Shenandoah => ("ShenandoahHeap", "used"),
            Collector::Epsilon | Collector::Unknown => {
                return Err(Unsupported::missing("gauge of the heap"));
            }
        };
        let method = |name: &str| {
            vm.symbols.function(&[&format!("_ZNK{}{class}{}{name}Ev", class.len(), name.len())])
        };
        // SAFETY: it only reads sizes that are set at start-up.
        let max = unsafe { method("max_capacity")?.call([heap]) }.0;
        let capacity = match collector {
            Collector::Parallel => Capacity::WithoutSurvivors(
                vm.flags.size("MaxHeapSize").unwrap_or(max),
                parallel::survivor_bounds(vm, heap)?,
            ),
            Collector::Shenandoah => {
                let reserve = vm.flags.number("ShenandoahEvacReserve").unwrap_or(0);
                Capacity::Fixed(max - max / 100 * reserve)
            }
            _ => Capacity::Fixed(max),
        };
        Ok(Pressure { heap, used: method(used)?, capacity })
    }

    /// The bytes in use, garbage included.
    pub(crate) fn used(&self) -> usize {
        // SAFETY: it only reads counters.
        unsafe { self.used.call([self.heap]) }.0
    }

    /// Whether the heap is nearly full now.
    pub(crate) fn is_high(&self) -> bool {
        self.would_be_high(self.used())
    }

    /// Whether the heap is nearly full when it has that many bytes in use.
    pub(crate) fn would_be_high(&self, used: usize) -> bool {
        let capacity = match self.capacity {
            Capacity::Fixed(bytes) => bytes,
            Capacity::WithoutSurvivors(bytes, spaces) => {
                // SAFETY: these are fields of spaces that are never freed. A read that races with a
                // resize gives a wrong estimate and nothing worse.
                let read = |field: Address| unsafe { field.pointer::<usize>().read_volatile() };
                let sizes = spaces.map(|[bottom, end]| read(end).saturating_sub(read(bottom)));
                bytes.saturating_sub(sizes.iter().sum())
            }
        };
        used > capacity - capacity / LEAST_FREE_PART
    }
}
