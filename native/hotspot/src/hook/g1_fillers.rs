//! The padding that a young collection leaves among the objects that it copied. On JDK 17 it looks
//! like any `int[]`, so it is noted as it is made.

use super::patch::Patches;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::collector::G1;
use crate::heap::Encoding;
use crate::vm::Vm;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// `HeapRegion::_pre_dummy_top`: where the padding at a region's end starts, or null.
const PADDING_START: usize = 168;
const CARD_BYTES: usize = 512;
/// Unlocked, with no hash and no age.
const FRESH_HEADER: u64 = 1;

#[derive(Default)]
pub(super) struct Fillers {
    in_pause: AtomicBool,
    during: Mutex<Vec<Range<Address>>>,
    /// Of the latest pause, if all of it was seen and they have not been used.
    noted: Mutex<Option<Vec<Range<Address>>>>,
}

impl Fillers {
    pub(super) fn plan(vm: &Vm, patches: &mut Patches) -> Result<Arc<Fillers>, Unsupported> {
        let fillers = Arc::new(Fillers::default());
        let this = fillers.clone();
        let method = ("fill_with_dummy_object", "PP12HeapWordImplS2_b");
        patches.slot(vm, ("G1CollectedHeap", &["CollectedHeap"]), method)?.before(
            move |&mut [_, start, end, _]| {
                if this.in_pause.load(SeqCst) {
                    this.during.lock().push(start..end);
                }
            },
        );
        Ok(fillers)
    }

    /// The next pause may begin before the marking thread has asked, but cannot end.
    pub(super) fn on_pause(&self, is_start: bool) {
        let seen_whole = self.in_pause.swap(is_start, SeqCst);
        let during = std::mem::take(&mut *self.during.lock());
        if !is_start {
            *self.noted.lock() = seen_whole.then_some(during);
        }
    }

    /// `spans` without the latest pause's padding; `None` if that is not known.
    pub(super) fn cut_from(
        &self,
        spans: Vec<Range<Address>>,
        g1: &G1,
        encoding: &Encoding,
    ) -> Option<Vec<Range<Address>>> {
        let mut gaps = self.noted.lock().take()?;
        gaps.extend(g1.regions().filter_map(|region| {
            // SAFETY: the marking's probe has matched this build's layout.
            Some(unsafe { region.record.follow(PADDING_START) }.non_null()?..region.span.end)
        }));
        // SAFETY: root regions are used memory, and do not change until they have been scanned.
        gaps.extend(spans.iter().filter_map(|span| unsafe { card_filler(span, encoding) }));
        Some(subtract(spans, gaps))
    }
}

/// The last old region that a pause copied into is padded to the end of a card, past any hook. No
/// real object that small is last in a span, as each copying buffer ends in padding of its own.
///
/// # Safety
/// `span` must be readable.
unsafe fn card_filler(span: &Range<Address>, encoding: &Encoding) -> Option<Range<Address>> {
    let header = (encoding.length_offset + size_of::<u32>()).next_multiple_of(WORD);
    let longest = match span.end.0 % CARD_BYTES {
        0 => CARD_BYTES - WORD,
        // One word was left, and the smallest object has two.
        WORD => 2 * WORD,
        _ => return None,
    }
    .min(span.end.0 - span.start.0);
    let fills = |bytes: usize, start: Address| {
        // SAFETY: both reads are inside the span.
        unsafe {
            let length = || start.read::<u32>(encoding.length_offset) as usize;
            start.read::<u64>(0) == FRESH_HEADER
                && (bytes < header || header + 4 * length() == bytes)
        }
    };
    let sizes = (2..=longest / WORD).rev().map(|words| words * WORD);
    let mut starts = sizes.map(|bytes| (bytes, Address(span.end.0 - bytes)));
    starts.find(|&(bytes, start)| fills(bytes, start)).map(|(_, start)| start..span.end)
}

/// Each gap is inside one span, or outside all.
fn subtract(spans: Vec<Range<Address>>, mut gaps: Vec<Range<Address>>) -> Vec<Range<Address>> {
    gaps.sort_unstable_by_key(|gap| gap.start);
    let mut rest = Vec::new();
    for mut span in spans {
        let first = gaps.partition_point(|gap| gap.start < span.start);
        for gap in gaps[first..].iter().take_while(|gap| gap.start < span.end) {
            rest.push(span.start..gap.start);
            span.start = span.start.max(gap.end);
        }
        rest.push(span);
    }
    rest.retain(|span| !span.is_empty());
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(bounds: &[[usize; 2]]) -> Vec<Range<Address>> {
        bounds.iter().map(|&[start, end]| Address(start)..Address(end)).collect()
    }

    #[test]
    fn gaps_are_cut_from_the_start_the_middle_and_the_end() {
        let gaps = spans(&[[90, 100], [0, 5], [40, 50], [50, 55], [10, 20], [200, 210]]);
        let rest = subtract(spans(&[[100, 120], [10, 100]]), gaps);
        assert_eq!(rest, spans(&[[100, 120], [20, 40], [55, 90]]));
    }
}
