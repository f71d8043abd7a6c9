//! Mapped memory as an array of numbers, and what a loop over such an array asks of the processor.

use bytemuck::Pod;
use memmap2::MmapMut;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU16, AtomicU32};

/// A mapping as a slice. It is cast once, as a cast at each access would double a loop's checks.
pub struct Pages<T> {
    items: NonNull<[T]>,
    mapping: MmapMut,
}

// SAFETY: it owns its items, as a `Box<[T]>` does.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T: Pod> Pages<T> {
    /// The mapping's length must be a multiple of the size of `T`.
    pub fn new(mut mapping: MmapMut) -> Self {
        Pages { items: NonNull::from(bytemuck::cast_slice_mut(&mut mapping)), mapping }
    }

    /// Asks for huge pages, where the system has them.
    pub fn prefer_huge(&self) {
        #[cfg(target_os = "linux")]
        let _ = self.mapping.advise(memmap2::Advice::HugePage);
        #[cfg(not(target_os = "linux"))]
        let _ = self.mapping;
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping stays where it is until this is dropped, and is reached in no other way.
        unsafe { self.items.as_ref() }
    }
}

impl<T> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { self.items.as_mut() }
    }
}

/// Lets several threads write to `items`.
pub fn shared_u32(items: &mut [u32]) -> &[AtomicU32] {
    const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
    // SAFETY: the two types are laid out alike, and nobody else has the items meanwhile.
    unsafe { std::slice::from_raw_parts(items.as_mut_ptr().cast(), items.len()) }
}

/// As [`shared_u32`].
pub fn shared_u16(items: &mut [u16]) -> &[AtomicU16] {
    const { assert!(align_of::<AtomicU16>() == align_of::<u16>()) };
    // SAFETY: as above.
    unsafe { std::slice::from_raw_parts(items.as_mut_ptr().cast(), items.len()) }
}

/// Asks for the cache line at `address`. Any address will do.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address.addr(), options(nomem, nostack, preserves_flags));
    }
}
