//! Puts functions of ours into HotSpot's vtables. Each always calls the one that it replaced.

use crate::Unsupported;
use crate::address::Address;
use crate::vm::{Function, Vm};
use heapstats_platform::replace;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// `this`, and up to three integers or pointers. Narrow ones have garbage in their high bits.
pub(super) type Arguments = [Address; 4];

type Before = Box<dyn Fn(&mut Arguments) + Send + Sync>;
/// It also gets the result, and may change it.
type After = Box<dyn Fn(Arguments, &mut Address) + Send + Sync>;

/// While this is false, a hook is one branch and a jump.
pub(super) static ACTIVE: AtomicBool = AtomicBool::new(false);

const ENTRIES: [extern "C" fn(Address, Address, Address, Address) -> Address; 9] = [
    enter::<0>, enter::<1>, enter::<2>, enter::<3>, enter::<4>, enter::<5>, enter::<6>, enter::<7>,
    enter::<8>,
];
static INSTALLED: OnceLock<Vec<Patch>> = OnceLock::new();

extern "C" fn enter<const N: usize>(a: Address, b: Address, c: Address, d: Address) -> Address {
    let patch = &INSTALLED.wait()[N];
    // SAFETY: the JVM was about to call just this function with just these arguments.
    let original = |arguments| unsafe { patch.original.call::<4>(arguments) };
    let mut arguments = [a, b, c, d];
    if !ACTIVE.load(Ordering::Relaxed) {
        return original(arguments);
    }
    // The panic hook logs a panic, and the cycle that it unwinds through is dropped.
    let _ = catch_unwind(AssertUnwindSafe(|| (patch.before)(&mut arguments)));
    let mut result = original(arguments);
    let _ = catch_unwind(AssertUnwindSafe(|| (patch.after)(arguments, &mut result)));
    result
}

pub(super) struct Patch {
    slot: Address,
    original: Function,
    before: Before,
    after: After,
}

impl Patch {
    pub(super) fn before(&mut self, hook: impl Fn(&mut Arguments) + Send + Sync + 'static) {
        self.before = Box::new(hook);
    }

    pub(super) fn after(&mut self, hook: impl Fn(Arguments, &mut Address) + Send + Sync + 'static) {
        self.after = Box::new(hook);
    }
}

#[derive(Default)]
pub(super) struct Patches(Vec<Patch>);

fn mangled(name: &str) -> String {
    name.split("::").map(|part| format!("{}{part}", part.len())).collect()
}

impl Patches {
    /// Plans a patch of `class`'s vtable. The slot is found by the function in it: `method` with
    /// these mangled `parameters`, as `class` defines it or else one of `bases`.
    pub(super) fn slot(
        &mut self,
        vm: &Vm,
        (class, bases): (&str, &[&str]),
        (method, parameters): (&str, &str),
    ) -> Result<&mut Patch, Unsupported> {
        let vtable = match class.contains("::") {
            true => format!("_ZTVN{}E", mangled(class)),
            false => format!("_ZTV{}", mangled(class)),
        };
        let name = |owner: &&str| format!("_ZN{}{}E{parameters}", mangled(owner), mangled(method));
        let names: Vec<_> = [class].iter().chain(bases).map(name).collect();
        let original =
            vm.symbols.function(&names.iter().map(String::as_str).collect::<Vec<_>>())?;
        let slot = vm.symbols.data(&[&vtable])?.plus(vm.symbols.slot(&vtable, original)?);
        assert!(self.0.len() < ENTRIES.len(), "each patch has an entry of its own");
        self.0.push(Patch { slot, original, before: Box::new(|_| {}), after: Box::new(|_, _| {}) });
        Ok(self.0.last_mut().expect("just pushed"))
    }

    /// If it fails, the patches made so far stay idle.
    pub(super) fn apply(self) -> Result<(), Unsupported> {
        let refused = |error| Unsupported(format!("Cannot write to the JVM's vtables: {error}."));
        let mut patches = INSTALLED.get_or_init(|| self.0).iter().zip(ENTRIES);
        patches.try_for_each(|(patch, entry)| {
            // SAFETY: the slot holds a function with the entry's calling convention.
            let replaced =
                unsafe { replace(patch.slot.0, patch.original.address().0, entry as usize) };
            replaced.map_err(refused)?.then_some(()).ok_or_else(Unsupported::hooked)
        })
    }
}
