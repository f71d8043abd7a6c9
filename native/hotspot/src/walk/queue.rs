//! References in line to be read. Each is prefetched a few places before its turn.

use crate::address::Address;

const CAPACITY: usize = 1 << 10;
/// About as many cache misses as a core can have under way, at two for each place.
pub(crate) const AHEAD: usize = 16;

/// One reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Queued<Label> {
    pub(crate) target: Address,
    /// A number of the caller's, which stands for the holder's class.
    pub(crate) holder: u32,
    pub(crate) label: Label,
}

/// Each part of a reference has an array of its own, so that none is padded.
pub(crate) struct Queue<Label> {
    targets: [Address; CAPACITY],
    holders: [u32; CAPACITY],
    labels: [Label; CAPACITY],
    pushed: usize,
    popped: usize,
}

impl<Label: Copy + Default> Queue<Label> {
    pub(crate) fn new() -> Self {
        let (targets, holders) = ([Address::NULL; CAPACITY], [0; CAPACITY]);
        Queue { targets, holders, labels: [Label::default(); CAPACITY], pushed: 0, popped: 0 }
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
    pub(crate) fn push_if(&mut self, condition: bool, reference: Queued<Label>) {
        debug_assert!(self.room() > 0);
        self.targets[self.pushed % CAPACITY] = reference.target;
        self.holders[self.pushed % CAPACITY] = reference.holder;
        self.labels[self.pushed % CAPACITY] = reference.label;
        self.pushed += usize::from(condition);
    }

    /// Takes the oldest, and gives `prefetch` the one that is `AHEAD` places behind it. In a short
    /// queue that is a stale address, which does no harm, as a prefetch never faults.
    #[inline(always)]
    pub(crate) fn pop(&mut self, prefetch: impl Fn(Address)) -> Option<Queued<Label>> {
        prefetch(self.at(self.popped + AHEAD).target);
        (self.len() > 0).then(|| {
            self.popped += 1;
            self.at(self.popped - 1)
        })
    }

    #[inline(always)]
    pub(crate) fn pop_newest(&mut self) -> Option<Queued<Label>> {
        (self.len() > 0).then(|| {
            self.pushed -= 1;
            self.at(self.pushed)
        })
    }

    #[inline(always)]
    fn at(&self, place: usize) -> Queued<Label> {
        let at = place % CAPACITY;
        Queued { target: self.targets[at], holder: self.holders[at], label: self.labels[at] }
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
            let (reference, is_real) = (
                Queued { target: Address(step), holder: step as u32, label: !step },
                step % 3 != 0,
            );
            queue.push_if(is_real, reference);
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
