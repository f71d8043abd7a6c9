//! G1's concurrent marking, which the JVM does not publish. It is recognized by its content.

use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::heap::Bitmap;
use crate::vm::{Memory, Vm};
use heapstats_jvmti::facts::KNOWN_RELEASES;
use std::ops::Range;

/// For JDK 17, 21 and 25: how far from its type a region's record ends, and how far from it that has
/// the address from which all objects can be parsed. Below that only marked ones can. What comes
/// before the type differs between systems, as JDK 17 has a lock there.
const REGION_LAYOUTS: [(usize, usize); 3] = [(108, 36), (84, 44), (92, 36)];

/// `G1ConcurrentMark` starts with its thread, the heap and its bitmaps. The heap's range and the
/// root regions follow.
const WORDS_SEARCHED: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct G1Marking {
    pub(super) parsable_from: usize,
    /// The bitmap's record, or on JDK 17, which has two, the pointer to the finished one.
    bitmap: Address,
    has_two_bitmaps: bool,
    root_regions: Address,
}

impl G1Marking {
    pub(super) fn probe(
        vm: &Vm,
        heap: Address,
        [region_bytes, type_offset]: [usize; 2],
    ) -> Result<Self, Unsupported> {
        let unknown = || Unsupported::missing("G1 marking of a known layout");
        let known = REGION_LAYOUTS.iter().find(|known| type_offset + known.0 == region_bytes);
        // Another release may match by chance, and keep something else at that offset.
        let known = known.filter(|_| {
            KNOWN_RELEASES.contains(vm.facts.release) && !vm.facts.g1_marks_from_survivors()
        });
        let parsable_from = type_offset + known.ok_or_else(unknown)?.1;
        let reserved = super::reserved(&vm.structs, heap)?;
        let range = [reserved.start.0, (reserved.end.0 - reserved.start.0) / WORD];
        let has_two_bitmaps = vm.facts.g1_has_two_bitmaps();

        let recognize = |marking: Address, words: [usize; WORDS_SEARCHED]| {
            // Each bitmap has the heap's range after its vtable, and the marking has it last.
            let ranges: Vec<_> =
                (1..WORDS_SEARCHED - 1).filter(|&at| words[at..at + 2] == range).collect();
            let (&last, bitmaps) = ranges.split_last()?;
            (words[1] == heap.0 && bitmaps.len() == 1 + usize::from(has_two_bitmaps))
                .then_some(())?;
            let bitmap = if has_two_bitmaps { last - 2 } else { bitmaps[0] - 1 };
            let (bitmap, root_regions) =
                (marking.plus(bitmap * WORD), marking.plus((last + 2) * WORD));
            Some(G1Marking { parsable_from, bitmap, has_two_bitmaps, root_regions })
        };
        let heap_bytes = vm.structs.get(&["sizeof G1CollectedHeap"])?;
        Memory::open()?.find_field(heap, heap_bytes, recognize).ok_or_else(unknown)
    }

    /// The marks of the latest marking that has ended. The result holds until the next one ends.
    pub(crate) fn bitmap(&self) -> Bitmap {
        // SAFETY: a `MarkBitMap` is a vtable, a range, a shift and the words.
        unsafe {
            let record = if self.has_two_bitmaps { self.bitmap.follow(0) } else { self.bitmap };
            let shift = WORD.ilog2() + record.read::<u32>(3 * WORD);
            Bitmap {
                words: record.follow(4 * WORD),
                base: record.follow(WORD),
                shift,
                paired: false,
            }
        }
    }

    /// Whether the root regions are yet to be scanned. Until then a collection that starts waits.
    pub(crate) fn root_scan_is_pending(&self) -> bool {
        // SAFETY: `G1CMRootMemRegions` is an array, its capacity, its length, a cursor and this.
        unsafe { self.root_regions.read::<u8>(4 * WORD) != 0 }
    }

    /// What the pause that began the marking copied. It counts as live, and is never marked.
    ///
    /// # Safety
    /// The scan must be pending.
    pub(crate) unsafe fn root_regions(&self) -> Vec<Range<Address>> {
        // SAFETY: as above; each element is a start and a count of words.
        unsafe {
            let (array, length) = (self.root_regions.follow(0), self.root_regions.read(2 * WORD));
            let regions =
                (0..length).map(|index: usize| array.read::<[usize; 2]>(index * 2 * WORD));
            regions.map(|[start, words]| Address(start)..Address(start + words * WORD)).collect()
        }
    }
}
