//! Calls a C++ function of the JVM.

use crate::address::Address;

/// A function of the JVM. `this` is its first argument.
#[derive(Clone, Copy)]
pub(crate) struct Function(pub(super) Address);

impl Function {
    pub(crate) fn address(self) -> Address {
        self.0
    }

    /// Calls it. The C ABI lets a function ignore arguments past its own, so a parameter that only
    /// some releases have is always zero, null or false.
    ///
    /// # Safety
    /// It must take just such pointers and integers, and be callable on this thread now.
    /// The result means something only if it returns one.
    pub(crate) unsafe fn call<const N: usize>(self, arguments: [Address; N]) -> Address {
        const { assert!(N <= 4) };
        let [a, b, c, d] =
            std::array::from_fn(|index| arguments.get(index).copied().unwrap_or_default());
        type Raw = unsafe extern "C" fn(Address, Address, Address, Address) -> Address;
        // SAFETY: by this function's contract.
        unsafe { std::mem::transmute::<*mut (), Raw>(self.0.pointer())(a, b, c, d) }
    }
}
