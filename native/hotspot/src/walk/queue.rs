//! References in line to be read. Each is prefetched a few places before its turn.

use crate::address::Address;

const CAPACITY: usize = 1 << 10;
/// About as many cache misses as a core can have under way, at two for each place.
pub(crate) const AHEAD: usize = 16;

/// Each reference has a number of the caller's, which stands for its holder.
pub(crate) struct Queue {
    targets: [Address; CAPACITY],
    holders: [u32; CAPACITY],
    pushed: usize,
    popped: usize,
}

impl Queue {
    pub(crate) fn new() -> Queue {
        let (targets, holders) = ([Address::NULL; CAPACITY], [0; CAPACITY]);
        Queue { targets, holders, pushed: 0, popped: 0 }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.pushed - self.popped
    }

    /// How often `push_if` may be called.
    #[inline(always)]
    pub(crate) fn room(&self) -> usize {
        CAPACITY - self.len()
    }

    /// It does not branch, as no processor can guess which fields are null.
    #[inline(always)]
    pub(crate) fn push_if(&mut self, condition: bool, target: Address, holder: u32) {
        debug_assert!(self.room() > 0);
        self.targets[self.pushed % CAPACITY] = target;
        self.holders[self.pushed % CAPACITY] = holder;
        self.pushed += usize::from(condition);
    }

    /// The oldest. In a short queue `prefetch` gets an address of no worth, which does no harm.
    #[inline(always)]
    pub(crate) fn pop(&mut self, prefetch: impl Fn(Address)) -> Option<(Address, u32)> {
        prefetch(self.at(self.popped + AHEAD).0);
        (self.len() > 0).then(|| {
            self.popped += 1;
            self.at(self.popped - 1)
        })
    }

    #[inline(always)]
    pub(crate) fn pop_newest(&mut self) -> Option<(Address, u32)> {
        (self.len() > 0).then(|| {
            self.pushed -= 1;
            self.at(self.pushed)
        })
    }

    #[inline(always)]
    fn at(&self, place: usize) -> (Address, u32) {
        (self.targets[place % CAPACITY], self.holders[place % CAPACITY])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::VecDeque;

    #[test]
    fn it_keeps_the_order_when_it_wraps_and_when_it_is_full() {
        let (mut queue, mut model) = (Queue::new(), VecDeque::new());
        for step in 1..20 * CAPACITY {
            let (reference, is_real) = ((Address(step), step as u32), step % 3 != 0);
            queue.push_if(is_real, reference.0, reference.1);
            model.extend(is_real.then_some(reference));
            if step % 7 == 0 {
                assert_eq!(queue.pop_newest(), model.pop_back());
            }
            while queue.room() == 0 || (step % 5000 == 0 && queue.len() > 0) {
                assert_eq!(queue.pop(drop), model.pop_front());
            }
        }
    }
}
