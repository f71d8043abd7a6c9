//! ZGC's load barrier. Between its cycles most references still have the addresses from before the
//! last relocation, and only the collector's own code can tell where the objects went.

use super::encoding::unshift;
use crate::Unsupported;
use crate::address::Address;
use crate::vm::{Function, Memory, Vm};
use heapstats_jvmti::facts::Collector;

/// How much of a `BarrierSet` is searched for the barrier of compiled methods. It is a few
/// pointers.
const BARRIER_SET_BYTES: usize = 96;

pub(crate) struct Barrier {
    /// The letter with which the names of this variant's classes begin.
    pub(crate) prefix: &'static str,
    /// The address of the mask of the colors that mean a stale address.
    bad_mask: Address,
    /// The barrier's slow path. This variant marks nothing, so it keeps nothing alive.
    load: Function,
    /// Generational ZGC alone has it: a stack chunk's references may take their color from it.
    load_in_chunk: Option<Function>,
    /// Corrects the constants of a compiled method. Needed where there are stack chunks.
    entry: Option<(Function, Address)>,
}

impl Barrier {
    /// `None` unless the collector is ZGC.
    pub(crate) fn probe(vm: &Vm) -> Result<Option<&'static Barrier>, Unsupported> {
        let is_generational = match vm.facts.collector {
            Collector::GenerationalZgc => true,
            Collector::SingleZgc => false,
            _ => return Ok(None),
        };
        let prefix = vm.facts.zgc_prefix();
        let (mask, load) = match is_generational {
            true => ("PointerLoadBadMask", "35load"),
            false => ("AddressBadMask", "40weak_load"),
        };
        let load = format!(
            "_ZN18{prefix}BarrierSetRuntime{load}_barrier_on_oop_field_preloadedEP7oopDescPS1_"
        );
        let in_chunk =
            || vm.symbols.function(&["_ZN13ZContinuation8load_oopEP17stackChunkOopDescPv"]);
        let barrier = Barrier {
            prefix,
            bad_mask: vm.symbols.data(&[&format!("{prefix}{mask}")])?,
            load: vm.symbols.function(&[&load])?,
            load_in_chunk: is_generational.then(in_chunk).transpose()?,
            entry: vm
                .facts
                .has_stack_chunks()
                .then(|| Barrier::probe_entry(vm, prefix))
                .transpose()?,
        };
        Ok(Some(Box::leak(Box::new(barrier))))
    }

    fn probe_entry(vm: &Vm, prefix: &str) -> Result<(Function, Address), Unsupported> {
        let class = format!("{prefix}BarrierSetNMethod");
        let (vtable, set) = (
            vm.symbols.vtable(&class)?,
            vm.symbols.pointers(&["_ZN10BarrierSet12_barrier_setE"])?[0],
        );
        let recognize = |at, [first]: [usize; 1]| (first == vtable.0).then_some(at);
        let this = Memory::open()?.find_field(set, BARRIER_SET_BYTES, recognize);
        let function =
            vm.symbols.function(&[&format!("_ZN18{class}21nmethod_entry_barrierEP7nmethod")])?;
        Ok((function, this.ok_or_else(|| Unsupported::missing("barrier for compiled methods"))?))
    }

    pub(crate) fn is_generational(&self) -> bool {
        self.load_in_chunk.is_some()
    }

    /// The object in a field, an element or a handle.
    ///
    /// # Safety
    /// Only the VM thread, or a Java thread in a window, may call this, with such a slot, while no
    /// references are being cleared.
    #[inline]
    pub(super) unsafe fn load(&self, slot: Address) -> Option<Address> {
        // SAFETY: by this function's contract. The collector's threads may correct the slot too.
        unsafe {
            match slot.load(0).0 {
                word if word & self.bad_mask.read::<usize>(0) != 0 => {
                    self.load.call([Address(word), slot]).non_null()
                }
                word if self.is_generational() => unshift(word),
                word => Address(word).non_null(),
            }
        }
    }

    /// # Safety
    /// As `load`, for a slot of that stack chunk.
    pub(super) unsafe fn load_in(&self, chunk: Address, slot: Address) -> Option<Address> {
        // SAFETY: by this function's contract.
        unsafe {
            self.load_in_chunk
                .map_or_else(|| self.load(slot), |it| it.call([chunk, slot]).non_null())
        }
    }

    /// # Safety
    /// As `load`, for a compiled method on some stack.
    pub(super) unsafe fn heal_code(&self, code: Address) {
        // SAFETY: by this function's contract.
        self.entry.inspect(|(barrier, this)| _ = unsafe { barrier.call([*this, code]) });
    }
}
