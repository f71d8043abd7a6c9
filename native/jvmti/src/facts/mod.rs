//! The one table of what a JVM can do and how it differs from others, by release and collector.
//!
//! Only what cannot simply be probed belongs here. It is in this crate because the portable engine
//! needs it as well as the engines that read HotSpot's insides.

mod collector;
mod release;

pub use collector::Collector;
pub use release::{Release, Releases};

use Collector::{Cms, G1, GenerationalZgc, Parallel, Serial, Shenandoah, SingleZgc, Unknown};
use std::ops::RangeBounds;

/// The releases on which the direct engine has passed the tests.
pub const TESTED_RELEASES: Releases = Releases(&[8, 11, 17, 21, 25]);

/// The releases for which the unpublished layouts and the hook points of the collectors are known.
pub const KNOWN_RELEASES: Releases = Releases(&[8, 11, 17, 21, 25]);

/// What holds for one JVM.
#[derive(Clone, Copy)]
pub struct Facts {
    /// Its release.
    pub release: Release,
    /// Its collector.
    pub collector: Collector,
}

/// What the JVM offers, and what its JVMTI does.
impl Facts {
    fn jdk(self, releases: impl RangeBounds<u32>) -> bool {
        releases.contains(&self.release.0)
    }

    /// Whether a tag may be added or removed in a walk over all objects, as JVMTI promises.
    ///
    /// After a remark, the walks of CMS and of JDK 8's G1 show objects that the cycle will free
    /// whatever happens, so a tag on one would dangle. The walk of an early ZGC makes its callbacks
    /// while it is going through the table of tags.
    pub fn may_tag_in_any_walk(self) -> bool {
        match self.collector {
            Cms | Unknown => false,
            G1 => self.jdk(9..),
            SingleZgc => self.jdk(17..),
            _ => true,
        }
    }

    /// Whether JVMTI has the event and the function for sampling allocations.
    pub fn samples_allocations(self) -> bool {
        self.jdk(11..)
    }

    /// Whether a young collection takes a weak JNI reference for a strong one.
    pub fn keeps_weakly_held_young(self) -> bool {
        self.collector == GenerationalZgc
    }

    /// Whether the collector itself posts `ObjectFree`. Later releases leave that to a service
    /// thread, and flush the events at exit in a way that can deadlock the JVM.
    pub fn posts_frees_while_collecting(self) -> bool {
        self.jdk(..16)
    }

    /// Whether `GetObjectSize` gives the size of the `Klass` for a `Class` object, unless that
    /// stands for a primitive type.
    pub fn misreports_mirror_sizes(self) -> bool {
        self.jdk(8..=8)
    }

    /// Whether the collector can mark the whole heap while the application runs.
    pub fn has_concurrent_cycles(self) -> bool {
        !matches!(self.collector, Parallel | Serial)
    }

    /// Whether the heap is a file in shared memory, whose pages the collector maps anew as it goes.
    pub fn keeps_heap_in_shared_memory(self) -> bool {
        matches!(self.collector, SingleZgc | GenerationalZgc)
    }

    /// Whether `LIVE` is best counted by the hooks: a requested cycle marks just what is live, and
    /// a walk would pause for seconds an application that has chosen its collector for short
    /// pauses.
    pub fn leaves_live_counts_to_hooks(self) -> bool {
        matches!(self.collector, SingleZgc | GenerationalZgc | Shenandoah)
    }

    /// Whether a collection that JVMTI forces clears every soft reference.
    pub fn forced_collection_clears_soft_references(self) -> bool {
        self.collector == Shenandoah
    }

    /// Whether `-XX:+DisableExplicitGC` also drops the collections that JVMTI forces.
    pub fn forced_collection_counts_as_explicit(self) -> bool {
        self.collector == Shenandoah
    }

    /// Whether a JNI critical section turns a forced collection into a young one.
    pub fn forced_collection_may_be_young(self) -> bool {
        self.jdk(..=20) && matches!(self.collector, G1 | Parallel | Serial | Cms)
    }
}

/// How HotSpot keeps its roots and classes.
impl Facts {
    /// Whether a `Klass` refers to its `Class` object through a handle, and not directly.
    pub fn has_mirror_handles(self) -> bool {
        self.jdk(9..)
    }

    /// Whether the iterators over roots take further closures, for classes and loader data, and
    /// every closure has one more field.
    pub fn has_metadata_closures(self) -> bool {
        self.jdk(8..=8)
    }

    /// Whether all global references are in `OopStorage`s, and not spread over subsystems.
    pub fn keeps_globals_in_storages(self) -> bool {
        self.jdk(12..)
    }

    /// Whether the threads are listed in an array, and refer to their objects through handles.
    pub fn lists_threads_in_an_array(self) -> bool {
        self.jdk(12..)
    }

    /// Whether a concurrent collector corrects a stack only when its frames are needed.
    pub fn corrects_stacks_lazily(self) -> bool {
        self.jdk(12..)
    }

    /// Whether a trace of JVMTI's first fills the unused ends of the threads' allocation buffers.
    pub fn traces_make_the_heap_parsable(self) -> bool {
        self.jdk(..=17)
    }

    /// Whether the heap can hold the frames of virtual threads.
    pub fn has_stack_chunks(self) -> bool {
        self.jdk(18..)
    }
}

/// How the collectors differ inside.
impl Facts {
    /// Whether the phases in which ZGC and Shenandoah can be traced in a pause are known.
    pub fn has_known_concurrent_phases(self) -> bool {
        self.jdk(17..)
    }

    /// Whether a full collection leaves dead space behind that looks like any `int[]`.
    pub fn full_collection_leaves_dead_space(self) -> bool {
        self.jdk(..=17) && matches!(self.collector, Parallel | Serial)
    }

    /// Whether a full collection goes through the weak JNI references on one thread, and asks a
    /// closure about each.
    pub fn asks_about_each_weak_reference(self) -> bool {
        self.jdk(..=11)
    }

    /// Whether a collector's thread knows the number of its collection. Earlier only a tracer does.
    pub fn threads_know_their_collection(self) -> bool {
        self.jdk(9..)
    }

    /// Whether the root regions of G1's marking are just the survivor regions, and both of the
    /// cycle's own pauses are operations of one class.
    pub fn g1_marks_from_survivors(self) -> bool {
        self.jdk(..=11)
    }

    /// Whether G1's full collection is that of Serial, and its cycle is reported inside a pause.
    pub fn g1_compacts_on_one_thread(self) -> bool {
        self.jdk(..=9)
    }

    /// Whether G1's full collection leaves dead objects as they are, in regions that are nearly full.
    pub fn g1_compacts_around_dead_objects(self) -> bool {
        self.jdk(17..=19)
    }

    /// Whether Serial and CMS each have a class of heap to themselves.
    pub fn generational_heaps_have_subclasses(self) -> bool {
        self.jdk(10..)
    }

    /// Whether an array's elements start at a multiple of eight bytes, whatever their size.
    pub fn starts_elements_at_a_word(self) -> bool {
        self.jdk(..23)
    }

    /// Whether G1 publishes the types of its regions.
    pub fn g1_publishes_region_types(self) -> bool {
        self.jdk(9..)
    }

    /// Whether G1's iterator shows objects of unloaded classes between a remark and its cleanup.
    pub fn g1_shows_unloaded_objects(self) -> bool {
        self.jdk(8..=8)
    }

    /// Whether G1 frees objects in the open regions of the CDS archive.
    pub fn g1_collects_open_archive(self) -> bool {
        self.jdk(12..)
    }

    /// Whether G1 keeps the bitmap of the last marking beside that of the next.
    pub fn g1_has_two_bitmaps(self) -> bool {
        self.jdk(..=17)
    }

    /// Whether the padding among G1's copies looks like any `int[]`, and may be in old root regions.
    pub fn g1_pads_with_int_arrays(self) -> bool {
        self.jdk(12..=17)
    }

    /// Whether Serial's heap inherits its methods from `GenCollectedHeap`.
    pub fn serial_heap_has_a_base_class(self) -> bool {
        self.jdk(..=21)
    }

    /// The letter with which the names of ZGC's classes begin. JDK 21 gave the `Z` to the
    /// generational variant, and renamed the other.
    pub fn zgc_prefix(self) -> &'static str {
        if self.collector == SingleZgc && self.jdk(21..) { "X" } else { "Z" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts(release: u32, collector: Collector) -> Facts {
        Facts { release: Release::new(release), collector }
    }

    #[test]
    fn tags_are_kept_out_of_the_walks_that_cannot_take_them() {
        let may_tag = |(release, collector)| facts(release, collector).may_tag_in_any_walk();
        assert!([(11, G1), (8, Serial), (17, SingleZgc)].into_iter().all(may_tag));
        assert!(![(8, G1), (11, Cms), (11, SingleZgc), (25, Unknown)].into_iter().any(may_tag));
    }

    #[test]
    fn both_kinds_of_zgc_are_stored_under_one_name() {
        assert_eq!([SingleZgc, GenerationalZgc].map(|it| it.to_string()), ["ZGC", "ZGC"]);
    }

    #[test]
    fn a_future_release_is_neither_tested_nor_known() {
        let next = Release::new(99);
        assert!(!TESTED_RELEASES.contains(next) && !KNOWN_RELEASES.contains(next));
    }
}
