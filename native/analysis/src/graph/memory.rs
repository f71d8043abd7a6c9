//! Allocation that grows with the heap must fail as an error, where Rust's own ends the process.

use super::space::{Place, Share, Space};
use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

const PAGE_BYTES: usize = 4 << 10;

pub(super) type Result<T> = std::result::Result<T, NoMemory>;

/// The system refused an allocation.
#[derive(Debug, thiserror::Error)]
#[error(
    "There is no native memory left for the heap graph, and no disk to work on in its place. Raise \
     this process's limit, or set heapstats.tmpdir to a folder on a disk with room."
)]
pub struct NoMemory;

/// Zeros at first. Its pages are its own, and not `malloc`'s, so they go back to the system with it.
pub(super) struct Array<T> {
    pages: MmapMut,
    is_on_disk: bool,
    _share: Option<Share>,
    items: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    /// Its pages take memory only once they are written.
    pub(super) fn sparse(length: usize) -> Result<Array<T>> {
        match Space::place(length * size_of::<T>()) {
            Place::Memory(share) => Ok(Array { _share: share, ..Array::vast(length)? }),
            Place::Disk(pages) => {
                let pages = pages.ok_or(NoMemory)?;
                Ok(Array { pages, is_on_disk: true, _share: None, items: PhantomData })
            }
        }
    }

    /// As `sparse`, for one of which so little is written that its length says nothing of its cost.
    pub(super) fn vast(length: usize) -> Result<Array<T>> {
        let pages = MmapOptions::new().len(length * size_of::<T>()).no_reserve_swap().map_anon();
        let pages = pages.map_err(|_| NoMemory)?;
        Ok(Array { pages, is_on_disk: false, _share: None, items: PhantomData })
    }

    /// For one that will be filled. Huge pages save most of the time that this takes, but the
    /// kernel may stall to find one: never write to a new one in a pause.
    pub(super) fn dense(length: usize) -> Result<Array<T>> {
        let array = Array::sparse(length)?;
        #[cfg(target_os = "linux")]
        if !array.is_on_disk {
            let _ = array.pages.advise(memmap2::Advice::HugePage);
        }
        Ok(array)
    }

    /// As `dense`, with all its pages at once. A page that is first read and then written would cost
    /// two faults, and interrupt the application's threads.
    pub(super) fn touched(length: usize) -> Result<Array<T>> {
        let mut array = Array::dense(length)?;
        if !array.is_on_disk {
            array.pages.iter_mut().step_by(PAGE_BYTES).for_each(|byte| *byte = 0);
        }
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
