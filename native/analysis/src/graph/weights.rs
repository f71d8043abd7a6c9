//! A sum of bytes for each object, in four bytes.

use super::WORD;
use super::memory::{Array, Result};

pub(super) struct Weights {
    low: Array<u32>,
    /// It takes memory only where a sum is 32 GB or more, and is read only once there is such a sum.
    high: Array<u8>,
    has_high: bool,
}

impl Weights {
    pub(super) fn new(count: usize) -> Result<Weights> {
        Ok(Weights { low: Array::touched(count)?, high: Array::sparse(count)?, has_high: false })
    }

    #[inline(always)]
    pub(super) fn bytes(&self, position: usize) -> u64 {
        let high = if self.has_high { self.high[position] } else { 0 };
        (u64::from(high) << 32 | u64::from(self.low[position])) * WORD
    }

    /// Returns the sum.
    #[inline(always)]
    pub(super) fn add(&mut self, position: usize, bytes: u64) -> u64 {
        let words = (self.bytes(position) + bytes) / WORD;
        self.low[position] = words as u32;
        if words >> 32 != 0 {
            (self.high[position], self.has_high) = ((words >> 32) as u8, true);
        }
        words * WORD
    }
}
