//! How much of the Java heap is resident. A committed page takes no memory until it is first used, so
//! only this figure tells the heap's share of the process from native memory.

use crate::memory;
use crate::runtime::Runtime;
use parking_lot::Mutex;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Instant;

/// Counting the pages takes at most one part in so many of the time.
const DUTY_PART: u32 = 500;

/// When the next count is allowed, and what the last has found to be resident outside the heap.
static LAST: Mutex<Option<(Instant, usize)>> = Mutex::new(None);

/// The resident size of the process, and the part of it that is the heap, of which so much is
/// `committed`.
pub(crate) fn resident(runtime: &Runtime, root: &Path, committed: usize) -> [Option<usize>; 2] {
    let Some((process, shared)) = memory::resident(root) else { return [None; 2] };
    match shared.filter(|_| runtime.facts.keeps_heap_in_shared_memory()) {
        // The kernel counts such a page once for each address at which it has been used, which can be
        // three, though it takes its memory when it is committed. What little else is shared is lost here.
        Some(shared) => [Some(process.saturating_sub(shared) + committed), Some(committed)],
        None => [Some(process), counted(runtime, process)],
    }
}

/// `process` is the resident size of the whole. Between two counts, the heap is taken to have
/// made all of that one's change.
fn counted(runtime: &Runtime, process: usize) -> Option<usize> {
    static HEAP: OnceLock<Option<Range<usize>>> = OnceLock::new();
    let heap = HEAP.get_or_init(|| runtime.identity.as_ref()?.heap_addresses()).clone()?;
    let (mut last, start) = (LAST.lock(), Instant::now());
    if last.is_none_or(|(due, _)| start >= due) {
        // `process` is from before the count, so what the heap gains meanwhile is no native memory.
        let outside = process.saturating_sub(heapstats_platform::resident_bytes(heap)?);
        *last = Some((start + start.elapsed() * DUTY_PART, outside));
    }
    Some(process.saturating_sub((*last)?.1))
}
