//! Which parts of the reserved heap hold objects, and so can be read.

use crate::address::Address;
use std::ops::Range;

/// Collectors commit memory in multiples of 64 KB.
pub(crate) const GRANULE_SHIFT: u32 = 16;

#[derive(Clone)]
pub(crate) struct UsedMemory {
    pub(crate) start: Address,
    granules: Vec<bool>,
    shift: u32,
    pub(crate) bytes: usize,
}

impl UsedMemory {
    pub(crate) fn new(spans: impl Iterator<Item = Range<Address>> + Clone) -> Self {
        let first = spans.clone().map(|span| span.start).min().unwrap_or_default();
        let start = Address(first.0 >> GRANULE_SHIFT << GRANULE_SHIFT);
        let granule = |address: Address| (address.0 - start.0) >> GRANULE_SHIFT;
        let past = |end: Address| granule(end.plus((1 << GRANULE_SHIFT) - 1));
        let mut granules = vec![false; spans.clone().map(|span| past(span.end)).max().unwrap_or(0)];
        let mut bytes = 0;
        for span in spans {
            granules[granule(span.start)..past(span.end)].fill(true);
            bytes += span.end.0 - span.start.0;
        }
        UsedMemory { start, granules, shift: GRANULE_SHIFT, bytes }
    }

    /// For a heap that is changing, of which only the bounds are known.
    pub(crate) fn all_of(range: Range<Address>) -> Self {
        let bytes = range.end.0 - range.start.0;
        let shift = bytes.trailing_zeros();
        UsedMemory { start: range.start, granules: vec![true; bytes >> shift], shift, bytes }
    }

    /// As `all_of`, where at most `bytes` of the range are in use.
    pub(crate) fn some_of(range: Range<Address>, bytes: usize) -> Self {
        UsedMemory { bytes, ..UsedMemory::all_of(range) }
    }

    /// From `start` to the end of the last used part.
    pub(crate) fn extent(&self) -> usize {
        self.granules.len() << self.shift
    }

    #[inline(always)]
    pub(crate) fn contains(&self, address: Address) -> bool {
        self.granules.get(address.0.wrapping_sub(self.start.0) >> self.shift) == Some(&true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_and_both_sides_are_not_used() {
        let spans = [Address(0x50000)..Address(0x60008), Address(0x10000)..Address(0x20000)];
        let used = UsedMemory::new(spans.into_iter());

        let inside = |address| used.contains(Address(address));
        assert!([0x10000, 0x1fff8, 0x50000, 0x60000].into_iter().all(inside));
        assert!(![0, 0xfff8, 0x20000, 0x4fff8, 0x70000, usize::MAX].into_iter().any(inside));
        assert_eq!((used.bytes, used.extent()), (0x20008, 0x60000));
    }
}
