//! A place in the JVM's memory.

/// The address of a C++ object, a Java object or a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct Address(pub(crate) usize);

pub(crate) const WORD: usize = size_of::<usize>();

impl Address {
    pub(crate) const NULL: Address = Address(0);

    pub(crate) fn of<T>(pointer: *const T) -> Address {
        Address(pointer.expose_provenance())
    }

    #[inline(always)]
    pub(crate) fn non_null(self) -> Option<Address> {
        (self != Address::NULL).then_some(self)
    }

    #[inline(always)]
    pub(crate) fn plus(self, bytes: usize) -> Address {
        Address(self.0.wrapping_add(bytes))
    }

    #[inline(always)]
    pub(crate) fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    /// # Safety
    /// There must be a `T` at that offset.
    #[inline(always)]
    pub(crate) unsafe fn read<T: Copy>(self, offset: usize) -> T {
        // SAFETY: by this function's contract.
        unsafe { self.plus(offset).pointer::<T>().read_unaligned() }
    }

    /// # Safety
    /// There must be a pointer at that offset.
    #[inline(always)]
    pub(crate) unsafe fn follow(self, offset: usize) -> Address {
        // SAFETY: by this function's contract.
        unsafe { self.read(offset) }
    }

    /// Asks for the cache line. Any address will do.
    #[inline(always)]
    pub(crate) fn prefetch(self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch never faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(self.pointer());
        }
    }
}
