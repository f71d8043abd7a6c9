//! Puts functions of ours into HotSpot's vtables. Each always calls the one that it replaced.

use crate::Unsupported;
use crate::address::Address;
use crate::vm::{Function, Vm};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// `this`, and up to three integers or pointers. Narrow ones have garbage in their high bits.
pub(super) type Arguments = [Address; 4];

type Before = Box<dyn Fn(&mut Arguments) + Send + Sync>;
/// It also gets the result.
type After = Box<dyn Fn(Arguments, Address) + Send + Sync>;

/// While this is false, a hook is one branch and a jump.
pub(super) static ACTIVE: AtomicBool = AtomicBool::new(false);

const ENTRIES: [extern "C" fn(Address, Address, Address, Address) -> Address; 6] =
    [enter::<0>, enter::<1>, enter::<2>, enter::<3>, enter::<4>, enter::<5>];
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
    let result = original(arguments);
    let _ = catch_unwind(AssertUnwindSafe(|| (patch.after)(arguments, result)));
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

    pub(super) fn after(&mut self, hook: impl Fn(Arguments, Address) + Send + Sync + 'static) {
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
                unsafe { replace(patch.slot, patch.original.address().0, entry as usize) };
            replaced.map_err(refused)?.then_some(()).ok_or_else(Unsupported::hooked)
        })
    }
}

#[cfg(not(unix))]
unsafe fn replace(_: Address, _: usize, _: usize) -> std::io::Result<bool> {
    Err(std::io::ErrorKind::Unsupported.into())
}

/// Stores a word in one step if it is still `old`, and leaves its page as protected as it was.
///
/// # Safety
/// Whoever reads the aligned word at `slot` must be able to take `value`.
#[cfg(unix)]
unsafe fn replace(slot: Address, old: usize, value: usize) -> std::io::Result<bool> {
    let maps = std::fs::read("/proc/self/maps")?;
    let is_read_only = String::from_utf8_lossy(&maps).lines().any(|line| {
        let mut parts = line.splitn(3, ['-', ' ']);
        let mut bound = || usize::from_str_radix(parts.next().unwrap_or(""), 16).unwrap_or(0);
        (bound()..bound()).contains(&slot.0)
            && parts.next().is_some_and(|mode| mode.starts_with("r--"))
    });
    // SAFETY: the page stays readable throughout; the rest is this function's contract.
    unsafe {
        let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let protect =
            |mode| match libc::mprotect(Address(slot.0 & !(size - 1)).pointer(), size, mode) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            };
        is_read_only.then(|| protect(libc::PROT_READ | libc::PROT_WRITE)).transpose()?;
        let word = std::sync::atomic::AtomicUsize::from_ptr(slot.pointer());
        let exchanged = word.compare_exchange(old, value, Ordering::SeqCst, Ordering::SeqCst);
        is_read_only.then(|| protect(libc::PROT_READ)).transpose().map(|_| exchanged.is_ok())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use memmap2::MmapMut;

    /// The kernel reports a page that cannot be written, where a store would crash.
    fn is_writable(at: Address) -> bool {
        // SAFETY: it writes one byte there, or fails.
        unsafe { libc::getrandom(at.pointer(), 1, 0) == 1 }
    }

    #[test]
    fn a_store_leaves_a_page_as_protected_as_it_was() {
        let writable = MmapMut::map_anon(4096).unwrap();
        let read_only = MmapMut::map_anon(4096).unwrap().make_read_only().unwrap();
        for (page, was_writable) in [(writable.as_ptr(), true), (read_only.as_ptr(), false)] {
            let slot = Address::of(page).plus(8);
            // SAFETY: the page is this test's.
            let (first, second, stored) =
                unsafe { (replace(slot, 0, 7), replace(slot, 0, 8), slot.read::<usize>(0)) };
            assert_eq!((first.unwrap(), second.unwrap()), (true, false));
            assert_eq!((stored, is_writable(slot)), (7, was_writable));
        }
    }
}
