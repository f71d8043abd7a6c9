//! Reads what a `ClassLoaderData` keeps alive, without the JVM's help.

use super::klass::class_links;
use super::{Heap, KlassLayout};
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::{Memory, Vm};
use heapstats_jvmti::Safepoint;
use rustc_hash::FxHashSet;

/// A loader data has a list of blocks, each with so many slots, a count of those in use, and a link.
const SLOTS: usize = 32;
const USED: usize = SLOTS * WORD;
const NEXT: usize = USED + WORD;
/// More than the bootstrap loader has.
const MOST_BLOCKS: usize = 1 << 18;

pub(super) struct LoaderData {
    pub(super) bootstrap: Address,
    loader: usize,
    first_block: usize,
    /// On JDK 8 the blocks have only constants. There the loader data itself has the loader and
    /// then its dependencies, and each class its `Class` object. These are the links to the classes.
    class_links: Option<[usize; 2]>,
}

impl LoaderData {
    /// The JVM does not publish the blocks, but they are next to the list of classes.
    pub(super) fn probe(vm: &Vm, klasses: &KlassLayout) -> Result<LoaderData, Unsupported> {
        let (memory, object) = (Memory::open()?, vm.structs.object_klass()?);
        let links = class_links(vm, klasses.loader_data_offset())?;
        let has_handles = vm.facts.has_mirror_handles();
        let first_block = if has_handles { links[0] - WORD } else { links[0] + WORD };
        // SAFETY: `Object` is never unloaded.
        let object = unsafe { klasses.klass(object) };
        let recognize = || {
            let (bootstrap, mirror) = (object.loader_data()?, object.mirror_slot()?);
            let (mut block, mut has_mirror) = (memory.follow(bootstrap, first_block)?, false);
            for _ in 0..MOST_BLOCKS {
                let [used, next] = memory.words(block.plus(USED))?;
                (used as u32 as usize <= SLOTS).then_some(())?;
                has_mirror |= (block..block.plus(USED)).contains(&mirror);
                match Address(next).non_null() {
                    Some(next) => block = next,
                    None => return (has_mirror == has_handles).then_some(bootstrap),
                }
            }
            None
        };
        Ok(LoaderData {
            bootstrap: recognize().ok_or_else(|| Unsupported::missing("known list of handles"))?,
            loader: vm.structs.get(&["ClassLoaderData::_class_loader"])?,
            first_block,
            class_links: (!has_handles).then_some(links),
        })
    }

    /// Gives `each` the slots of `data` with their objects.
    ///
    /// # Safety
    /// The loader data must exist, and not change meanwhile.
    pub(super) unsafe fn each_slot(
        &self,
        heap: &Heap,
        data: Address,
        mut each: impl FnMut(Address, Address),
    ) {
        // SAFETY: by this function's contract, and the probe has checked the offsets.
        unsafe {
            let mut show = |slot| _ = heap.encoding.handle(slot).inspect(|&it| each(slot, it));
            for block in data.follow(self.first_block).list(NEXT) {
                (0..block.read::<u32>(USED) as usize).for_each(|at| show(block.plus(at * WORD)));
            }
            if let Some([first, next]) = self.class_links {
                [0, WORD].into_iter().for_each(|at| show(data.plus(self.loader + at)));
                let klasses = data.follow(first).list(next).filter_map(|it| heap.klasses.find(it));
                klasses.filter_map(|(klass, _)| klass.mirror_slot()).for_each(show);
            }
        }
    }

    /// Whether each loader has a loader data in the field where `heap` takes that to be.
    pub(super) fn is_in_its_loaders(
        &self,
        (safepoint, klasses, heap): (&Safepoint, &KlassLayout, &Heap),
    ) -> bool {
        let all = FxHashSet::from_iter(klasses.loader_data(safepoint));
        // SAFETY: the JVM gave the offset of the loader, which is longer than the other offset.
        all.iter().all(|data| unsafe {
            let slot = match self.class_links {
                Some(_) => Some(data.plus(self.loader)),
                None => data.follow(self.loader).non_null(),
            };
            let loader = slot.and_then(|slot| heap.encoding.handle(slot));
            // A loader gets its loader data a moment after one of its hidden classes may have.
            let own = loader.and_then(|it| it.follow(heap.layout.loader_data).non_null());
            own.is_none_or(|own| all.contains(&own))
        })
    }
}
