//! Allocation that grows with the heap must fail as an error, where Rust's own ends the process.

use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

const PAGE_BYTES: usize = 4 << 10;

pub(super) type Result<T> = std::result::Result<T, NoMemory>;

/// The system refused an allocation.
#[derive(Debug, thiserror::Error)]
#[error("The system has no native memory left for the heap graph. Raise this process's limit.")]
pub struct NoMemory;

/// Zeros at first. Its pages are its own, and not `malloc`'s, so they go back to the system with it.
pub(super) struct Array<T> {
    pages: MmapMut,
    items: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    /// Its pages take memory only once they are written.
    pub(super) fn sparse(length: usize) -> Result<Array<T>> {
        let pages = MmapOptions::new().len(length * size_of::<T>()).no_reserve_swap().map_anon();
        Ok(Array { pages: pages.map_err(|_| NoMemory)?, items: PhantomData })
    }

    /// For one that will be filled. Huge pages save most of the time that this takes, but the
    /// kernel may stall to find one: never write to a new one in a pause.
    pub(super) fn dense(length: usize) -> Result<Array<T>> {
        let array = Array::sparse(length)?;
        #[cfg(target_os = "linux")]
        let _ = array.pages.advise(memmap2::Advice::HugePage);
        Ok(array)
    }

    /// As `dense`, with all its pages at once. A page that is first read and then written would cost
    /// two faults, and interrupt the application's threads.
    pub(super) fn touched(length: usize) -> Result<Array<T>> {
        let mut array = Array::dense(length)?;
        array.pages.iter_mut().step_by(PAGE_BYTES).for_each(|byte| *byte = 0);
        Ok(array)
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.pages)
    }
}

impl<T: Pod> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.pages)
    }
}

pub(super) trait TryPush<T> {
    fn try_push(&mut self, item: T) -> Result<()>;
}

impl<T> TryPush<T> for Vec<T> {
    #[inline(always)]
    fn try_push(&mut self, item: T) -> Result<()> {
        if self.len() == self.capacity() {
            self.try_reserve(1).map_err(|_| NoMemory)?;
        }
        self.push(item);
        Ok(())
    }
}
