//! Keeps safepoints out while a collector's concurrent thread reads the heap.

use crate::Unsupported;
use crate::address::Address;
use crate::vm::{Function, Vm};

/// The bit of CMS's flags that says that the VM thread wants the token.
const VM_WANTS_TOKEN: u8 = 1 << 2;
/// CMS's functions take whether the caller is its thread. G1's take nothing, and ignore it.
const IS_CMS_THREAD: [Address; 1] = [Address(1)];

/// No safepoint begins while a thread has joined.
pub(super) struct Suspendible {
    join: Function,
    leave: Function,
    /// A byte, and its bits that say that a safepoint is waiting.
    requested: (Address, u8),
}

pub(super) struct Joined<'s>(&'s Suspendible);

impl Suspendible {
    /// The JVM's `SuspendibleThreadSet`.
    pub(super) fn of_g1(vm: &Vm) -> Result<Self, Unsupported> {
        Ok(Suspendible {
            join: vm.symbols.function(&["_ZN20SuspendibleThreadSet4joinEv"])?,
            leave: vm.symbols.function(&["_ZN20SuspendibleThreadSet5leaveEv"])?,
            requested: (vm.symbols.data(&["_ZN20SuspendibleThreadSet12_suspend_allE"])?, u8::MAX),
        })
    }

    /// The token that CMS's thread and the VM thread pass between them.
    pub(super) fn of_cms(vm: &Vm) -> Result<Self, Unsupported> {
        Ok(Suspendible {
            join: vm.symbols.function(&["_ZN25ConcurrentMarkSweepThread11synchronizeEb"])?,
            leave: vm.symbols.function(&["_ZN25ConcurrentMarkSweepThread13desynchronizeEb"])?,
            requested: (
                vm.symbols.data(&["_ZN25ConcurrentMarkSweepThread9_CMS_flagE"])?,
                VM_WANTS_TOKEN,
            ),
        })
    }

    pub(super) fn join(&self) -> Joined<'_> {
        // SAFETY: only hooks on the collector's marking thread call this, where it has not joined.
        unsafe { self.join.call(IS_CMS_THREAD) };
        Joined(self)
    }
}

impl Joined<'_> {
    /// Lets a safepoint that is waiting pass.
    pub(super) fn rest(&self) {
        let (flags, bits) = self.0.requested;
        // SAFETY: the flags are static, and this thread has joined.
        unsafe {
            if flags.pointer::<u8>().read_volatile() & bits != 0 {
                self.0.leave.call(IS_CMS_THREAD);
                self.0.join.call(IS_CMS_THREAD);
            }
        }
    }
}

impl Drop for Joined<'_> {
    fn drop(&mut self) {
        // SAFETY: this thread has joined.
        unsafe { self.0.leave.call(IS_CMS_THREAD) };
    }
}
