//! Counts objects by path on one thread of a sweep.
//!
//! Each thread has a table of the steps that it has taken lately, with their counts. So the loop
//! over objects takes no lock, and writes to no memory that another thread reads.

use super::Label;
use super::trie::Trie;
use crate::graph::Link;
use crate::{Class, ClassIndex, Tally, TooManyPairs, Visitor};
use parking_lot::Mutex;
use std::sync::Arc;

/// The table takes 256 KB, of which a sweep through one collection touches a few lines.
const SLOTS_SHIFT: u32 = 13;
const SLOTS: usize = 1 << SLOTS_SHIFT;

/// The label of no reference, as each has a step.
const EMPTY: u64 = 0;

/// A label, a class with the high half of the label that the two lead to, a count and its bytes.
/// As plain words the table comes from the system as zeros, and is not written beforehand.
type Slot = [u64; 4];

/// One thread's counts. They reach the paths when it is dropped.
pub struct Counter {
    trie: Arc<Mutex<Trie>>,
    slots: Box<[Slot; SLOTS]>,
    taken: Vec<u16>,
    flushed: u64,
}

impl Default for Counter {
    fn default() -> Counter {
        Counter::new(Arc::default())
    }
}

#[inline(always)]
fn home(label: Label, class: ClassIndex) -> usize {
    let key = label.0 ^ u64::from(class.0) << 12;
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS_SHIFT)) as usize
}

#[inline(always)]
fn unpack(word: u64) -> (Label, ClassIndex) {
    (Label(word & !u64::from(u32::MAX)), ClassIndex(word as u32))
}

impl Counter {
    pub(super) fn new(trie: Arc<Mutex<Trie>>) -> Counter {
        let slots = vec![[0; 4]; SLOTS].try_into().expect("that many slots");
        Counter { trie, slots, taken: Vec::new(), flushed: 0 }
    }

    #[cold]
    #[inline(never)]
    fn learn(&mut self, label: Label, class: ClassIndex, bytes: u64) -> Label {
        if self.taken.len() == SLOTS / 2 {
            self.flush();
        }
        let mut places = (home(label, class)..).map(|place| place % SLOTS);
        let place = places.find(|&place| self.slots[place][0] == EMPTY).expect("half are empty");
        let at = self.trie.lock().arrive(label, class);
        self.slots[place] = [label.0, at.0 | u64::from(class.0), 1, bytes];
        self.taken.push(place as u16);
        at
    }

    fn flush(&mut self) {
        let mut trie = self.trie.lock();
        for place in self.taken.drain(..) {
            let [_, word, count, bytes] = std::mem::take(&mut self.slots[usize::from(place)]);
            let (at, class) = unpack(word);
            trie.add(at, class, Tally { count, bytes });
            self.flushed += count;
        }
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        self.flush();
    }
}

impl Visitor for Counter {
    type Label = Label;
    type Output = ();

    const WANTS_REFERENCES: bool = false;

    fn fork(&self) -> Counter {
        Counter::new(self.trie.clone())
    }

    #[inline(always)]
    fn object(&mut self, label: Label, class: ClassIndex, bytes: u64) -> Label {
        let mut place = home(label, class);
        loop {
            let slot = &mut self.slots[place % SLOTS];
            let (at, its_class) = unpack(slot[1]);
            if slot[0] == label.0 && its_class == class {
                slot[2] += 1;
                slot[3] += bytes;
                return at;
            } else if slot[0] == EMPTY {
                return self.learn(label, class, bytes);
            }
            place += 1;
        }
    }

    #[inline(always)]
    fn label(&mut self, holder: Label, link: Link) -> Label {
        holder.by(link)
    }

    fn reference(&mut self, _: Label, _: ClassIndex, _: ClassIndex, _: u64) {}

    fn instances(&self) -> u64 {
        self.flushed + self.taken.iter().map(|&it| self.slots[usize::from(it)][2]).sum::<u64>()
    }

    fn merge(&mut self, other: Counter) {
        self.flushed += other.instances();
    }

    fn finish(self, _: &[Option<Arc<Class>>]) -> Result<(), TooManyPairs> {
        Ok(())
    }
}
