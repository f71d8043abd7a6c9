//! What can be said of a HotSpot JVM without walking its heap.

use crate::address::{Address, WORD};
use crate::vm::{Flags, Library, Structs, Symbols, jni_reference, text};
use heapstats_analysis::Layout;
use heapstats_jvmti::facts::{Facts, Release, TESTED_RELEASES};
use heapstats_jvmti::{Jvmti, Weak};
use std::ops::Range;
use std::sync::atomic::AtomicU32;

/// The collector and object layout of this JVM.
pub struct Identity {
    /// What follows from its release and its collector.
    pub facts: Facts,
    /// The settings that decide object sizes.
    pub layout: Layout,
    /// Whether JVMTI's request for a collection has no effect.
    pub ignores_forced_collections: bool,
    library: Library,
    array_classes: std::sync::OnceLock<Option<Address>>,
}

impl Identity {
    /// Lets the class table look at weak references directly, if this release's are known.
    pub fn share_weak_references(&self) {
        if heapstats_platform::IS_TESTED && TESTED_RELEASES.contains(self.facts.release) {
            Weak::peek_with(jni_reference::is_cleared);
        }
    }

    /// `None` if this is not HotSpot.
    pub fn of(jvmti: Jvmti, release: Release) -> Option<Identity> {
        let library = Library::of(jvmti).ok()?;
        let flags = Flags::read(&Structs::read(&library).ok()?).ok()?;
        let header = match flags.is_on("UseCompactObjectHeaders") {
            true => 8,
            false if flags.is_on("UseCompressedClassPointers") => 12,
            false => 16,
        };
        let reference = if flags.is_on("UseCompressedOops") { 4 } else { 8 };
        let alignment = flags.number("ObjectAlignmentInBytes")?;
        let array_classes = std::sync::OnceLock::new();
        let facts = Facts { release, collector: flags.collector() };
        let array_header =
            if header == 16 && facts.starts_elements_at_a_word() { 24 } else { header + 4 };
        let layout = Layout { header, array_header, reference, alignment: alignment as u64 };
        let ignores_forced_collections =
            facts.forced_collection_counts_as_explicit() && flags.is_on("DisableExplicitGC");
        Some(Identity { facts, layout, ignores_forced_collections, library, array_classes })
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
    pub fn full_collections(&self) -> Option<&'static AtomicU32> {
        if !self.facts.forced_collection_may_be_young() {
            return None;
        }
        let structs = Structs::read(&self.library).ok()?;
        let heap = structs.pointer(&["Universe::_collectedHeap"]).ok()?.non_null()?;
        let all = heap.plus(structs.get(&["CollectedHeap::_total_collections"]).ok()?);
        // SAFETY: in these releases it follows the count of all, in a heap that is never freed.
        Some(unsafe { AtomicU32::from_ptr(all.plus(size_of::<u32>()).pointer()) })
    }

    /// The addresses that the heap may ever use. ZGC has no such range, as it maps its pages anew.
    pub fn heap_addresses(&self) -> Option<Range<usize>> {
        if self.facts.keeps_heap_in_shared_memory() {
            return None;
        }
        let structs = Structs::read(&self.library).ok()?;
        let heap = structs.pointer(&["Universe::_collectedHeap"]).ok()?.non_null()?;
        let Range { start, end } = crate::collector::reserved(&structs, heap).ok()?;
        Some(start.pointer::<u8>() as usize..end.pointer::<u8>() as usize)
    }

    /// How many array classes there are, where the JVM counts them.
    pub fn array_class_count(&self) -> Option<usize> {
        let counter = self.array_classes.get_or_init(|| {
            let name = "_ZN20ClassLoaderDataGraph18_num_array_classesE";
            Symbols::with(&self.library, self.facts.release, |symbols| symbols.data(&[name]).ok())
        });
        // SAFETY: the symbol is a static `size_t`, which the JVM changes atomically.
        counter.map(|counter| unsafe { counter.pointer::<usize>().read_volatile() })
    }
}
