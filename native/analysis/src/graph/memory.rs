//! Allocation that grows with the heap must fail as an error, where Rust's own ends the process.

use super::Node;
use super::space::{Place, Share, Space};
use bytemuck::Pod;
use heapstats_platform::Pages;
use memmap2::MmapOptions;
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
    pages: Pages<T>,
    is_on_disk: bool,
    _share: Option<Share>,
}

impl<T: Pod> Array<T> {
    /// Its pages take memory only once they are written.
    pub(super) fn sparse(length: usize) -> Result<Array<T>> {
        match Space::place(length * size_of::<T>()) {
            Place::Memory(share) => Ok(Array { _share: share, ..Array::vast(length)? }),
            Place::Disk(pages) => {
                let pages = Pages::new(pages.ok_or(NoMemory)?);
                Ok(Array { pages, is_on_disk: true, _share: None })
            }
        }
    }

    /// As `sparse`, for one of which so little is written that its length says nothing of its cost.
    pub(super) fn vast(length: usize) -> Result<Array<T>> {
        let pages = MmapOptions::new().len(length * size_of::<T>()).no_reserve_swap().map_anon();
        let pages = Pages::new(pages.map_err(|_| NoMemory)?);
        Ok(Array { pages, is_on_disk: false, _share: None })
    }

    /// For one that will be filled. Huge pages save most of the time that this takes, but the
    /// kernel may stall to find one: never write to a new one in a pause.
    pub(super) fn dense(length: usize) -> Result<Array<T>> {
        let array = Array::sparse(length)?;
        if !array.is_on_disk {
            array.pages.prefer_huge();
        }
        Ok(array)
    }

    /// As `dense`, with all its pages at once. A page that is first read and then written would cost
    /// two faults, and interrupt the application's threads.
    pub(super) fn touched(length: usize) -> Result<Array<T>> {
        let mut array = Array::dense(length)?;
        if !array.is_on_disk {
            array.iter_mut().step_by(PAGE_BYTES / size_of::<T>()).for_each(|it| *it = T::zeroed());
        }
        Ok(array)
    }

    /// Asks for the cache line of that item, which need not exist.
    #[inline(always)]
    pub(super) fn prefetch(&self, position: usize) {
        heapstats_platform::prefetch(self.as_ptr().wrapping_add(position));
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.pages
    }
}

impl<T: Pod> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.pages
    }
}

/// A set of the objects of one graph, with a bit for each.
pub(super) struct NodeSet(Array<u64>);

impl NodeSet {
    /// An empty one, for nodes below `count`.
    pub(super) fn new(count: usize) -> Result<NodeSet> {
        Array::touched(count.div_ceil(64)).map(NodeSet)
    }

    /// Whether it was new.
    #[inline(always)]
    pub(super) fn insert(&mut self, node: Node) -> bool {
        let (word, bit) = (&mut self.0[node as usize / 64], 1 << (node % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    #[inline(always)]
    pub(super) fn contains(&self, node: Node) -> bool {
        self.0[node as usize / 64] >> (node % 64) & 1 != 0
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
