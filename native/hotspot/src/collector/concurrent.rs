//! The collectors whose heap is only traced. Their threads go on during a pause, so it must fall
//! into a phase in which what the roots lead to stays where it is.

use super::{Pressure, reserved};
use crate::Unsupported;
use crate::address::Address;
use crate::heap::{Barrier, Threads, UsedMemory};
use crate::vm::{Function, Vm};
use heapstats_jvmti::Safepoint;
use heapstats_jvmti::facts::Collector;
use std::ops::Range;

/// The bits of Shenandoah's state that say that it has forwarded objects, evacuates, updates
/// references or clears weak roots.
const SHENANDOAH_BUSY: u8 = 0b1_1101;
/// ZGC reserves 16 times its heap, at the lowest offset that is free, so twice that is taken as the
/// bound of its addresses.
const Z_SPREAD: usize = 32;

enum Phase {
    /// Epsilon never moves anything.
    Any,
    /// Shenandoah's heap, and the function that gives its state.
    Shenandoah(Address, Function),
    /// A flag that is set while ZGC clears references and unloads classes.
    Z { is_busy: Address, base: Address, offset_limit: usize },
}

pub(crate) struct Concurrent {
    phase: Phase,
    /// The addresses that the heap may use. On ZGC they come from its `Phase` instead.
    range: Range<Address>,
    max_bytes: usize,
    pressure: Option<Pressure>,
    threads: Threads,
    /// From JDK 17 on, a concurrent collector corrects a stack only when its frames are needed.
    finish_stack: Option<Function>,
}

impl Concurrent {
    pub(super) fn probe(vm: &Vm) -> Result<Concurrent, Unsupported> {
        let heap = vm.structs.pointer(&["Universe::_collectedHeap"])?;
        let name = vm.facts.collector;
        let phase = match name {
            Collector::Epsilon => Phase::Any,
            _ if !vm.facts.has_known_concurrent_phases() => {
                return Err(Unsupported(format!("It reads {name}'s heap from JDK 17 on.")));
            }
            _ => match Barrier::probe(vm)? {
                Some(barrier) => Phase::of_z(vm, barrier)?,
                None => Phase::Shenandoah(
                    heap,
                    vm.symbols.function(&["_ZNK14ShenandoahHeap8gc_stateEv"])?,
                ),
            },
        };
        let max_bytes =
            vm.flags.size("MaxHeapSize").ok_or_else(|| Unsupported::missing("heap size"))?;
        let finish =
            "_ZN17StackWatermarkSet17finish_processingEP10JavaThreadPv18StackWatermarkKind";
        let finish = vm.facts.corrects_stacks_lazily().then(|| vm.symbols.function(&[finish]));
        Ok(Concurrent {
            finish_stack: finish.transpose()?,
            phase,
            range: reserved(&vm.structs, heap)?,
            max_bytes,
            pressure: Pressure::probe(vm, heap).ok(),
            threads: Threads::probe(vm)?,
        })
    }

    /// With garbage, or 0 if the collector does not tell.
    pub(super) fn used_bytes(&self) -> usize {
        self.pressure.as_ref().map_or(0, Pressure::used)
    }

    /// Makes the heap readable. `None` in a phase in which the collector moves or clears
    /// references.
    ///
    /// # Safety
    /// Only the VM thread may call this.
    pub(super) unsafe fn open(&self, safepoint: &Safepoint) -> Option<UsedMemory> {
        // SAFETY: by this function's contract. Only a pause can begin one of those phases.
        unsafe {
            let range = match self.phase {
                Phase::Any => self.range.clone(),
                Phase::Shenandoah(heap, state) => (state.call([heap]).0 as u8 & SHENANDOAH_BUSY
                    == 0)
                    .then(|| self.range.clone())?,
                Phase::Z { is_busy, base, offset_limit } => {
                    let extent = (self.max_bytes * Z_SPREAD).next_power_of_two().min(offset_limit);
                    let is_busy = is_busy.pointer::<u8>().read_volatile() != 0;
                    (!is_busy).then(|| base.follow(0)..base.follow(0).plus(extent))?
                }
            };
            if let Some(finish) = self.finish_stack {
                // The zeros that follow the thread mean no context, and the collector's mark.
                self.threads
                    .all(safepoint)
                    .into_iter()
                    .for_each(|thread| _ = finish.call([thread]));
            }
            Some(UsedMemory::some_of(range, self.max_bytes))
        }
    }
}

impl Phase {
    fn of_z(vm: &Vm, barrier: &Barrier) -> Result<Phase, Unsupported> {
        let prefix = barrier.prefix;
        let base = if barrier.is_generational() { "HeapBase" } else { "GoodMask" };
        Ok(Phase::Z {
            is_busy: vm.symbols.data(&[&format!("_ZN13{prefix}Resurrection8_blockedE")])?,
            base: vm.symbols.data(&[&format!("{prefix}Address{base}")])?,
            offset_limit: vm.symbols.pointers(&[&format!("{prefix}AddressOffsetMax")])?[0].0,
        })
    }
}
