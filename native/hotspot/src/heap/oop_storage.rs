//! The strong `OopStorage`s, where JDK 17 and later keep JNI's and the JVM's global references.
//!
//! The JVM's iterators over them are templates with no symbol, and it does not publish their
//! layout. Each trace checks the offsets here by looking for a global reference of its own.

use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::{Memory, Vm};
use heapstats_jvmti::Safepoint;
use std::ffi::CStr;

const STORAGE_NAME: usize = 0;
const STORAGE_ACTIVE_ARRAY: usize = 8;
const ARRAY_BLOCK_COUNT: usize = 8;
const ARRAY_BLOCKS: usize = 24;
/// A block starts with its slots. One that is not in use is null.
const SLOTS_PER_BLOCK: usize = 64;

const PAGE: usize = 4096;
/// The library's variables take less than a megabyte together.
const SEARCHED_BYTES: usize = 2 << 20;
/// Fewer in a row are separate variables that happen to be neighbours.
const LEAST_STORAGES: usize = 8;

/// Each with whether it is JNI's.
pub(super) struct StrongStorages(Vec<(Address, bool)>);

/// Finds the array of all storages among the library's variables. It has the two of JNI, which the
/// JVM publishes, and no other array has.
fn recognize(vm: &Vm) -> Result<Vec<Address>, Unsupported> {
    let (memory, variable) =
        (Memory::open()?, vm.structs.address(&["JNIHandles::_global_handles"])?);
    let [strong, weak] = ["JNIHandles::_global_handles", "JNIHandles::_weak_global_handles"]
        .map(|name| vm.structs.pointer(&[name]));
    let (strong, weak) = (strong?, weak?);
    let is_storage = |storage: &Address| {
        let name = memory.follow(*storage, STORAGE_NAME).and_then(|name| memory.words::<4>(name));
        let name = name.unwrap_or_default().map(usize::to_ne_bytes);
        let name = name.as_flattened().split(|&byte| byte == 0).next().unwrap_or_default();
        let is_text = name.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b' ');
        let array = memory.follow(*storage, STORAGE_ACTIVE_ARRAY).and_then(|it| memory.words(it));
        is_text && name.contains(&b' ') && array.is_some_and(|[room, blocks]| blocks <= room)
    };
    let array_around = |entry: Address| {
        let from = |step: isize| {
            let places = (1..).map(move |index| Address(entry.0.wrapping_add_signed(index * step)));
            Vec::from_iter(places.map_while(|at| memory.follow(at, 0).filter(is_storage)))
        };
        let (before, after) = (from(-(WORD as isize)), from(WORD as isize));
        let is_whole = after.contains(&weak) && before.len() + after.len() >= LEAST_STORAGES;
        is_whole.then(|| before.into_iter().rev().chain([strong]).chain(after).collect())
    };
    let home = variable.0 & !(PAGE - 1);
    let pages = (0..SEARCHED_BYTES)
        .step_by(PAGE)
        .flat_map(|far| [home + far, home.wrapping_sub(far + PAGE)]);
    let mut entries = pages.flat_map(|page| {
        let words = memory.words::<{ PAGE / WORD }>(Address(page)).into_iter().flatten();
        words.zip((page..).step_by(WORD)).filter(|it| it.0 == strong.0).map(|it| Address(it.1))
    });
    entries.find_map(array_around).ok_or_else(|| Unsupported::missing("known array of storages"))
}

impl StrongStorages {
    pub(super) fn probe(vm: &Vm) -> Result<Self, Unsupported> {
        let storages = vm.symbols.pointers(&["_ZN13OopStorageSet9_storagesE"]);
        let storages = storages.or_else(|_| recognize(vm))?;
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
