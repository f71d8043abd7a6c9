//! What the work on a graph may use: memory, a disk for what does not fit there, and threads.

use memmap2::MmapMut;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Less than this is not worth a file.
const LEAST_ON_DISK: usize = 1 << 20;

thread_local!(static CURRENT: RefCell<Option<Space>> = const { RefCell::new(None) });

/// Makes that many bytes of zeros that the system can write out to a file when it needs the memory.
type Disk = dyn Fn(usize) -> Option<MmapMut> + Send + Sync;

/// A budget of memory for the large arrays of one graph, a disk for those that do not fit, and a
/// number of threads.
#[derive(Clone)]
pub struct Space {
    free: Arc<AtomicUsize>,
    disk: Arc<Disk>,
    threads: usize,
}

/// A part of a budget. Dropping it gives that back.
pub(super) struct Share {
    free: Arc<AtomicUsize>,
    bytes: usize,
}

/// Where a new array goes.
pub(super) enum Place {
    Memory(Option<Share>),
    /// `None` if the disk has no room either.
    Disk(Option<MmapMut>),
}

/// Puts the space back that was current before, also after a panic.
struct Entered(Option<Space>);

impl Space {
    /// With `memory` bytes.
    pub fn new(
        memory: usize,
        threads: usize,
        disk: impl Fn(usize) -> Option<MmapMut> + Send + Sync + 'static,
    ) -> Space {
        Space { free: Arc::new(memory.into()), disk: Arc::new(disk), threads }
    }

    /// How many threads may work at once.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// All arrays that `work` makes on this thread come from here. Outside of any space they are in
    /// memory, and all work stays on the one thread.
    pub fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        let _entered = Entered(CURRENT.replace(Some(self.clone())));
        work()
    }

    /// The space of one of several workers. It has their common memory, and a part of the threads.
    pub(super) fn shared_by(self, workers: usize) -> Space {
        Space { threads: self.threads / workers, ..self }
    }

    pub(super) fn current() -> Option<Space> {
        CURRENT.with_borrow(Clone::clone)
    }

    pub(super) fn place(bytes: usize) -> Place {
        let Some(Space { free, disk, .. }) = Space::current().filter(|_| bytes >= LEAST_ON_DISK)
        else {
            return Place::Memory(None);
        };
        match free.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(bytes)) {
            Ok(_) => Place::Memory(Some(Share { free, bytes })),
            Err(_) => Place::Disk(disk(bytes)),
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.free.fetch_add(self.bytes, Relaxed);
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::memory::Array;

    #[test]
    fn what_is_over_the_budget_goes_to_disk_until_memory_is_given_back() {
        let asked = Arc::new(AtomicUsize::new(0));
        let count = asked.clone();
        let space = Space::new(3 << 20, 1, move |bytes| {
            count.fetch_add(1, Relaxed);
            MmapMut::map_anon(bytes).ok()
        });
        let two_megabytes = || space.enter(|| Array::<u8>::touched(2 << 20)).unwrap();

        let both = (two_megabytes(), two_megabytes());
        assert_eq!(asked.load(Relaxed), 1);
        drop(both);
        drop(two_megabytes());
        assert_eq!(asked.load(Relaxed), 1);
        assert!(Space::new(0, 1, |_| None).enter(|| Array::<u8>::dense(2 << 20)).is_err());
    }
}
