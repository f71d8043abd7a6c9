//! The two mark bitmaps of G1 on JDK 8 and 11, which are recognized by their content.

use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::heap::{Bitmap, words_of};
use crate::vm::{Memory, Vm};

/// The record of the marking starts with its thread and the heap. Within so many words follow the
/// two bitmaps, and a pointer to each: first to that of the last marking, then to that of the next.
const WORDS_SEARCHED: usize = 48;

#[derive(Clone, Copy)]
pub(crate) struct G1Bitmaps {
    /// The pointer to the bitmap that is complete between a remark and its cleanup.
    finished: Address,
    /// Each with the address of its record.
    bitmaps: [(Address, Bitmap); 2],
}

impl G1Bitmaps {
    pub(crate) fn probe(vm: &Vm, heap: Address) -> Result<Self, Unsupported> {
        let reserved = super::reserved(&vm.structs, heap)?;
        let heap_words = (reserved.end.0 - reserved.start.0) / WORD;
        let range = [reserved.start.0, heap_words];
        // JDK 8 swaps the two in the cleanup, and JDK 11 in the remark.
        let which = usize::from(vm.facts.g1_compacts_on_one_thread());
        let recognize = |marking: Address, words: [usize; WORDS_SEARCHED]| {
            (words[1] == heap.0).then_some(())?;
            let mut ranges = (0..WORDS_SEARCHED - 1).filter(|&at| words[at..at + 2] == range);
            let [first, second] = [ranges.next()?, ranges.next()?].map(|at| marking.0 + at * WORD);
            let bitmaps = [0, WORD].into_iter().find_map(|before| {
                let records = [first - before, second - before];
                // On JDK 11 a record ends with a pointer to itself, so it is the last pair.
                let is_pair = |it: &[usize]| it == records || it == [records[1], records[0]];
                Some((words.windows(2).rposition(is_pair)?, records.map(Address)))
            });
            let (at, records) = bitmaps?;
            // SAFETY: a record has the heap's range, a shift and a `BitMap`.
            let read = |range: usize| unsafe {
                let shifter = Address(range).read::<u32>(2 * WORD);
                let words = words_of(Address(range + 3 * WORD), heap_words.checked_shr(shifter)?)?;
                Some(Bitmap {
                    words,
                    base: reserved.start,
                    shift: WORD.ilog2() + shifter,
                    paired: false,
                })
            };
            let bitmaps = [(records[0], read(first)?), (records[1], read(second)?)];
            Some(G1Bitmaps { finished: marking.plus((at + which) * WORD), bitmaps })
        };
        let heap_bytes = vm.structs.get(&["sizeof G1CollectedHeap"])?;
        let found = Memory::open()?.find_field(heap, heap_bytes, recognize);
        found.ok_or_else(|| Unsupported::missing("G1 marking of a known layout"))
    }

    /// Call it between a remark and its cleanup.
    pub(crate) fn bitmap(&self) -> Bitmap {
        // SAFETY: the probe has recognized this field, whose record is never freed.
        let (finished, [first, second]) = (unsafe { self.finished.follow(0) }, self.bitmaps);
        if finished == first.0 { first.1 } else { second.1 }
    }
}
