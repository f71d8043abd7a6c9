//! A place in the JVM's memory.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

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

    /// As `follow`, for an aligned word that a running thread may write. It orders nothing: what is
    /// read through the result depends on it, which is all that HotSpot's own readers rely on.
    ///
    /// # Safety
    /// There must be such a word at that offset.
    #[inline(always)]
    pub(crate) unsafe fn load(self, offset: usize) -> Address {
        // SAFETY: by this function's contract.
        Address(unsafe { AtomicUsize::from_ptr(self.plus(offset).pointer()) }.load(Relaxed))
    }

    /// As `load`, for a compressed reference.
    ///
    /// # Safety
    /// As `load`.
    #[inline(always)]
    pub(crate) unsafe fn load_narrow(self, offset: usize) -> u32 {
        // SAFETY: by this function's contract.
        unsafe { AtomicU32::from_ptr(self.plus(offset).pointer()) }.load(Relaxed)
    }

    /// The items of the list that starts here, and is linked at the offset `next`.
    ///
    /// # Safety
    /// There must be such a list, which lasts as long as the iterator.
    pub(crate) unsafe fn list(self, next: usize) -> impl Iterator<Item = Address> {
        // SAFETY: by this function's contract.
        std::iter::successors(self.non_null(), move |item| unsafe { item.follow(next) }.non_null())
    }

    /// Asks for the cache line. Any address will do.
    #[inline(always)]
    pub(crate) fn prefetch(self) {
        heapstats_platform::prefetch(self.pointer::<u8>());
    }
}
