//! Lets the collector make up for the roots that a JVM with no symbols does not show.
//!
//! What a full collection has just kept is alive, whoever holds it. So a count takes each such object
//! for a root, after its trace has missed it.

use super::Direct;
use super::marks::Marks;
use super::pause::Pause;
use crate::address::Address;
use crate::collector::Area;
use crate::heap::Object;
use crate::vm::Vm;
use crate::walk::Scanner;
use crate::{Failure, Limits, Unsupported};
use heapstats_analysis::Histogram;
use heapstats_jvmti::{Survey, portable};
use std::time::{Duration, Instant};

/// It is loaded with the first virtual thread.
const CONTINUATION: &str = "java.lang.VirtualThread$VThreadContinuation";

/// The JVM's count of its collections.
pub(super) struct Collections(Address);

/// A full collection that has been run for a walk.
#[derive(Clone, Copy)]
pub(super) struct Collected {
    pub(super) pause: Duration,
    /// What the count must be for it to be the last.
    count: u32,
}

/// Where the objects are that such a collection has kept.
pub(super) struct Survivors {
    areas: Vec<Area>,
    /// Whether there is dead space among them that looks like an `int[]`.
    has_padding: bool,
}

impl Collections {
    pub(super) fn probe(vm: &Vm) -> Result<Collections, Unsupported> {
        let heap = vm.structs.pointer(&["Universe::_collectedHeap"])?;
        Ok(Collections(heap.plus(vm.structs.get(&["CollectedHeap::_total_collections"])?)))
    }

    fn count(&self) -> u32 {
        // SAFETY: the heap is never freed, and the count changes only at a safepoint.
        unsafe { self.0.pointer::<u32>().read_volatile() }
    }

    pub(super) fn run(&self, survey: &Survey) -> Result<Collected, Failure> {
        let start = Instant::now();
        portable::collect(survey)?;
        Ok(Collected { count: self.count(), pause: start.elapsed() })
    }
}

impl Direct {
    pub(super) fn survivors(&self, pause: &Pause, collected: Collected) -> Survivors {
        let is_last = self.collections.count() == collected.count;
        let areas = self.access.survivors(pause.safepoint, is_last);
        Survivors { areas, has_padding: self.facts.full_collection_leaves_dead_space() }
    }

    /// Has a collection give the stacks of virtual threads the bitmaps by which alone they can be read
    /// without symbols. It says how long that took.
    pub(super) fn ready_stacks(
        &self,
        survey: &Survey,
        limits: Limits,
    ) -> Result<Duration, Failure> {
        let has_any = || survey.table.classes().iter().any(|it| it.is_bootstrap(CONTINUATION));
        match limits.may_collect && self.has_partial_roots() && has_any() {
            true => Ok(self.collections.run(survey)?.pause),
            false => Ok(Duration::ZERO),
        }
    }
}

impl Survivors {
    /// Gives `each` those that have no mark. An `int[]` that another of them holds is reached from
    /// there, so only one that a missed root holds itself can be taken for padding.
    pub(super) fn each_unmarked(
        &self,
        pause: &Pause,
        marks: &Marks,
        mut each: impl FnMut(Address),
    ) {
        let heap = pause.heap;
        // With wide class pointers the smallest gap has no room for an array's length.
        let pads_with_objects = heap.encoding.length_offset >= heap.encoding.min_object_bytes;
        let is_padding = |object: &Object| match heap.klass_of(object).name() {
            b"[I" => self.has_padding,
            b"java/lang/Object" => self.has_padding && pads_with_objects,
            _ => false,
        };
        let mut scanner = Scanner::new(heap, pause.team, Histogram::default());
        for area in &self.areas {
            scanner.each_object(area, |_, object| {
                if !marks.contains(object.address) && !is_padding(&object) {
                    each(object.address);
                }
            });
        }
    }
}
