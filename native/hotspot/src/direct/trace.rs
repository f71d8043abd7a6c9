//! Follows references from the roots, as a full collection would, on all of a team's threads.

use super::marks::Marks;
use super::pause::Pause;
use super::pool::Pool;
use super::task::{MAX_CLASSES, MAX_HEAP_BYTES};
use super::tracer::{Frontier, Recorder, SoftReferents, Tracer};
use super::witness::Witnesses;
use crate::Failure;
use crate::heap::RootSource;
use crate::walk::{Scanner, Walked};
use heapstats_analysis::{Histogram, Visitor};
use rustc_hash::FxHashSet;

/// Waking another thread for the few references of one would cost more than following them.
const SMALL_HOLDERS_PER_LOOK: usize = 256;

const ROOTS: [RootSource; 3] = [RootSource::Threads, RootSource::JniGlobals, RootSource::Globals];

/// Opens each holder once, for a trace that only counts.
struct Opener<'p> {
    pause: &'p Pause<'p>,
    witnesses: Witnesses,
    opened: FxHashSet<RootSource>,
}

impl Opener<'_> {
    fn open<R: Recorder>(
        &mut self,
        frontier: &mut Frontier<R>,
        holder: RootSource,
    ) -> Vec<RootSource> {
        let root = |slot, object| {
            self.witnesses.see(slot);
            frontier.follow(object, None);
        };
        // A stack chunk comes only once, when it is marked.
        let is_new = matches!(holder, RootSource::StackChunk(_)) || self.opened.insert(holder);
        // SAFETY: holders come from the roots and from live objects of this pause.
        if is_new { unsafe { self.pause.open(holder, root) } } else { Vec::new() }
    }
}

/// Counts what is reachable.
pub(super) fn count<V: Visitor>(
    pause: &Pause,
    witnesses: Witnesses,
) -> Result<(Walked<V>, Marks), Failure> {
    let mut opener = Opener { pause, witnesses, opened: FxHashSet::default() };
    let (walked, _, marks) = run(pause, || (), |frontier, holder| opener.open(frontier, holder))?;
    opener.witnesses.check()?;
    let permanent = unmarked_permanent(pause, &marks)?;
    Ok(([walked, permanent].into_iter().collect(), marks))
}

/// Counts what is reachable through no soft reference. It also gives the bytes of all else that is
/// reachable, which it finds by going on from the soft references with the same marks.
pub(super) fn count_strongly_held(
    pause: &Pause,
    witnesses: Witnesses,
) -> Result<(Walked<Histogram>, u64), Failure> {
    let mut opener = Opener { pause, witnesses, opened: FxHashSet::default() };
    let (strong, referents, marks) =
        run(pause, SoftReferents::default, |frontier, holder| opener.open(frontier, holder))?;
    opener.witnesses.check()?;
    let open = |frontier: &mut Frontier<()>, holder| {
        if holder == RootSource::Globals {
            referents.iter().flat_map(|it| &it.0).for_each(|&it| _ = frontier.follow(it, None));
        }
        opener.open(frontier, holder)
    };
    let (soft, _) = resume::<Histogram, ()>(pause, &marks, || (), open)?;
    Ok((strong, soft.visitor.bytes()))
}

/// `open` runs on the VM thread, for [`RootSource::Globals`] first, and may get a holder again. It
/// returns the holders that are alive in turn.
pub(super) fn run<V: Visitor, R: Recorder>(
    pause: &Pause,
    recorder: impl Fn() -> R + Sync,
    open: impl FnMut(&mut Frontier<R>, RootSource) -> Vec<RootSource>,
) -> Result<(Walked<V>, Vec<R>, Marks), Failure> {
    let (heap, team) = (pause.heap, pause.team);
    if heap.used.extent() > MAX_HEAP_BYTES || heap.klasses.len() > MAX_CLASSES {
        return Err(Failure::Doubt("the heap has more than 8 TB or 8 million classes."));
    }
    let Some(marks) = Marks::new(heap, team) else { return Err(team.check().unwrap_err()) };
    let (walked, recorders) = resume(pause, &marks, recorder, open)?;
    Ok((walked, recorders, marks))
}

/// As `run`, for the objects that have no mark yet.
fn resume<V: Visitor, R: Recorder>(
    pause: &Pause,
    marks: &Marks,
    recorder: impl Fn() -> R + Sync,
    mut open: impl FnMut(&mut Frontier<R>, RootSource) -> Vec<RootSource>,
) -> Result<(Walked<V>, Vec<R>), Failure> {
    let (heap, team, pool) = (pause.heap, pause.team, Pool::new(ROOTS.into()));
    let tracer = |is_vm_thread| {
        Tracer::<V, R>::new(heap, team, marks.bits(), pool.seat(is_vm_thread), recorder())
    };
    let open_all = |tracer: &mut Tracer<V, R>, mut holders: Vec<RootSource>| {
        let mut opened = 0usize;
        while let Some(holder) = holders.pop() {
            holders.extend(open(&mut tracer.frontier, holder));
            opened += 1;
            let is_small = matches!(holder, RootSource::StackChunk(_) | RootSource::Code(_));
            if (!is_small || opened.is_multiple_of(SMALL_HOLDERS_PER_LOOK)) && !tracer.look_around()
            {
                return;
            }
        }
    };
    let own = || tracer(true).work(open_all);
    let threads: Vec<_> = team.run(own, || tracer(false).work(|_, _| unreachable!()))?;
    let (walked, recorders): (Vec<_>, _) = threads.into_iter().unzip();
    Ok((walked.into_iter().collect(), recorders))
}

/// The objects that no collection frees and that the trace did not reach.
fn unmarked_permanent<V: Visitor>(pause: &Pause, marks: &Marks) -> Result<Walked<V>, Failure> {
    let mut scanner = Scanner::<V>::new(pause.heap, pause.team);
    for area in pause.areas.iter().filter(|area| area.permanent) {
        scanner.each_object(area, |scanner, object| {
            if !marks.contains(object.address) {
                scanner.visitor.object(object.shape.index(), object.bytes as u64);
            }
        });
    }
    pause.team.check().map(|()| scanner.finish())
}
