//! A heap of a few contiguous spaces. Classes are unloaded only when all of it is compacted, so
//! it can always be parsed.

use super::{Area, Areas, Walk};
use crate::address::Address;
use crate::vm::Function;
use heapstats_jvmti::Safepoint;
use std::ops::Range;

const PIECE_BYTES: usize = 2 << 20;

pub(crate) struct Spaces {
    /// The two survivor spaces swap roles, but stay the same two.
    pub(super) young: [Address; 3],
    pub(super) old: Address,
    pub(super) bottom: usize,
    pub(super) top: usize,
    /// With its receiver. It finds the object that covers an address of the old space.
    pub(super) block_start: Option<(Function, Address)>,
}

impl Spaces {
    fn span(&self, space: Address) -> Range<Address> {
        // SAFETY: the JVM gave these offsets, of spaces that are never freed.
        unsafe { space.follow(self.bottom)..space.follow(self.top) }
    }
}

impl Areas for Spaces {
    fn survivors(&self, _: &Safepoint, _is_last: bool) -> Vec<Area> {
        let old = Some(self.span(self.old)).filter(|span| !span.is_empty());
        Vec::from_iter(old.map(|span| Area::new(span, Walk::Parse)))
    }

    fn old_bytes(&self) -> usize {
        let span = self.span(self.old);
        span.end.0.saturating_sub(span.start.0)
    }

    fn areas(&self, _: &Safepoint, cut: bool) -> Vec<Area> {
        let mut spans = self.young.map(|space| self.span(space)).to_vec();
        let mut rest = self.span(self.old);
        // From the top down, so that the search passes over a large array only once.
        while let Some((block_start, receiver)) = self.block_start.filter(|_| cut)
            && rest.end.0 - rest.start.0 > PIECE_BYTES
        {
            // SAFETY: the address is in the used part of the old space.
            let start = unsafe { block_start.call([receiver, Address(rest.end.0 - PIECE_BYTES)]) };
            if !rest.contains(&start) {
                break;
            }
            spans.push(start..rest.end);
            rest.end = start;
        }
        spans.push(rest);
        spans.retain(|span| !span.is_empty());
        spans.into_iter().map(|span| Area::new(span, Walk::Parse)).collect()
    }
}
