//! Why a cycle runs, and how to ask for one of the right kind.

use super::patch::Patches;
use crate::Unsupported;
use crate::address::Address;
use crate::vm::{Function, Vm};
use std::cell::Cell;
use std::ffi::CStr;

/// No release has more.
const MAX_CAUSES: u32 = 64;

thread_local!(static REQUESTING: Cell<bool> = const { Cell::new(false) });

#[derive(Clone, Copy)]
pub(super) struct Causes {
    to_string: Function,
    current: Address,
}

impl Causes {
    pub(super) fn probe(vm: &Vm, heap: Address) -> Result<Self, Unsupported> {
        // The count of full collections lies between the two, and neither is published.
        let current = heap.plus(vm.structs.get(&["CollectedHeap::_total_collections"])? + 8);
        Ok(Causes {
            to_string: vm.symbols.function(&["_ZN7GCCause9to_stringENS_5CauseE"])?,
            current,
        })
    }

    /// The cause of the collection under way.
    pub(super) fn current(self) -> u32 {
        // SAFETY: the field is inside the heap's record.
        unsafe { self.current.read(0) }
    }

    /// As the JVM's log words it.
    pub(super) fn name(self, cause: u32) -> String {
        // SAFETY: it gives a static string for any number.
        let name =
            unsafe { CStr::from_ptr(self.to_string.call([Address(cause as usize)]).pointer()) };
        name.to_string_lossy().into_owned()
    }

    /// Causes are found by name, as their numbers differ between releases.
    pub(super) fn named(self, name: &str) -> Result<u32, Unsupported> {
        let cause = (0..MAX_CAUSES).find(|&cause| self.name(cause) == name);
        cause.ok_or_else(|| Unsupported::missing(&format!("cause {name:?}")))
    }
}

/// Gives our own requests to the heap of this `class` that `cause`. `around` is called with true
/// before each of them, and with false after it.
pub(super) fn request_as(
    vm: &Vm,
    patches: &mut Patches,
    (class, cause): ((&str, &[&str]), u32),
    around: impl Fn(bool) + Clone + Send + Sync + 'static,
) -> Result<(), Unsupported> {
    let (patch, after) =
        (patches.slot(vm, class, ("collect", "N7GCCause5CauseE"))?, around.clone());
    patch.before(move |arguments| {
        if REQUESTING.get() {
            arguments[1] = Address(cause as usize);
            around(true);
        }
    });
    patch.after(move |_, _| {
        if REQUESTING.get() {
            after(false);
        }
    });
    Ok(())
}

/// Whether this thread is making a request of ours.
pub(super) fn is_requesting() -> bool {
    REQUESTING.get()
}

/// Marks a collection that `request` forces on this thread as ours.
pub(super) fn requesting<T>(request: impl FnOnce() -> T) -> T {
    REQUESTING.set(true);
    let result = request();
    REQUESTING.set(false);
    result
}
