//! Tells a window's visitor where each young collection of G1 has put its objects.
//!
//! A collection leaves the address of each copy in the header of the original, and does not clear
//! the regions that it frees. So until its pause ends, those addresses can still be read.

use crate::Unsupported;
use crate::address::Address;
use crate::collector::{G1, Region, RegionKind};
use crate::vm::Vm;
use crate::window::{Fate, Interruption, Moves, Window};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A collection that leaves fewer regions untouched may have found no room for some object. It would
/// then leave an old region half emptied, with no sign of that.
const LEAST_SPARE_REGIONS: usize = 2;

pub(super) struct YoungMoves {
    g1: G1,
    range: Range<Address>,
    region_bytes: usize,
    /// During a collection that has begun in a window, the regions that were in use before it.
    before: Mutex<Option<Vec<Region>>>,
    /// The bytes outside the young generation, as of the last collection in a window.
    tenured: AtomicUsize,
}

impl YoungMoves {
    pub(super) fn probe(vm: &Vm, g1: &G1, range: Range<Address>) -> Result<Self, Unsupported> {
        let region_bytes = vm.flags.size("G1HeapRegionSize").filter(|it| it.is_power_of_two());
        Ok(YoungMoves {
            g1: g1.clone(),
            range,
            region_bytes: region_bytes.ok_or_else(|| Unsupported::missing("size of regions"))?,
            before: Mutex::new(None),
            tenured: AtomicUsize::new(0),
        })
    }

    /// What young collections cannot free, as of the last call of `measure`.
    pub(super) fn tenured(&self) -> usize {
        self.tenured.load(Relaxed)
    }

    pub(super) fn measure(&self) {
        let regions = self.g1.regions().filter(|region| region.kind != RegionKind::Young);
        self.tenured.store(regions.map(|it| it.span.end.0 - it.span.start.0).sum(), Relaxed);
    }

    /// A young collection begins or ends, inside its pause.
    pub(super) fn on_pause(&self, window: &Window, is_start: bool) {
        let mut before = self.before.lock();
        if is_start {
            *before = window.is_open().then(|| {
                window.begin_moves();
                self.g1.regions().collect()
            });
        } else if let Some(before) = before.take() {
            match self.since(&before) {
                Some(moves) => window.end_moves(&moves),
                None => window.close(Interruption::Shortage),
            }
            self.measure();
        }
    }

    /// `None` if the collection may have run out of room.
    fn since(&self, before: &[Region]) -> Option<Moves> {
        let index = |at: Address| (at.0 - self.range.start.0) / self.region_bytes;
        let mut fates = vec![Fate::Stayed; index(self.range.end)];
        let mut emptied = 0;
        for region in before {
            fates[index(region.span.start)] = match self.g1.region(region.record) {
                None => {
                    emptied += 1;
                    Fate::Emptied
                }
                // JNI has pinned an object in it, so it has been made old where it is.
                Some(_) if region.kind == RegionKind::Young => Fate::Lost,
                Some(_) => Fate::Stayed,
            };
        }
        let spare = fates.len() - self.g1.regions().count() - emptied;
        // SAFETY: the result is used only inside this pause.
        (spare >= LEAST_SPARE_REGIONS)
            .then(|| unsafe { Moves::new(self.range.start, self.region_bytes, fates) })
    }
}
