//! Reads the class table's ids from the JVM's tag map, inside a pause.

use super::Heap;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::{Function, Vm};
use heapstats_analysis::{ClassIndex, Id};
use heapstats_jvmti::{ClassTable, Tag};

/// `JvmtiEnvBase::JVMTI_MAGIC`.
const ENVIRONMENT_MAGIC: u32 = 0x71EE;

pub(crate) struct ClassIds {
    environment: Address,
    tag_map_for: Function,
    get_tag: Function,
    set_tag: Function,
}

impl ClassIds {
    pub(crate) fn probe(vm: &Vm, table: &ClassTable) -> Result<Self, Unsupported> {
        let environment = Address::of(table.jvmti().raw());
        // SAFETY: in HotSpot a `jvmtiEnv` is the start of a larger object.
        if unsafe { environment.read::<u32>(WORD) } != ENVIRONMENT_MAGIC {
            return Err(Unsupported::missing("JVMTI environment of the known layout"));
        }
        Ok(ClassIds {
            environment,
            tag_map_for: vm.symbols.function(&["_ZN11JvmtiTagMap11tag_map_forEP8JvmtiEnv"])?,
            get_tag: vm.symbols.function(&["_ZN11JvmtiTagMap7get_tagEP8_jobject"])?,
            set_tag: vm.symbols.function(&["_ZN11JvmtiTagMap7set_tagEP8_jobjectl"])?,
        })
    }

    /// The ids of the classes that were `met`, by [`ClassIndex`].
    ///
    /// # Safety
    /// Only the VM thread may call this.
    pub(crate) unsafe fn of_classes(
        &self,
        table: &ClassTable,
        heap: &Heap,
        met: &[ClassIndex],
    ) -> Vec<Option<Id>> {
        let mut ids = vec![None; heap.klasses.len() + 1];
        for &index in met {
            let id = &mut ids[index.0 as usize];
            // SAFETY: by this function's contract.
            *id = id.or_else(|| unsafe { self.id(table, heap, index) });
        }
        ids
    }

    /// A class's id. A new array class, which no event announced, gets one here, and its record
    /// too, as it may be unloaded right after the pause. Asking keeps the class alive for a
    /// concurrent cycle under way, so ask only about classes with instances.
    ///
    /// # Safety
    /// Only the VM thread may call this.
    pub(crate) unsafe fn id(
        &self,
        table: &ClassTable,
        heap: &Heap,
        index: ClassIndex,
    ) -> Option<Id> {
        let klass = heap.klasses.at(index)?;
        let mirror = heap.mirror(klass)?;
        // SAFETY: this is the function behind SetTag, which the VM thread may call.
        unsafe {
            self.of_object(mirror).or_else(|| {
                let id = klass.is_array_or_linked().then(|| table.fresh_id())?;
                let map = self.tag_map_for.call([self.environment]);
                self.set_tag.call([map, Address::of(&mirror), Address(Tag::of(id).0 as usize)]);
                let bottom = klass.bottom().and_then(|bottom| heap.klasses.find(bottom));
                if let Some(element) = bottom.and_then(|(it, _)| self.of_object(heap.mirror(it)?)) {
                    table.add_array(id, element, klass.dimensions());
                }
                Some(id)
            })
        }
    }

    /// The id of a live object, if it has one.
    ///
    /// # Safety
    /// Only the VM thread may call this.
    pub(crate) unsafe fn of_object(&self, object: Address) -> Option<Id> {
        // SAFETY: this is the function behind GetTag, which the VM thread may call. A local JNI
        // reference is no more than the place of a full reference.
        unsafe {
            let map = self.tag_map_for.call([self.environment]);
            Tag(self.get_tag.call([map, Address::of(&object)]).0 as i64).id()
        }
    }
}
