//! Lets a cycle run any visitor.
//!
//! The hooks are installed once, so they cannot be generic over the visitor. They make one dynamic
//! call for each step of a cycle, and the loop over the objects inside that call is generic again.

use crate::Failure;
use crate::collector::Area;
use crate::heap::Heap;
use crate::walk::{Scanner, Team, scan};
use heapstats_analysis::{Class, TooManyPairs, Visitor};
use std::any::{Any, TypeId};
use std::sync::Arc;

/// A type of visitor, as a value.
#[derive(Clone, Copy)]
pub struct Analysis {
    /// Whether it looks at references too.
    pub wants_references: bool,
    output: TypeId,
    new_visitor: fn() -> Box<dyn AnyVisitor>,
}

impl Analysis {
    /// The analysis that gives each cycle a new `V`.
    pub fn of<V: Visitor>() -> Analysis {
        Analysis {
            wants_references: V::WANTS_REFERENCES,
            output: TypeId::of::<V::Output>(),
            new_visitor: || Box::new(V::default()),
        }
    }

    /// Whether its result is a `T`.
    pub fn gives<T: 'static>(self) -> bool {
        self.output == TypeId::of::<T>()
    }

    pub(super) fn new_visitor(self) -> Box<dyn AnyVisitor> {
        (self.new_visitor)()
    }
}

/// A visitor of any type. Each scan adds to what it has seen.
pub(super) trait AnyVisitor: Send {
    fn objects_seen(&self) -> u64;

    /// Scans `areas` on all of the team's threads. The world must stand still.
    fn scan_in_pause(&mut self, heap: &Heap, team: &Team, areas: &[Area]) -> Result<(), Failure>;

    /// Scans `areas` on this thread. Between any two areas, and between the slices of a long array,
    /// it holds no address of an object that was merely referred to, and asks whether it `goes_on`.
    fn scan_in_steps(
        &mut self,
        heap: &Heap,
        team: &Team,
        areas: &mut dyn Iterator<Item = Area>,
        goes_on: &mut dyn FnMut() -> bool,
    ) -> Result<(), Failure>;

    fn into_result(
        self: Box<Self>,
        classes: &[Option<Arc<Class>>],
    ) -> Result<Box<dyn Any>, TooManyPairs>;
}

impl<V: Visitor> AnyVisitor for V {
    fn objects_seen(&self) -> u64 {
        self.instances()
    }

    fn scan_in_pause(&mut self, heap: &Heap, team: &Team, areas: &[Area]) -> Result<(), Failure> {
        scan(heap, team, areas, &*self).map(|walked| self.merge(walked.visitor))
    }

    fn scan_in_steps(
        &mut self,
        heap: &Heap,
        team: &Team,
        areas: &mut dyn Iterator<Item = Area>,
        goes_on: &mut dyn FnMut() -> bool,
    ) -> Result<(), Failure> {
        let mut scanner = Scanner::new(heap, team, self.fork());
        let mut unsettled = false;
        while goes_on() && team.goes_on() {
            if !unsettled {
                let Some(area) = areas.next() else { break };
                scanner.each_object(&area, Scanner::count);
            }
            unsettled = scanner.settle();
        }
        team.check().map(|()| self.merge(scanner.finish().visitor))
    }

    fn into_result(
        self: Box<Self>,
        classes: &[Option<Arc<Class>>],
    ) -> Result<Box<dyn Any>, TooManyPairs> {
        Ok(Box::new(self.finish(classes)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mock::{self, LEAVES, Paths, Seen};
    use heapstats_analysis::Counts;

    #[test]
    fn a_cycle_adds_up_its_steps_for_a_visitor_with_labels_and_a_result_of_its_own() {
        let analysis = Analysis::of::<Paths>();
        let mut visitor = analysis.new_visitor();
        mock::with_heap(2, |heap, team, area| {
            visitor.scan_in_pause(heap, team, std::slice::from_ref(&area)).unwrap();
            visitor.scan_in_steps(heap, team, &mut [area].into_iter(), &mut || true).unwrap();
        });

        assert!(analysis.gives::<Seen>() && !analysis.gives::<Counts>());
        assert_eq!(visitor.objects_seen(), 2 * (2 + 2 * LEAVES));
        let seen = visitor.into_result(&[]).unwrap().downcast::<Seen>().unwrap();
        let by_field =
            [(".left".into(), 2), (".right".into(), 2 * LEAVES), ("[]".into(), 2 * LEAVES)];
        assert_eq!(seen.references, by_field);
    }
}
