//! Follows references from the roots, as a full collection would, on all of a team's threads.

use super::frontier::{Frontier, Listener};
use super::marks::Marks;
use super::pause::Pause;
use super::pool::Pool;
use super::root_names::RootNames;
use super::root_walk::RootWalk;
use super::survivors::Survivors;
use super::task::{MAX_CLASSES, MAX_HEAP_BYTES};
use super::tracer::{Sources, Tracer};
use super::witness::Witnesses;
use crate::Failure;
use crate::address::Address;
use crate::collector::Area;
use crate::heap::{Heap, RootSource};
use crate::walk::{Scanner, Team, Walked};
use heapstats_analysis::graph::Link;
use heapstats_analysis::{ClassIndex, Histogram, Visitor};

/// Waking another thread for the few references of one stack chunk would cost more than following
/// them, so work is shared only after this many.
const CHUNKS_PER_LOOK: usize = 256;

/// They are opened from the last to the first. The globals must come first, as they tell which
/// loaders are permanent.
pub(super) const ROOTS: [RootSource; 3] =
    [RootSource::Threads, RootSource::JniGlobals, RootSource::Globals];

/// Keeps the referents of soft references for later, in place of following them.
#[derive(Default)]
struct SoftReferents(Vec<Address>);

impl Listener<()> for SoftReferents {
    fn puts_off(&mut self, team: &Team, referent: Address, link: Link, (): ()) -> bool {
        // A vector has up to twice the room that it uses.
        let is_soft = link == Link::SOFT;
        self.0.extend((is_soft && team.spend(2 * size_of::<Address>())).then_some(referent));
        is_soft
    }
}

/// Shows a new `V` what a full collection would keep.
pub(super) fn count<V: Visitor>(
    pause: &Pause,
    witnesses: Witnesses,
    survivors: Option<Survivors>,
) -> Result<(Walked<V>, Marks), Failure> {
    let roots = &mut RootWalk::new(pause, witnesses, None);
    let (mut walked, _, marks) = run::<V, ()>(pause, roots, || ())?;
    if let Some(survivors) = survivors {
        let queue = |frontier: &mut Frontier<V, ()>| {
            survivors.each_unmarked(pause, &marks, |it| {
                _ = frontier.follow(it, None, V::Label::default())
            });
        };
        walked = [walked, go_on(pause, roots, &marks, queue)?].into_iter().collect();
    }
    each_unmarked_permanent((pause.heap, pause.team), pause.areas, &marks, |class, bytes| {
        walked.met.extend((walked.met.last() != Some(&class)).then_some(class));
        walked.visitor.object(V::Label::default(), class, bytes);
    })?;
    Ok((walked, marks))
}

/// Counts what is reachable through no soft reference. It also gives the bytes of all else that is
/// reachable, which it finds by going on from the soft references with the same marks.
pub(super) fn count_strongly_held(
    pause: &Pause,
    witnesses: Witnesses,
) -> Result<(Walked<Histogram>, u64), Failure> {
    let mut roots = RootWalk::new(pause, witnesses, None);
    let (strong, referents, marks) = run(pause, &mut roots, SoftReferents::default)?;
    let queue = |frontier: &mut Frontier<Histogram, ()>| {
        referents.iter().flat_map(|it| &it.0).for_each(|&it| _ = frontier.follow(it, None, ()));
    };
    let soft = go_on(pause, &mut roots, &marks, queue)?;
    Ok((strong, soft.visitor.bytes()))
}

/// Shows a new `V` what has no mark yet, and can be reached from the objects that `queue` gives.
fn go_on<V: Visitor>(
    pause: &Pause,
    roots: &mut RootWalk,
    marks: &Marks,
    queue: impl Fn(&mut Frontier<V, ()>),
) -> Result<Walked<V>, Failure> {
    // The roots have all been read by now, so those objects take the turn of the first.
    let open = |tracer: &mut Tracer<V, ()>, source, label| {
        if source == RootSource::Globals {
            queue(&mut tracer.frontier);
        }
        roots.open(&mut tracer.frontier, source, label)
    };
    Ok(follow_unmarked(pause.heap, pause.team, marks, V::default(), || (), open)?.0)
}

/// Tells one `listener` on each thread of what is reachable, and the first of them of the roots,
/// with their names.
pub(super) fn listen<L: Listener<()>>(
    pause: &Pause,
    witnesses: Witnesses,
    names: &RootNames,
    listener: impl Fn() -> L + Sync,
) -> Result<(Vec<L>, Marks), Failure> {
    let mut roots = RootWalk::new(pause, witnesses, Some(names));
    let (_, listeners, marks) = run::<(), L>(pause, &mut roots, listener)?;
    Ok((listeners, marks))
}

fn run<V: Visitor, L: Listener<V::Label>>(
    pause: &Pause,
    roots: &mut RootWalk,
    listener: impl Fn() -> L + Sync,
) -> Result<(Walked<V>, Vec<L>, Marks), Failure> {
    let marks = new_marks(pause.heap, pause.team)?;
    let open =
        |tracer: &mut Tracer<V, L>, source, label| roots.open(&mut tracer.frontier, source, label);
    let (walked, listeners) =
        follow_unmarked(pause.heap, pause.team, &marks, V::default(), listener, open)?;
    roots.check()?;
    Ok((walked, listeners, marks))
}

/// Fails if the heap is too large to be traced.
pub(super) fn new_marks(heap: &Heap, team: &Team) -> Result<Marks, Failure> {
    if heap.used.extent() > MAX_HEAP_BYTES || heap.klasses.len() > MAX_CLASSES {
        return Err(Failure::Doubt("the heap has more than 8 TB or 8 million classes."));
    }
    Marks::new(heap, team).ok_or_else(|| team.check().unwrap_err())
}

/// Marks the objects that have no mark yet, and shows them to forks of `visitor`. `open` queues what a source of roots holds.
/// It runs on this thread, and may get one source several times.
pub(super) fn follow_unmarked<V: Visitor, L: Listener<V::Label>>(
    heap: &Heap,
    team: &Team,
    marks: &Marks,
    visitor: V,
    listener: impl Fn() -> L + Sync,
    mut open: impl FnMut(&mut Tracer<V, L>, RootSource, V::Label),
) -> Result<(Walked<V>, Vec<L>), Failure> {
    let pool = Pool::new(ROOTS.map(|it| (it, V::Label::default())).into());
    let tracer = |is_vm_thread| {
        let frontier = Frontier::new(heap, team, visitor.fork(), listener());
        Tracer::new(heap, marks.bits(), pool.seat(is_vm_thread), frontier)
    };
    let open_all = |tracer: &mut Tracer<V, L>, sources: Sources<V>| {
        for (opened, (source, label)) in (1usize..).zip(sources.into_iter().rev()) {
            open(tracer, source, label);
            let is_chunk = matches!(source, RootSource::StackChunk(_));
            if (!is_chunk || opened.is_multiple_of(CHUNKS_PER_LOOK)) && !tracer.look_around() {
                return;
            }
        }
    };
    let own = || tracer(true).work(open_all);
    let threads: Vec<_> = team.run(own, || tracer(false).work(|_, _| unreachable!()))?;
    let (walked, listeners): (Vec<_>, _) = threads.into_iter().unzip();
    Ok((walked.into_iter().collect(), listeners))
}

/// Gives `each` the class and size of the objects that no collection frees and that have no mark.
pub(super) fn each_unmarked_permanent(
    (heap, team): (&Heap, &Team),
    areas: &[Area],
    marks: &Marks,
    mut each: impl FnMut(ClassIndex, u64),
) -> Result<(), Failure> {
    let mut scanner = Scanner::new(heap, team, Histogram::default());
    for area in areas.iter().filter(|area| area.permanent) {
        scanner.each_object(area, |_, object| {
            if !marks.contains(object.address) {
                each(object.shape.index(), object.bytes as u64);
            }
        });
    }
    team.check()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::direct::root_walk::RootSink;
    use crate::mock::{self, LEAVES, Paths};
    use heapstats_analysis::graph::RootKind;

    /// The array is long enough to be sliced, to overflow the queue, and to be shared among
    /// threads.
    #[test]
    fn each_object_gets_the_label_of_its_path_on_any_number_of_threads() {
        for threads in [1, 4] {
            let seen = mock::with_heap(threads, |heap, team, area| {
                let open = |tracer: &mut Tracer<Paths, ()>, source, _| {
                    if source == RootSource::JniGlobals {
                        let root = tracer.frontier.origin(RootKind::JniGlobal.into());
                        tracer.frontier.root(area.span.start, root);
                    }
                };
                let marks = Marks::new(heap, team).unwrap();
                let (walked, _) =
                    follow_unmarked(heap, team, &marks, Paths::default(), || (), open).unwrap();
                walked.visitor.finish(&[]).unwrap()
            });

            let paths = [
                ("JniGlobal".into(), 1),
                ("JniGlobal.left".into(), 1),
                ("JniGlobal.left[]".into(), LEAVES),
                ("JniGlobal.left[].right".into(), LEAVES),
            ];
            assert_eq!(seen.objects, paths);
            assert_eq!(seen.references, paths[1..]);
        }
    }
}
