//! G1: a table of regions.

use super::{Area, Areas, Walk};
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::{Function, Vm};
use heapstats_jvmti::Safepoint;

pub(super) struct G1 {
    table: Address,
    table_base: usize,
    table_length: usize,
    bottom: usize,
    top: usize,
    iterate: Function,
    /// JDK 8 does not publish them.
    types: Option<Types>,
}

struct Types {
    offset: usize,
    young: u32,
    continues_humongous: u32,
    /// The bits of a region whose objects are never collected.
    permanent: Option<u32>,
}

impl G1 {
    pub(super) fn probe(vm: &Vm, heap: Address) -> Result<G1, Unsupported> {
        let structs = &vm.structs;
        let regions =
            structs.get(&["G1HeapRegionManager::_regions", "HeapRegionManager::_regions"])?;
        Ok(G1 {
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
            iterate: vm.symbols.function(&[
                "_ZN12G1HeapRegion14object_iterateEP13ObjectClosure",
                "_ZN10HeapRegion14object_iterateEP13ObjectClosure",
                "_ZN17G1ContiguousSpace14object_iterateEP13ObjectClosure",
                "_ZN24G1OffsetTableContigSpace14object_iterateEP13ObjectClosure",
            ])?,
            types: (vm.release > 8).then(|| Types::probe(vm)).transpose()?,
        })
    }
}

impl Types {
    fn probe(vm: &Vm) -> Result<Types, Unsupported> {
        let get = |name: &str| vm.structs.get(&[&format!("G1{name}"), name]);
        // JDK 17 collects open archive regions; the low bit marks the closed ones.
        let closed = u32::from(vm.release > 11);
        Ok(Types {
            offset: get("HeapRegion::_type")? + get("HeapRegionType::_tag")?,
            young: get("HeapRegionType::YoungMask")? as u32,
            continues_humongous: get("HeapRegionType::ContinuesHumongousTag")? as u32,
            permanent: get("HeapRegionType::ArchiveMask").ok().map(|mask| mask as u32 | closed),
        })
    }
}

impl Areas for G1 {
    fn areas(&self, _: &Safepoint, _cut: bool) -> Vec<Area> {
        let mut areas: Vec<Area> = Vec::new();
        // SAFETY: the JVM gave these offsets, and no region changes at a safepoint.
        unsafe {
            let regions = self.table.follow(self.table_base);
            for index in 0..self.table.read::<usize>(self.table_length) {
                let Some(region) = regions.follow(index * WORD).non_null() else { continue };
                let span = region.follow(self.bottom)..region.follow(self.top);
                // On JDK 8 a humongous object's first region has its top at the object's end.
                if span.is_empty() || areas.last().is_some_and(|last| span.start < last.span.end) {
                    continue;
                }
                let mut area =
                    Area { span, walk: Walk::Iterate(self.iterate, region), permanent: false };
                if let Some(types) = &self.types {
                    let tag = region.read::<u32>(types.offset);
                    area.permanent = types.permanent.is_some_and(|bits| tag & bits == bits);
                    if tag == types.continues_humongous {
                        area.walk = Walk::Skip;
                    } else if tag & types.young != 0 {
                        // Marking takes all that is young for live, so its classes stay.
                        area.walk = Walk::Parse;
                    }
                }
                areas.push(area);
            }
        }
        areas
    }
}
