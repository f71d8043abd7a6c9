//! G1: a table of regions.

use super::g1_marking::G1Marking;
use super::{Area, Areas, Unloading, Walk};
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::{Function, Vm};
use heapstats_jvmti::Safepoint;
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct G1 {
    table: Address,
    table_base: usize,
    table_length: usize,
    bottom: usize,
    top: usize,
    /// Without symbols there is none.
    iterate: Option<Function>,
    /// Whether a full collection leaves only objects whose classes exist.
    compacts_all: bool,
    /// How to read the type of a region. JDK 8 does not publish that, so there it may be unknown.
    types: Option<Types>,
    /// On JDK 8, the list of loaders that a remark has unloaded. Until the cleanup empties it, the
    /// iterator goes by the marks of the cycle before, and so shows their objects.
    unloading: Option<Unloading>,
    /// Without it, old regions are left to the collector's own iterator, which is slower.
    pub(crate) marking: Result<G1Marking, Unsupported>,
}

#[derive(Clone)]
struct Types {
    offset: usize,
    young: u32,
    starts_humongous: u32,
    continues_humongous: u32,
    /// The bits of a region whose objects are never collected.
    permanent: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RegionKind {
    Young,
    Old,
    StartsHumongous,
    ContinuesHumongous,
    Permanent,
    Unknown,
}

/// A region that has objects.
pub(crate) struct Region {
    pub(crate) record: Address,
    pub(crate) span: Range<Address>,
    pub(crate) kind: RegionKind,
}

impl G1 {
    pub(crate) fn probe(vm: &Vm, heap: Address) -> Result<G1, Unsupported> {
        let structs = &vm.structs;
        let regions =
            structs.get(&["G1HeapRegionManager::_regions", "HeapRegionManager::_regions"])?;
        let types = vm.facts.g1_publishes_region_types().then(|| Types::probe(vm)).transpose()?;
        let region_bytes = structs.get(&["sizeof G1HeapRegion", "sizeof HeapRegion"])?;
        let layout = [region_bytes, types.as_ref().map_or(0, |types| types.offset)];
        let unloading =
            vm.facts.g1_shows_unloaded_objects().then(|| Unloading::probe(vm)).transpose();
        let mut g1 = G1 {
            table: heap.plus(structs.get(&["G1CollectedHeap::_hrm"])? + regions),
            table_base: structs.get(&["G1HeapRegionTable::_base"])?,
            table_length: structs.get(&["G1HeapRegionTable::_length"])?,
            bottom: structs.get(&[
                "G1HeapRegion::_bottom",
                "HeapRegion::_bottom",
                "Space::_bottom",
            ])?,
            top: structs.get(&[
                "G1HeapRegion::_top",
                "HeapRegion::_top",
                "G1ContiguousSpace::_top",
                "G1OffsetTableContigSpace::_top",
            ])?,
            iterate: vm
                .symbols
                .function(&[
                    "_ZN12G1HeapRegion14object_iterateEP13ObjectClosure",
                    "_ZN10HeapRegion14object_iterateEP13ObjectClosure",
                    "_ZN17G1ContiguousSpace14object_iterateEP13ObjectClosure",
                    "_ZN24G1OffsetTableContigSpace14object_iterateEP13ObjectClosure",
                ])
                .ok()
                .filter(|_| unloading.is_ok()),
            compacts_all: !vm.facts.g1_compacts_around_dead_objects(),
            types,
            unloading: unloading.unwrap_or_default(),
            marking: G1Marking::probe(vm, heap, layout),
        };
        g1.types = g1.types.take().or_else(|| Types::recognize(vm, &g1, region_bytes));
        Ok(g1)
    }

    pub(crate) fn knows_kinds(&self) -> bool {
        self.types.is_some()
    }

    /// The regions that the last young collection has copied young objects into.
    pub(crate) fn survivors(&self) -> impl Iterator<Item = Region> {
        // SAFETY: that is the offset of a region's tag. A survivor's is the one after eden's.
        let is_survivor =
            |types: &Types, at: Address| unsafe { at.read::<u32>(types.offset) } == types.young + 1;
        self.regions().filter(move |it| {
            self.types.as_ref().is_some_and(|types| is_survivor(types, it.record))
        })
    }

    /// Each record with its index.
    fn records(&self) -> impl Iterator<Item = (usize, Address)> {
        // SAFETY: the JVM gave this offset, and the table has an entry or null for each region.
        let record = |index| unsafe { self.table.follow(self.table_base).follow(index * WORD) };
        // SAFETY: the JVM gave this offset.
        (0..unsafe { self.table.read::<usize>(self.table_length) })
            .filter_map(move |index| Some((index, record(index).non_null()?)))
    }

    /// It is safe outside a safepoint, as the records are never freed, but they may change
    /// meanwhile.
    pub(crate) fn regions(&self) -> impl Iterator<Item = Region> {
        self.records().filter_map(|(_, record)| self.region(record))
    }

    /// `None` if the region of this record is empty now.
    pub(crate) fn region(&self, record: Address) -> Option<Region> {
        // SAFETY: the JVM gave these offsets, and never frees a record.
        unsafe {
            let span = record.follow(self.bottom)..record.follow(self.top);
            let kind = |types: &Types| types.kind(record.read(types.offset));
            let kind = self.types.as_ref().map_or(RegionKind::Unknown, kind);
            (!span.is_empty()).then_some(Region { record, span, kind })
        }
    }
}

impl Types {
    fn probe(vm: &Vm) -> Result<Types, Unsupported> {
        let get = |name: &str| vm.structs.get(&[&format!("G1{name}"), name]);
        // JDK 17 collects open archive regions; the low bit marks the closed ones.
        let closed = u32::from(vm.facts.g1_collects_open_archive());
        Ok(Types {
            offset: get("HeapRegion::_type")? + get("HeapRegionType::_tag")?,
            young: get("HeapRegionType::YoungMask")? as u32,
            starts_humongous: get("HeapRegionType::StartsHumongousTag")? as u32,
            continues_humongous: get("HeapRegionType::ContinuesHumongousTag")? as u32,
            permanent: get("HeapRegionType::ArchiveMask").ok().map(|mask| mask as u32 | closed),
        })
    }

    /// On JDK 8 a record has its index, its tag, a pointer and the region's end, a word apart.
    fn recognize(vm: &Vm, g1: &G1, record_bytes: usize) -> Option<Types> {
        let region_bytes = vm.flags.size("G1HeapRegionSize")?;
        // SAFETY: each read is inside a record, and none is ever freed.
        let fits = |offset: usize, (index, record): (usize, Address)| unsafe {
            record.read::<u32>(offset - WORD) as usize == index
                && record.follow(offset + 2 * WORD) == record.follow(g1.bottom).plus(region_bytes)
        };
        let mut offsets = (WORD..record_bytes.checked_sub(3 * WORD)?).step_by(WORD);
        let offset = offsets.find(|&offset| g1.records().all(|record| fits(offset, record)))?;
        Some(Types {
            offset,
            young: 2,
            starts_humongous: 4,
            continues_humongous: 5,
            permanent: None,
        })
    }

    fn kind(&self, tag: u32) -> RegionKind {
        match tag {
            _ if self.permanent.is_some_and(|bits| tag & bits == bits) => RegionKind::Permanent,
            _ if tag == self.starts_humongous => RegionKind::StartsHumongous,
            _ if tag == self.continues_humongous => RegionKind::ContinuesHumongous,
            _ if tag & self.young != 0 => RegionKind::Young,
            _ => RegionKind::Old,
        }
    }
}

impl Areas for G1 {
    fn has_orphans(&self, safepoint: &Safepoint) -> bool {
        self.unloading.is_some_and(|it| it.has_any(safepoint))
    }

    fn can_be_scanned(&self) -> bool {
        self.iterate.is_some() || self.marking.is_ok()
    }

    fn compacted(&self, _: &Safepoint) -> Vec<Area> {
        self.as_compacted(self.areas_of(self.regions()))
    }

    fn survivors(&self, _: &Safepoint, is_last: bool) -> Vec<Area> {
        let old = self
            .regions()
            .filter(|it| !matches!(it.kind, RegionKind::Young | RegionKind::Permanent));
        let mut areas = self.areas_of(old);
        if is_last && self.compacts_all {
            areas = self.as_compacted(areas);
        }
        areas.retain(|area| !matches!(area.walk, Walk::Iterate(..)));
        areas
    }

    fn old_bytes(&self) -> usize {
        let old = self.regions().filter(|it| matches!(it.kind, RegionKind::Old));
        old.map(|it| it.span.end.0 - it.span.start.0).sum()
    }

    fn areas(&self, _: &Safepoint, _cut: bool) -> Vec<Area> {
        self.areas_of(self.regions())
    }
}

impl G1 {
    /// What follows a humongous object in its region is padding.
    fn as_compacted(&self, mut areas: Vec<Area>) -> Vec<Area> {
        for area in &mut areas {
            if let Walk::Iterate(_, record) = area.walk {
                area.walk = match self.region(record).map(|region| region.kind) {
                    Some(RegionKind::StartsHumongous) => Walk::First,
                    Some(RegionKind::Old) => Walk::Parse,
                    _ => area.walk,
                };
            }
        }
        areas
    }

    fn areas_of(&self, regions: impl Iterator<Item = Region>) -> Vec<Area> {
        let mut areas: Vec<Area> = Vec::new();
        for Region { record, mut span, kind } in regions {
            // On JDK 8 a humongous object's first region has its top at the object's end.
            if areas.last().is_some_and(|last| span.start < last.span.end) {
                continue;
            }
            let walk = match (kind, &self.marking) {
                (RegionKind::ContinuesHumongous, _) => Walk::Skip,
                // Marking takes every young object for live, so no young object is of an unloaded
                // class.
                (RegionKind::Young, _) => Walk::Parse,
                (RegionKind::Old, Ok(marking)) => {
                    // SAFETY: the offset is that of this build.
                    let parsable = unsafe { record.follow(marking.parsable_from) };
                    let marked = span.start..parsable.clamp(span.start, span.end);
                    span.start = marked.end;
                    areas.push(Area::new(marked, Walk::Marked(marking.bitmap())));
                    Walk::Parse
                }
                // A dead one is freed in the pause that unloads its class.
                (RegionKind::StartsHumongous, _) if self.iterate.is_none() => Walk::First,
                (RegionKind::Permanent, _) if self.iterate.is_none() => Walk::Parse,
                _ => Walk::Iterate(self.iterate, record),
            };
            areas.push(Area { span, walk, permanent: kind == RegionKind::Permanent });
        }
        areas.retain(|area| !area.span.is_empty());
        areas
    }
}
