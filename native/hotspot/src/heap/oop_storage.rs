//! The strong `OopStorage`s, where JDK 17 and later keep JNI's and the JVM's global references.
//!
//! The JVM's iterators over them are templates with no symbol, and it does not publish their
//! layout. Each trace checks the offsets here by looking for a global reference of its own.

use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::Vm;
use heapstats_jvmti::Safepoint;
use std::ffi::CStr;

const STORAGE_NAME: usize = 0;
const STORAGE_ACTIVE_ARRAY: usize = 8;
const ARRAY_BLOCK_COUNT: usize = 8;
const ARRAY_BLOCKS: usize = 24;
/// A block starts with its slots. One that is not in use is null.
const SLOTS_PER_BLOCK: usize = 64;

/// Each with whether it is JNI's.
pub(super) struct StrongStorages(Vec<(Address, bool)>);

impl StrongStorages {
    pub(super) fn probe(vm: &Vm) -> Result<Self, Unsupported> {
        let storages = vm.symbols.pointers(&["_ZN13OopStorageSet9_storagesE"])?;
        // The strong ones come first, and the first weak one says so in its name.
        let strong = storages.into_iter().filter_map(Address::non_null).map_while(|storage| {
            // SAFETY: a storage starts with its name, and is never freed.
            let name = unsafe { CStr::from_ptr(storage.follow(STORAGE_NAME).pointer()) };
            let name = name.to_string_lossy();
            (!name.contains("Weak")).then(|| (storage, name.starts_with("JNI")))
        });
        Ok(StrongStorages(strong.collect()))
    }

    pub(super) fn each_slot(&self, _: &Safepoint, of_jni: bool, mut each: impl FnMut(Address)) {
        for (storage, _) in self.0.iter().filter(|storage| storage.1 == of_jni) {
            // SAFETY: no block is added or freed at a safepoint.
            unsafe {
                let array = storage.follow(STORAGE_ACTIVE_ARRAY);
                for index in 0..array.read::<usize>(ARRAY_BLOCK_COUNT) {
                    let block = array.follow(ARRAY_BLOCKS + index * WORD);
                    (0..SLOTS_PER_BLOCK).for_each(|slot| each(block.plus(slot * WORD)));
                }
            }
        }
    }
}
