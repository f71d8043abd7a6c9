//! Objects that HotSpot takes for its own C++ closures, and that call a Rust closure.

use super::Symbols;
use super::symbols::VTABLE_HEADER;
use crate::Unsupported;
use crate::address::{Address, WORD};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

#[repr(C)]
struct Closure<F> {
    vtable: *const Address,
    /// The fields of HotSpot's base classes, for which zero is the default.
    base_fields: [usize; 4],
    body: F,
    panic: Option<Box<dyn Any + Send>>,
}

impl<F> Closure<F> {
    fn lend(vtable: &[Address], body: F, call: impl FnOnce(Address)) {
        let mut this = Closure { vtable: vtable.as_ptr(), base_fields: [0; 4], body, panic: None };
        call(Address::of(&raw mut this));
        if let Some(panic) = this.panic {
            resume_unwind(panic);
        }
    }

    /// A panic must not unwind through C++, so it waits here until `lend` goes on with it.
    #[inline(always)]
    fn run(&mut self, call: impl FnOnce(&mut F)) {
        if self.panic.is_none() {
            self.panic = catch_unwind(AssertUnwindSafe(|| call(&mut self.body))).err();
        }
    }
}

/// Lends `call` a closure of a kind that has one method, with one pointer for its argument: an
/// `ObjectClosure`, `KlassClosure`, `CLDClosure`, `CodeBlobClosure` or `NMethodClosure`.
pub(crate) fn with_callback<F: FnMut(Address)>(body: F, call: impl FnOnce(Address)) {
    extern "C" fn method<F: FnMut(Address)>(this: &mut Closure<F>, argument: Address) {
        this.run(|body| body(argument));
    }
    // In every slot, so that its index does not matter.
    Closure::lend(&[Address::of(method::<F> as *const ()); 8], body, call);
}

/// What HotSpot shows to an `OopClosure`.
#[derive(Clone, Copy)]
pub(crate) enum Shown {
    /// The place of a full reference.
    Slot(Address),
    /// The place of a compressed one.
    NarrowSlot(Address),
    /// An `nmethod`, whose constants are alive.
    Code(Address),
}

type OopClosure<'a> = Closure<&'a mut dyn FnMut(Shown)>;

extern "C" fn on_slot(this: &mut OopClosure, slot: Address) {
    this.run(|body| body(Shown::Slot(slot)));
}

extern "C" fn on_narrow_slot(this: &mut OopClosure, slot: Address) {
    this.run(|body| body(Shown::NarrowSlot(slot)));
}

extern "C" fn on_code(this: &mut OopClosure, code: Address) {
    this.run(|body| body(Shown::Code(code)));
}

extern "C" fn yes() -> bool {
    true
}

extern "C" fn ignore() {}

/// A copy of the vtable of one of HotSpot's own closures, with our functions in it.
pub(crate) struct OopVtable {
    original: String,
    slots: Vec<Address>,
}

impl OopVtable {
    /// For an `OopClosure`.
    pub(crate) fn for_roots(symbols: &Symbols) -> Result<Self, Unsupported> {
        Self::copy(symbols, "18SimpleRootsClosure")
    }

    /// For an `OopIterateClosure` that wants to hear of compiled frames too.
    pub(crate) fn for_stack_chunks(symbols: &Symbols) -> Result<Self, Unsupported> {
        let mut vtable = Self::copy(symbols, "18VerifyFieldClosure")?;
        for (method, ours) in [
            ("11do_metadataEv", yes as *const ()),
            ("10do_nmethodEP7nmethod", on_code as *const ()),
            // An interpreted frame holds its class's mirror, and the chunk's class is a root.
            ("9do_methodEP6Method", ignore as *const ()),
            ("8do_klassEP5Klass", ignore as *const ()),
            ("6do_cldEP15ClassLoaderData", ignore as *const ()),
        ] {
            vtable.replace(symbols, &[&format!("_ZN22BasicOopIterateClosure{method}")], ours)?;
        }
        Ok(vtable)
    }

    fn copy(symbols: &Symbols, class: &str) -> Result<Self, Unsupported> {
        let original = format!("_ZTV{class}");
        let mut vtable = OopVtable { slots: symbols.pointers(&[&original])?, original };
        let [wide, narrow, old_narrow] =
            ["PP7oopDesc", "P9narrowOop", "Pj"].map(|slot| format!("_ZN{class}6do_oopE{slot}"));
        vtable.replace(symbols, &[&wide], on_slot as *const ())?;
        vtable.replace(symbols, &[&narrow, &old_narrow], on_narrow_slot as *const ())?;
        Ok(vtable)
    }

    fn replace(
        &mut self,
        symbols: &Symbols,
        names: &[&str],
        ours: *const (),
    ) -> Result<(), Unsupported> {
        self.slots[symbols.slot(&self.original, symbols.function(names)?)? / WORD] =
            Address::of(ours);
        Ok(())
    }

    /// Lends `call` a closure with this vtable.
    pub(crate) fn with(&self, body: &mut dyn FnMut(Shown), call: impl FnOnce(Address)) {
        OopClosure::lend(&self.slots[VTABLE_HEADER..], body, call);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call_virtual(closure: Address, slot: usize, argument: Address) {
        // SAFETY: `closure` starts with a vtable of functions that take two pointers.
        unsafe {
            crate::vm::Function(closure.follow(0).follow(slot * 8)).call([closure, argument])
        };
    }

    #[test]
    fn a_panic_waits_until_the_foreign_call_has_returned() {
        let (mut seen, mut returned) = (Vec::new(), false);
        let body = |argument: Address| {
            seen.push(argument.0);
            assert_ne!(argument.0, 2);
        };
        let calls = |closure| {
            (1..=3).for_each(|argument| call_virtual(closure, argument, Address(argument)));
            returned = true;
        };

        assert!(catch_unwind(AssertUnwindSafe(|| with_callback(body, calls))).is_err());
        assert_eq!((seen, returned), (vec![1, 2], true));
    }
}
