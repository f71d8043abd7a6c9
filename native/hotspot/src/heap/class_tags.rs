//! Reads and sets the class table's tags through the JVM's own functions, inside a pause.

use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::{Function, Vm};
use heapstats_analysis::Id;
use heapstats_jvmti::{ClassTable, Tag};

/// `JvmtiEnvBase::JVMTI_MAGIC`.
const ENVIRONMENT_MAGIC: u32 = 0x71EE;

pub(crate) struct ClassTags {
    environment: Address,
    tag_map_for: Function,
    get_tag: Function,
    set_tag: Function,
}

impl ClassTags {
    pub(crate) fn probe(vm: &Vm, table: &ClassTable) -> Result<Self, Unsupported> {
        let environment = Address::of(table.jvmti().raw());
        // SAFETY: in HotSpot a `jvmtiEnv` is the start of a larger object.
        if unsafe { environment.read::<u32>(WORD) } != ENVIRONMENT_MAGIC {
            return Err(Unsupported::missing("JVMTI environment of the known layout"));
        }
        // A `jlong` is a `long` on Linux, and a `long long` on macOS.
        let set_tag =
            ["_ZN11JvmtiTagMap7set_tagEP8_jobjectl", "_ZN11JvmtiTagMap7set_tagEP8_jobjectx"];
        Ok(ClassTags {
            environment,
            tag_map_for: vm.symbols.function(&["_ZN11JvmtiTagMap11tag_map_forEP8JvmtiEnv"])?,
            get_tag: vm.symbols.function(&["_ZN11JvmtiTagMap7get_tagEP8_jobject"])?,
            set_tag: vm.symbols.function(&set_tag)?,
        })
    }

    /// # Safety
    /// Only the VM thread may call this, with a live object.
    pub(super) unsafe fn get(&self, object: Address) -> Option<Id> {
        // SAFETY: this is the function behind GetTag, which the VM thread may call. A local JNI
        // reference is no more than the place of a full reference.
        unsafe {
            let map = self.tag_map_for.call([self.environment]);
            Tag(self.get_tag.call([map, Address::of(&object)]).0 as i64).id()
        }
    }

    /// # Safety
    /// As `get`.
    pub(super) unsafe fn set(&self, object: Address, id: Id) {
        // SAFETY: this is the function behind SetTag, which the VM thread may call.
        unsafe {
            let map = self.tag_map_for.call([self.environment]);
            self.set_tag.call([map, Address::of(&object), Address(Tag::of(id).0 as usize)]);
        }
    }
}
