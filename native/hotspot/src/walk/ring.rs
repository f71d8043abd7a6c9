//! A short delay line: what goes in is prefetched, and is in the cache when it comes out.

/// About as many cache misses as a core can have under way, at two for each entry.
const CAPACITY: usize = 16;

#[derive(Default)]
pub(crate) struct Ring<T> {
    items: [T; CAPACITY],
    pushed: usize,
    popped: usize,
}

impl<T: Copy> Ring<T> {
    #[inline(always)]
    pub(crate) fn is_full(&self) -> bool {
        self.pushed - self.popped == CAPACITY
    }

    /// It must not be full.
    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) {
        self.items[self.pushed % CAPACITY] = item;
        self.pushed += 1;
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<T> {
        (self.popped < self.pushed).then(|| {
            self.popped += 1;
            self.items[(self.popped - 1) % CAPACITY]
        })
    }
}
