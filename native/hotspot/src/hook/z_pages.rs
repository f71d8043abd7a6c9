//! ZGC's pages and their live maps, which all its variants share.

use super::cycle::{Cycle, View};
use super::holding::Gauge;
use crate::address::{Address, WORD};
use crate::collector::{Area, Pressure, Walk};
use crate::heap::{Bitmap, Encoding};
use crate::vm::{Function, Vm};
use crate::{Failure, Unsupported};

/// For each known size of a page's record, the offset of its live map's sequence number.
const LAYOUTS: [(usize, usize); 3] = [(136, 32), (192, 40), (160, 48)];
/// Offsets from that number.
const LIVE_OBJECTS: usize = 4;
const LIVE_SEGMENTS: usize = 16;
const BITS: usize = 32;
const BIT_COUNT: usize = 40;

const SEGMENTS: usize = 64;
const GRANULE_SHIFT: u32 = 21;
const LARGE: u8 = 2;

pub(super) struct Pages {
    /// The number of granules, and the page of each.
    table: Address,
    /// Where a page has its offset in the heap, and then its end or, from JDK 25 on, its size.
    offset: usize,
    has_sizes: bool,
    live_map: usize,
    allocator: Address,
    /// The two calls between which no page's record is freed.
    keep_records: [Function; 2],
    /// Whether a thread waits for memory.
    is_stalled: Function,
}

impl Pages {
    /// `prefix` is that of the variant's classes, and `keeping` its word for keeping records.
    pub(super) fn probe(
        vm: &Vm,
        collected_heap: Address,
        prefix: &str,
        keeping: &str,
    ) -> Result<Pages, Unsupported> {
        let get = |name: &str| vm.structs.get(&[&name.replace('*', prefix)]);
        let size = get("sizeof *Page")?;
        let layout = LAYOUTS.iter().find(|known| known.0 == size);
        let heap = collected_heap.plus(get("*CollectedHeap::_heap")?);
        let keep = |verb| {
            let name = format!("{verb}_{keeping}");
            vm.symbols.function(&[&format!("_ZNK14{prefix}PageAllocator{}{name}Ev", name.len())])
        };
        Ok(Pages {
            table: heap.plus(get("*Heap::_page_table")? + get("*PageTable::_map")?),
            offset: get("*Page::_virtual")?,
            has_sizes: get("*VirtualMemory::_size").is_ok(),
            live_map: layout.ok_or_else(|| Unsupported::missing("ZGC page of a known layout"))?.1,
            allocator: heap.plus(get("*Heap::_page_allocator")?),
            keep_records: [keep("enable")?, keep("disable")?],
            is_stalled: vm.symbols.function(&[
                &format!("_ZNK14{prefix}PageAllocator17is_alloc_stallingEv"),
                &format!("_ZNK14{prefix}PageAllocator17has_alloc_stalledEv"),
            ])?,
        })
    }

    /// Counts the marked objects of the pages that are `wanted`. The heap starts at `base`.
    ///
    /// # Safety
    /// Their marking must have ended, and their relocation wait for this thread.
    pub(super) unsafe fn count(
        &self,
        cycle: Cycle,
        encoding: Encoding,
        base: Address,
        wanted: impl Fn(Address) -> bool,
    ) -> Option<Cycle> {
        // SAFETY: by this function's contract, marked pages stay as they are.
        unsafe {
            let pages = self.marked(wanted);
            let live =
                pages.iter().map(|page| u64::from(page.read::<u32>(self.live_map + LIVE_OBJECTS)));
            let expected = cycle.instances() + live.sum::<u64>();
            let range = base..base.plus(self.table.read::<usize>(0) << GRANULE_SHIFT);
            let areas = pages.iter().flat_map(|&page| self.areas(page, base));
            let view = View { encoding, range, referent_marks: None };
            let cycle = cycle.count_concurrently(view, areas, || {})?;
            if cycle.instances() != expected {
                cycle.fail(Failure::Doubt("the marks do not add up to ZGC's own count."));
                return None;
            }
            Some(cycle)
        }
    }

    /// Publishes the count, after it has held the cycle for a visitor that waits.
    pub(super) fn hold_and_publish(&self, cycle: Cycle, pressure: &Pressure) {
        // SAFETY: the allocator's function only reads.
        let is_stalled = &|| unsafe { self.is_stalled.call([self.allocator]) }.0 as u8 != 0;
        cycle.hold_and_publish(Gauge { pressure, used: &|| pressure.used(), is_stalled });
    }

    /// The pages that the latest marking reached, which are those with the highest number.
    ///
    /// # Safety
    /// As `count`.
    unsafe fn marked(&self, wanted: impl Fn(Address) -> bool) -> Vec<Address> {
        // SAFETY: the table has a page or null for each granule, and the records are kept.
        unsafe {
            self.keep_records[0].call([self.allocator]);
            let (granules, map) = (self.table.read::<usize>(0), self.table.follow(WORD));
            let pages = (0..granules).filter_map(|index| map.follow(index * WORD).non_null());
            let number = |page: Address| (page, page.read::<u32>(self.live_map));
            let mut pages: Vec<_> = pages.filter(|&page| wanted(page)).map(number).collect();
            self.keep_records[1].call([self.allocator]);

            pages.dedup();
            let latest = pages.iter().map(|page| page.1).max().filter(|&number| number != 0);
            pages.into_iter().filter(|page| Some(page.1) == latest).map(|page| page.0).collect()
        }
    }

    /// A segment's bits are stale unless the segment is live.
    ///
    /// # Safety
    /// `page` must be marked.
    unsafe fn areas(&self, page: Address, base: Address) -> impl Iterator<Item = Area> + use<> {
        // SAFETY: these are fields of the page's record.
        let (is_large, [offset, limit], map) = unsafe {
            (
                page.read::<u8>(0) == LARGE,
                page.read::<[usize; 2]>(self.offset),
                page.plus(self.live_map),
            )
        };
        // SAFETY: as above.
        let (live, words, bits) = unsafe {
            (map.read::<u64>(LIVE_SEGMENTS), map.follow(BITS), map.read::<usize>(BIT_COUNT))
        };
        let start = base.plus(offset);
        let bytes = if self.has_sizes { limit } else { limit - offset };
        let bitmap = Bitmap { words, base: start, shift: (bytes / bits).ilog2(), paired: true };
        let walk = if is_large { Walk::First } else { Walk::Marked(bitmap) };
        let segments = Area::new(start..start.plus(bytes), walk).chunks(bytes / SEGMENTS);
        segments.enumerate().filter(move |(index, _)| live >> index & 1 != 0).map(|(_, area)| area)
    }
}
