//! What decides the sizes of a JVM's objects.

use std::fmt;

/// All in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// What an instance has before its fields.
    pub header: u64,
    /// What an array of bytes has before its elements.
    pub array_header: u64,
    /// A reference in a field or an array.
    pub reference: u64,
    /// Each object's size is a multiple of this.
    pub alignment: u64,
}

/// That of a 64-bit HotSpot with its default flags and a heap below 32 GB.
impl Default for Layout {
    fn default() -> Layout {
        Layout { header: 12, array_header: 16, reference: 4, alignment: 8 }
    }
}

impl Layout {
    /// Whether a JVM could have it.
    pub fn is_possible(&self) -> bool {
        [8, 12, 16].contains(&self.header)
            && (self.header + 4..=24).contains(&self.array_header)
            && [4, 8].contains(&self.reference)
            && self.alignment.is_power_of_two()
            && (8..=256).contains(&self.alignment)
    }

    /// The size of an object whose fields end after so many `bytes`.
    #[inline(always)]
    pub fn aligned(&self, bytes: u64) -> u64 {
        (bytes + self.alignment - 1) & !(self.alignment - 1)
    }

    /// The size of an array.
    #[inline(always)]
    pub fn array(&self, length: u64, element_bytes: u64) -> u64 {
        self.aligned(self.array_header + length * element_bytes)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Layout { header, reference, alignment, .. } = self;
        write!(out, "{header}-byte headers, {reference}-byte references, aligned to {alignment}")
    }
}
