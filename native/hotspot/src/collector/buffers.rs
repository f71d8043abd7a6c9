//! Each thread allocates from a buffer of its own. The unused end of that has no objects, so a scan
//! needs it filled or left out.

use super::Area;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::heap::Threads;
use crate::vm::{Function, Vm};
use heapstats_jvmti::Safepoint;
use std::ops::Range;

pub(crate) enum Buffers {
    /// The heap's function that fills them, and the heap.
    Filled(Function, Address),
    /// The trace of JVMTI's that makes the pause has filled them.
    FilledAlready,
    LeftOut {
        threads: Threads,
        /// Offsets in a thread. The buffer goes on for `reserve` bytes after that end.
        top: usize,
        end: usize,
        reserve: usize,
    },
    Unknown,
}

impl Buffers {
    /// `class` is the mangled name of the heap's class.
    pub(super) fn probe(vm: &Vm, heap: Address, class: &str) -> Buffers {
        let own = format!("_ZN{class}18ensure_parsabilityEb");
        match vm.symbols.function(&[&own, "_ZN13CollectedHeap18ensure_parsabilityEb"]) {
            Ok(fill) => Buffers::Filled(fill, heap),
            Err(_) if vm.facts.traces_make_the_heap_parsable() => Buffers::FilledAlready,
            // Eden then has a part for each node, and each of those has an unused end too.
            Err(_) if vm.flags.is_on("UseNUMA") && vm.flags.is_on("UseParallelGC") => {
                Buffers::Unknown
            }
            Err(_) => Buffers::left_out(vm).unwrap_or(Buffers::Unknown),
        }
    }

    fn left_out(vm: &Vm) -> Result<Buffers, Unsupported> {
        let structs = &vm.structs;
        let buffer = structs.get(&["Thread::_tlab"])?;
        let field = |name| structs.get(&[&format!("ThreadLocalAllocBuffer::{name}")]);
        // The published end is moved while allocations are sampled. The true one comes next.
        let end = field("_end")? + WORD;
        if end + WORD != field("_desired_size")? {
            return Err(Unsupported::missing("allocation buffer of a known layout"));
        }
        let for_prefetch =
            structs.int(&["ThreadLocalAllocBuffer::_reserve_for_allocation_prefetch"])?;
        let alignment = vm.flags.number("ObjectAlignmentInBytes").unwrap_or(WORD);
        // JDK 21 does not publish it. It is an object's header, unless no gap can be that small.
        let for_filler = structs.pointer(&["CollectedHeap::_lab_alignment_reserve"]);
        let for_filler = for_filler.map_or(if alignment == WORD { 2 } else { 0 }, |words| words.0);
        Ok(Buffers::LeftOut {
            threads: Threads::probe(vm)?,
            top: buffer + field("_top")?,
            end: buffer + end,
            reserve: (for_prefetch.max(for_filler) * WORD).next_multiple_of(alignment),
        })
    }

    pub(super) fn are_known(&self) -> bool {
        !matches!(self, Buffers::Unknown)
    }

    /// Fills the unused ends, or else returns them in order.
    ///
    /// # Safety
    /// Only the VM thread may call this.
    pub(super) unsafe fn close(&self, safepoint: &Safepoint) -> Vec<Range<Address>> {
        let mut gaps = Vec::new();
        // SAFETY: by this function's contract. The function's false leaves the buffers in use.
        unsafe {
            match *self {
                Buffers::Filled(fill, heap) => _ = fill.call([heap]),
                Buffers::LeftOut { ref threads, top, end, reserve } => {
                    let gap = |it: Address| {
                        Some(it.follow(top)..it.follow(end).non_null()?.plus(reserve))
                    };
                    gaps.extend(threads.all(safepoint).into_iter().filter_map(gap));
                }
                Buffers::FilledAlready | Buffers::Unknown => {}
            }
        }
        gaps.sort_unstable_by_key(|gap| gap.start);
        gaps
    }
}

/// Cuts `gaps` out of `areas`. They are in order, and each lies inside one area.
pub(super) fn without(areas: Vec<Area>, gaps: &[Range<Address>]) -> Vec<Area> {
    let mut pieces = Vec::with_capacity(areas.len() + gaps.len());
    for mut area in areas {
        let first = gaps.partition_point(|gap| gap.start < area.span.start);
        for gap in gaps[first..].iter().take_while(|gap| gap.start < area.span.end) {
            pieces.push(Area { span: area.span.start..gap.start, ..area });
            area.span.start = gap.end;
        }
        pieces.push(area);
    }
    pieces.retain(|piece| !piece.span.is_empty());
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collector::Walk;

    #[test]
    fn gaps_at_the_start_in_the_middle_and_at_the_end_are_cut_out() {
        let span = |[start, end]: [usize; 2]| Address(start)..Address(end);
        let areas = [[100, 200], [0, 100], [300, 400]].map(|it| Area::new(span(it), Walk::Parse));
        let pieces = without(areas.into(), &[[0, 10], [50, 60], [60, 70], [180, 200]].map(span));

        let spans = Vec::from_iter(pieces.into_iter().map(|piece| piece.span));
        assert_eq!(spans, [[100, 180], [10, 50], [70, 100], [300, 400]].map(span));
    }
}
