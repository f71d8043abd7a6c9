//! Loom fails these if a read of the cell that stands for the heap can meet a write to it.

use super::*;
use loom::cell::UnsafeCell;
use loom::thread::spawn;
use std::sync::Arc;

#[derive(Default)]
struct World {
    window: Window,
    heap: UnsafeCell<u32>,
}

// SAFETY: loom checks each access to the cell.
unsafe impl Sync for World {}

impl World {
    fn read(&self) -> u32 {
        // SAFETY: as above.
        self.heap.with(|heap| unsafe { *heap })
    }

    fn change(&self) {
        // SAFETY: as above.
        self.heap.with_mut(|heap| unsafe { *heap += 1 });
    }

    /// Reads the heap before and after a rest, and counts the moves that it has been told of.
    fn visit(&self, reservation: &Reservation) {
        let Some(Ok(mut visit)) = reservation.enter(Duration::MAX) else { return };
        let mut expected = self.read();
        if visit.rest(&mut expected, |expected, _| *expected += 1).is_ok() {
            assert_eq!(self.read(), expected);
        }
    }
}

#[test]
fn a_visitor_reads_nothing_once_the_held_thread_has_gone_on() {
    loom::model(|| {
        let world = Arc::new(World::default());
        let (reservation, shared) = (world.window.reserve(|| 0), world.clone());
        let collector = spawn(move || {
            let mut answers = [None, Some(Interruption::Shortage)].into_iter();
            shared.window.hold((1, 0), || answers.next().flatten());
            shared.change();
        });
        world.visit(&reservation);
        drop(reservation);
        collector.join().unwrap();
    });
}

#[test]
fn a_visitor_rests_through_a_young_collection_and_learns_of_its_moves() {
    loom::model(|| {
        let world = Arc::new(World::default());
        let (reservation, shared) = (world.window.reserve(|| 0), world.clone());
        world.window.interrupt(|state| state.phase = Phase::Open);
        let collector = spawn(move || {
            shared.window.begin_moves();
            shared.change();
            // SAFETY: it has no region to read.
            shared.window.end_moves(&unsafe { Moves::new(Address::NULL, 64, Vec::new()) });
        });
        world.visit(&reservation);
        drop(reservation);
        collector.join().unwrap();
    });
}
