//! What can be said of a HotSpot JVM without walking its heap.

use crate::address::{Address, WORD};
use crate::vm::{Files, Flags, Library, Structs, Symbols, jni_reference, text};
use heapstats_jvmti::{Jvmti, Weak};
use std::sync::atomic::AtomicU32;

const COLLECTORS: [(&str, &str); 7] = [
    ("UseG1GC", "G1"),
    ("UseParallelGC", "Parallel"),
    ("UseZGC", "ZGC"),
    ("UseShenandoahGC", "Shenandoah"),
    ("UseConcMarkSweepGC", "CMS"),
    ("UseEpsilonGC", "Epsilon"),
    ("UseSerialGC", "Serial"),
];

/// The collector and object layout of this JVM.
pub struct Identity {
    /// The collector's name.
    pub collector: &'static str,
    /// The settings that decide object sizes, in words.
    pub layout: String,
    /// Whether JVMTI's request for a collection has no effect.
    pub ignores_forced_collections: bool,
    /// Whether a young collection takes a weak JNI reference for a strong one.
    pub keeps_weakly_held_young: bool,
    library: Library,
    array_classes: std::sync::OnceLock<Option<Address>>,
}

/// JDK 8 sets no flag when it picks Serial by itself.
pub(crate) fn collector(flags: &Flags) -> &'static str {
    COLLECTORS.iter().find(|(flag, _)| flags.is_on(flag)).map_or("Serial", |(_, name)| name)
}

/// JDK 21 to 23 have a flag for the choice. Before them ZGC had no generations, and after them it
/// always has, with this flag of its own.
fn is_generational_z(flags: &Flags) -> bool {
    let has = |name| flags.addresses(name).is_some();
    flags.is_on("UseZGC")
        && (flags.is_on("ZGenerational") || (!has("ZGenerational") && has("ZYoungGCThreads")))
}

impl Identity {
    /// Lets the class table look at weak references directly, if this release's are known.
    pub fn share_weak_references(&self, release: u32) {
        if cfg!(target_os = "linux") && crate::direct::TESTED_RELEASES.contains(&release) {
            Weak::peek_with(jni_reference::is_cleared);
        }
    }

    /// `None` if this is not HotSpot.
    pub fn of(jvmti: Jvmti) -> Option<Identity> {
        let library = Library::of(jvmti).ok()?;
        let flags = Flags::read(&Structs::read(&library).ok()?).ok()?;
        let header = match flags.is_on("UseCompactObjectHeaders") {
            true => 8,
            false if flags.is_on("UseCompressedClassPointers") => 12,
            false => 16,
        };
        let reference = if flags.is_on("UseCompressedOops") { 4 } else { 8 };
        let alignment = flags.number("ObjectAlignmentInBytes")?;
        let layout =
            format!("{header}-byte headers, {reference}-byte references, aligned to {alignment}");
        let array_classes = std::sync::OnceLock::new();
        let collector = collector(&flags);
        let ignores_forced_collections =
            collector == "Shenandoah" && flags.is_on("DisableExplicitGC");
        let keeps_weakly_held_young = is_generational_z(&flags);
        Some(Identity {
            collector,
            layout,
            ignores_forced_collections,
            keeps_weakly_held_young,
            library,
            array_classes,
        })
    }

    /// The options that the JVM was started with, from any source. They may hold secrets.
    pub fn arguments(&self) -> Option<Vec<String>> {
        let structs = Structs::read(&self.library).ok()?;
        let array = structs.pointer(&["Arguments::_jvm_args_array"]).ok()?;
        let count = structs.int(&["Arguments::_num_jvm_args"]).ok()?;
        // SAFETY: the array has that many C strings, and does not change after start-up.
        (0..count).map(|index| unsafe { text(array, index * WORD) }).collect()
    }

    /// The JVM's count of full collections, where it may run a young one in place of a full one.
    pub fn full_collections(&self, release: u32) -> Option<&'static AtomicU32> {
        if release > 20 || !["G1", "Parallel", "Serial", "CMS"].contains(&self.collector) {
            return None;
        }
        let structs = Structs::read(&self.library).ok()?;
        let heap = structs.pointer(&["Universe::_collectedHeap"]).ok()?.non_null()?;
        let all = heap.plus(structs.get(&["CollectedHeap::_total_collections"]).ok()?);
        // SAFETY: in these releases it follows the count of all, in a heap that is never freed.
        Some(unsafe { AtomicU32::from_ptr(all.plus(size_of::<u32>()).pointer()) })
    }

    /// How many array classes there are, where the JVM counts them.
    pub fn array_class_count(&self, release: u32) -> Option<usize> {
        let counter = self.array_classes.get_or_init(|| {
            let files = Files::map(&self.library, release).ok()?;
            let symbols = Symbols::read(&self.library, &files).ok()?;
            symbols.data(&["_ZN20ClassLoaderDataGraph18_num_array_classesE"]).ok()
        });
        // SAFETY: the symbol is a static `size_t`, which the JVM changes atomically.
        counter.map(|counter| unsafe { counter.pointer::<usize>().read_volatile() })
    }
}
