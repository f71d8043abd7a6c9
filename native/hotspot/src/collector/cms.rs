//! CMS: eden, two survivor spaces, and an old space with free chunks between its objects.

use super::{Area, Areas, Unloading, Walk, serial};
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::heap::{Bitmap, words_of};
use crate::vm::{Function, Vm};
use heapstats_jvmti::Safepoint;
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct Cms {
    /// Eden comes first.
    young: [Address; 3],
    old: Address,
    bottom: usize,
    top: usize,
    end: usize,
    compaction_top: usize,
    /// No chunk of the old space is smaller, whatever its object.
    pub(crate) least_chunk_bytes: usize,
    /// A scan needs both, and without symbols there is neither.
    iterate: Option<(Function, Unloading)>,
    /// Whether each full collection compacts the old space. On JDK 8 flags can have it sweep.
    always_compacts: bool,
    /// The record of the collector itself.
    pub(crate) collector: Address,
    bitmap_words: Address,
    bitmap_shift: u32,
}

impl Cms {
    pub(crate) fn probe(vm: &Vm, heap: Address) -> Result<Cms, Unsupported> {
        let (structs, (young, old)) = (&vm.structs, serial::generations(vm, heap)?);
        let old = serial::follow(vm, old, &["ConcurrentMarkSweepGeneration::_cmsSpace"])?;
        let collector = serial::follow(vm, old, &["CompactibleFreeListSpace::_collector"])?;
        let bitmap = collector.plus(structs.get(&["CMSCollector::_markBitMap"])?);
        let (bits, shifter) =
            (structs.get(&["CMSBitMap::_bm"])?, structs.get(&["CMSBitMap::_shifter"])?);
        let heap_words = structs.get(&["CMSBitMap::_bmWordSize"])?;
        // SAFETY: the JVM gave these offsets.
        let (bitmap_words, shifter) = unsafe {
            let shifter = bitmap.read::<u32>(shifter);
            (words_of(bitmap.plus(bits), bitmap.read::<usize>(heap_words) >> shifter), shifter)
        };
        let bitmap_words =
            bitmap_words.ok_or_else(|| Unsupported::missing("mark bitmap of a known layout"))?;
        let iterate = vm
            .symbols
            .function(&["_ZN24CompactibleFreeListSpace14object_iterateEP13ObjectClosure"]);
        let alignment = vm.flags.number("ObjectAlignmentInBytes").unwrap_or(WORD);
        Ok(Cms {
            young,
            old,
            bottom: structs.get(&["Space::_bottom"])?,
            top: structs.get(&["ContiguousSpace::_top"])?,
            end: structs.get(&["Space::_end"])?,
            iterate: iterate.ok().zip(Unloading::probe(vm).ok()),
            always_compacts: vm.flags.number("CMSFullGCsBeforeCompaction").is_none_or(|sweeps| {
                sweeps == 0 && vm.flags.is_on("UseCMSCompactAtFullCollection")
            }),
            compaction_top: structs.get(&["CompactibleSpace::_compaction_top"])?,
            least_chunk_bytes: structs.get(&["sizeof FreeChunk"])?.next_multiple_of(alignment),
            collector,
            bitmap_words,
            bitmap_shift: WORD.ilog2() + shifter,
        })
    }

    /// What is in use of eden and of the two survivor spaces.
    pub(crate) fn young(&self) -> [Range<Address>; 3] {
        // SAFETY: the JVM gave these offsets, of spaces that are never freed.
        self.young.map(|space| unsafe { space.follow(self.bottom)..space.follow(self.top) })
    }

    pub(crate) fn old(&self) -> Range<Address> {
        // SAFETY: as above.
        unsafe { self.old.follow(self.bottom)..self.old.follow(self.end) }
    }

    /// The marks of the old space. An object that was allocated there during the marking has two
    /// more: at its second word, and at the last of its chunk, which can lie behind the object.
    pub(crate) fn bitmap(&self) -> Bitmap {
        Bitmap {
            words: self.bitmap_words,
            base: self.old().start,
            shift: self.bitmap_shift,
            paired: false,
        }
    }
}

impl Areas for Cms {
    /// From the remark to the end of the sweep, the old space has dead objects of unloaded classes.
    fn has_orphans(&self, safepoint: &Safepoint) -> bool {
        self.iterate.is_some_and(|(_, unloading)| unloading.has_any(safepoint))
    }

    fn can_be_scanned(&self) -> bool {
        self.iterate.is_some()
    }

    fn survivors(&self, safepoint: &Safepoint, is_last: bool) -> Vec<Area> {
        Vec::from_iter(self.compacted(safepoint).pop().filter(|_| is_last && self.always_compacts))
    }

    /// The old space then has no free chunk below its last object, and needs no iterator.
    fn compacted(&self, safepoint: &Safepoint) -> Vec<Area> {
        // SAFETY: the JVM gave this offset.
        let old = self.old().start..unsafe { self.old.follow(self.compaction_top) };
        let mut areas = self.areas(safepoint, true);
        areas.pop();
        areas.push(Area::new(old, Walk::ParseChunks(self.least_chunk_bytes)));
        areas
    }

    fn areas(&self, _: &Safepoint, _cut: bool) -> Vec<Area> {
        let young = self.young().into_iter().filter(|span| !span.is_empty());
        let old = Area::new(self.old(), Walk::Iterate(self.iterate.map(|it| it.0), self.old));
        young.map(|span| Area::new(span, Walk::Parse)).chain([old]).collect()
    }
}
