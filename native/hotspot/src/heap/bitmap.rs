//! A collector's mark bitmap.

use crate::address::{Address, WORD};
use std::ops::Range;

const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bitmap {
    pub(crate) words: Address,
    /// The address of the first bit.
    pub(crate) base: Address,
    /// The log of the bytes of heap for each bit.
    pub(crate) shift: u32,
    /// Each object has two bits, of which the second may mean "kept for a finalizer".
    pub(crate) paired: bool,
}

/// The words of the JVM's `BitMap` at `record`, which has that many `bits`. On JDK 8 the two fields
/// come after an allocator.
///
/// # Safety
/// There must be a `BitMap` at `record`, inside a larger record.
pub(crate) unsafe fn words_of(record: Address, bits: usize) -> Option<Address> {
    const MOST_WORDS_BEFORE: usize = 5;
    // SAFETY: by this function's contract. The search ends at the first match.
    let mut pairs =
        (0..=MOST_WORDS_BEFORE).map(|at| unsafe { record.read::<[usize; 2]>(at * WORD) });
    pairs.find(|&[words, count]| words != 0 && count == bits).map(|[words, _]| Address(words))
}

impl Bitmap {
    /// # Safety
    /// As `each_marked`.
    pub(crate) unsafe fn is_marked(&self, object: Address) -> bool {
        let mut marked = false;
        // SAFETY: by this function's contract.
        unsafe { self.each_marked(object..object.plus(1), |_| marked = true) };
        marked
    }

    /// Gives `each` the marked addresses in `span`, in order.
    ///
    /// # Safety
    /// The bitmap must cover `span`, and be committed there.
    #[inline(always)]
    pub(crate) unsafe fn each_marked(&self, span: Range<Address>, mut each: impl FnMut(Address)) {
        let bit = |address: Address| (address.0 - self.base.0).div_ceil(1 << self.shift);
        let (first, end) = (bit(span.start), bit(span.end));
        for index in first / 64..end.div_ceil(64) {
            // SAFETY: by this function's contract.
            let mut word = unsafe { self.words.read::<u64>(index * WORD) };
            if self.paired {
                word = (word | word >> 1) & EVEN_BITS;
            }
            word &= u64::MAX << first.saturating_sub(index * 64);
            word &= u64::MAX >> ((index + 1) * 64).saturating_sub(end);
            while word != 0 {
                each(self.base.plus((index * 64 + word.trailing_zeros() as usize) << self.shift));
                word &= word - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(words: &[u64], shift: u32, paired: bool, span: Range<usize>) -> Vec<usize> {
        let bitmap = Bitmap { words: Address::of(words.as_ptr()), base: Address(0), shift, paired };
        let mut found = Vec::new();
        // SAFETY: each test's span is within its words.
        unsafe {
            bitmap.each_marked(Address(span.start)..Address(span.end), |at| found.push(at.0))
        };
        found
    }

    #[test]
    fn every_span_gives_just_its_own_marks() {
        for start in 0..=128 {
            for end in start..=128 {
                let found = marked(&[u64::MAX; 2], 3, false, start * 8..end * 8);
                assert!(found.into_iter().eq((start..end).map(|bit| bit * 8)));
            }
        }
    }

    #[test]
    fn either_bit_of_a_pair_marks_an_object_once() {
        assert_eq!(marked(&[0b11_10_00_01], 2, true, 0..256), [0, 16, 24]);
    }
}
