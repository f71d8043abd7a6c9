use super::*;
use crate::Failure;
use std::thread;

const PATIENCE: Duration = Duration::from_secs(60);

/// Runs `visit` in a window that `collector` may disturb from another thread.
fn in_window<T>(collector: impl FnOnce(&Window) + Send, visit: impl FnOnce(&mut Visit) -> T) -> T {
    let window = &Window::default();
    thread::scope(|scope| {
        let reservation = window.reserve(|| 0);
        scope.spawn(|| window.hold((1, 0), || None));
        let mut entered = reservation.enter(PATIENCE).unwrap().unwrap();
        scope.spawn(|| collector(window));
        visit(&mut entered)
    })
}

#[test]
fn a_resting_visitor_follows_an_object_that_moves_and_drops_one_that_dies() {
    const REGION: usize = 64;
    let mut heap = [1usize; 3 * REGION / 8];
    let from = Address::of(heap.as_mut_ptr());
    let [moved, dead, copy, lost] = [0, 16, REGION, 2 * REGION].map(|offset| from.plus(offset));
    // SAFETY: it is the array's first word.
    unsafe { moved.pointer::<usize>().write(copy.0 | 0b11) };
    // SAFETY: the array outlives the moves.
    let moves = unsafe { Moves::new(from, REGION, vec![Fate::Emptied, Fate::Stayed, Fate::Lost]) };
    let collect = |window: &Window| {
        window.begin_moves();
        window.end_moves(&moves);
    };

    let held = in_window(collect, |visit| {
        let mut held = [moved, dead, copy, lost].map(Some);
        while !visit.must_rest() {
            thread::yield_now();
        }
        visit.rest(&mut held, |held, moves| *held = held.map(|it| moves.of(it?))).unwrap();
        held
    });
    assert_eq!(held, [Some(copy), None, Some(copy), None]);
}

#[test]
fn closing_waits_for_the_visitor_and_ends_its_visit() {
    let is_closed = &AtomicBool::new(false);
    let close = |window: &Window| {
        window.close(Interruption::FullCollection);
        is_closed.store(true, SeqCst);
    };
    let ended = in_window(close, |visit| {
        while !visit.must_rest() {
            thread::yield_now();
        }
        assert!(!is_closed.load(SeqCst));
        visit.rest(&mut (), |_, _| {})
    });
    assert!(matches!(ended, Err(Failure::Interrupted(Interruption::FullCollection))));
}

#[test]
fn a_cycle_that_began_earlier_is_not_held_and_a_short_heap_is_not_either() {
    let window = Window::default();
    let reservation = window.reserve(|| 1);
    window.hold((1, 0), || None);
    assert!(window.is_wanted() && reservation.enter(Duration::ZERO).is_none());

    window.hold((2, 0), || Some(Interruption::Shortage));
    let entered = reservation.enter(Duration::ZERO).unwrap();
    assert!(matches!(entered, Err(Failure::Interrupted(Interruption::Shortage))));
}
