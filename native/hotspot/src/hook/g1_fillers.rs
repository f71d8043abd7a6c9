//! The padding that a young collection leaves among the objects that it copied. On JDK 17 it looks
//! like any `int[]`, so it is noted as it is made.

use super::patch::Patches;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::collector::{G1, RegionKind};
use crate::vm::Vm;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;

/// `HeapRegion::_pre_dummy_top`: where the padding at a region's end starts, or null.
const PADDING_START: usize = 168;
const CARD_BYTES: usize = 512;

pub(super) struct Fillers {
    g1: G1,
    /// Of the pause under way.
    during: Mutex<Option<Vec<Range<Address>>>>,
    /// Of the latest pause that was seen to end.
    noted: Mutex<Vec<Range<Address>>>,
}

impl Fillers {
    pub(super) fn plan(
        vm: &Vm,
        g1: &G1,
        patches: &mut Patches,
    ) -> Result<Arc<Fillers>, Unsupported> {
        let (during, noted) = Default::default();
        let fillers = Arc::new(Fillers { g1: g1.clone(), during, noted });
        let [buffers, cards] = [(); 2].map(|()| fillers.clone());
        let method = ("fill_with_dummy_object", "PP12HeapWordImplS2_b");
        patches
            .slot(vm, ("G1CollectedHeap", &["CollectedHeap"]), method)?
            .before(move |&mut [_, start, end, _]| buffers.note([start..end]));
        patches
            .slot(vm, ("SurvivorGCAllocRegion", &["G1AllocRegion"]), ("release", "v"))?
            .before(move |_| cards.note(cards.open_cards()));
        Ok(fillers)
    }

    fn note(&self, gaps: impl IntoIterator<Item = Range<Address>>) {
        if let Some(during) = &mut *self.during.lock() {
            during.extend(gaps);
        }
    }

    /// G1 releases its survivor region once all is copied. Next, and past any hook, it pads the old
    /// region that it copied into last to the end of a card. In the others these gaps stay unused.
    fn open_cards(&self) -> impl Iterator<Item = Range<Address>> {
        let old = self.g1.regions().filter(|region| region.kind == RegionKind::Old);
        let tops = old.map(|region| region.span.end).filter(|top| top.0 % CARD_BYTES != 0);
        // One word is too few for an object, so the padding then takes one more.
        tops.map(|top| top..Address(top.0.next_multiple_of(CARD_BYTES) + WORD))
    }

    pub(super) fn on_pause(&self, is_start: bool) {
        let during = std::mem::replace(&mut *self.during.lock(), is_start.then(Vec::new));
        if !is_start {
            *self.noted.lock() = during.unwrap_or_default();
        }
    }

    /// `spans` without the latest pause's padding. The hooks must have seen all of that pause.
    pub(super) fn cut_from(&self, spans: Vec<Range<Address>>) -> Vec<Range<Address>> {
        let mut gaps = std::mem::take(&mut *self.noted.lock());
        gaps.extend(self.g1.regions().filter_map(|region| {
            // SAFETY: the marking's probe has matched this build's layout.
            Some(unsafe { region.record.follow(PADDING_START) }.non_null()?..region.span.end)
        }));
        subtract(spans, gaps)
    }
}

/// A gap counts only for the span that it starts in.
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
