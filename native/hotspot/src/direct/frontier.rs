//! The references that one thread of a trace has still to follow, and who hears of them.

use super::root_walk::RootSink;
use super::task::{Stack, Task};
use crate::Failure;
use crate::address::Address;
use crate::heap::{Heap, Object};
use crate::walk::{Queue, Queued, Team};
use heapstats_analysis::graph::{Link, Origin};
use heapstats_analysis::{ClassIndex, Visitor};

/// Stands in the queue for the holder's class of a reference that is not to be counted.
pub(super) const NO_HOLDER: u32 = u32::MAX;
pub(super) const OUTSIDE: &str = "a reference points outside the heap.";

/// Hears of each root, object and reference by its place in the heap, which a visitor never sees.
/// Offsets are from the start of the used heap.
pub(super) trait Listener<Label>: Send {
    /// Whether it takes over the referent of a soft or final reference, which the trace then leaves
    /// alone. The label is that of the reference object.
    #[inline(always)]
    fn puts_off(&mut self, _team: &Team, _referent: Address, _link: Link, _from: Label) -> bool {
        false
    }

    /// Whether it takes over all references of an object that is not plain, and what the JVM keeps
    /// on that object's behalf.
    #[inline(always)]
    fn takes_over(&mut self, _object: &Object, _label: Label) -> bool {
        false
    }

    /// Some roots will come from there. It returns the number by which `root` is to name it.
    fn origin(&mut self, _origin: Origin) -> u32 {
        0
    }

    /// A root, with the number of its origin.
    #[inline(always)]
    fn root(&mut self, _offset: usize, _origin: u32) {}

    /// An object that is met for the first time, with its own label. Its references follow.
    #[inline(always)]
    fn object(&mut self, _offset: usize, _object: &Object, _label: Label) {}

    /// The same object once more, after its references, if it is neither plain nor an array.
    #[inline(always)]
    fn special(&mut self, _heap: &Heap, _object: &Object) {}

    /// More references of an earlier object follow.
    #[inline(always)]
    fn resume(&mut self, _offset: usize) {}

    /// A field or element. It is null, and must be left out, unless it `is_real`.
    #[inline(always)]
    fn reference(&mut self, _is_real: bool, _offset: usize, _link: Link) {}

    /// A chance for slower work, which comes every few thousand objects.
    fn look_around(&mut self) {}
}

impl<Label> Listener<Label> for () {}

/// What the visitor and the listener know one origin of roots by.
#[derive(Clone, Copy)]
pub(super) struct Root<Label> {
    label: Label,
    origin: u32,
}

pub(super) struct Frontier<'s, V: Visitor, L> {
    pub(super) stack: Stack<'s, V::Label>,
    /// The start of the used heap.
    pub(super) start: Address,
    extent: usize,
    pub(super) team: &'s Team,
    pub(super) visitor: V,
    pub(super) listener: L,
}

impl<'s, V: Visitor, L: Listener<V::Label>> Frontier<'s, V, L> {
    pub(super) fn new(heap: &Heap, team: &'s Team, visitor: V, listener: L) -> Self {
        let (start, extent) = (heap.used.start, heap.used.extent());
        Frontier { stack: Stack::new(team), start, extent, team, visitor, listener }
    }

    /// Puts a reference on the stack as it is, and tells nobody. `None` if it has failed the walk.
    #[inline(always)]
    pub(super) fn follow(
        &mut self,
        target: Address,
        holder: Option<ClassIndex>,
        label: V::Label,
    ) -> Option<usize> {
        let offset = target.0.wrapping_sub(self.start.0);
        if offset >= self.extent {
            self.team.fail(Failure::Doubt(OUTSIDE));
            return None;
        }
        self.stack.push(Task::reference(offset, holder, label));
        Some(offset)
    }

    /// Follows a reference of the object that was met or resumed last, whose label is `from`.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        target: Address,
        link: Link,
        holder: Option<ClassIndex>,
        from: V::Label,
    ) {
        let label = self.visitor.label(from, link);
        if let Some(offset) = self.follow(target, holder, label) {
            self.listener.reference(true, offset, link);
        }
    }

    /// As `push` if it `is_real`, by way of the queue, which must have room.
    #[inline(always)]
    pub(super) fn enqueue(
        &mut self,
        queue: &mut Queue<V::Label>,
        (is_real, target, link): (bool, Address, Link),
        holder: u32,
        from: V::Label,
    ) {
        // For a visitor without labels both arms are empty, so no branch is left.
        let label = if is_real { self.visitor.label(from, link) } else { from };
        queue.push_if(is_real, Queued { target, holder, label });
        self.listener.reference(is_real, target.0.wrapping_sub(self.start.0), link);
    }

    /// Moves the newest of the queue to the stack, until `length` are left.
    pub(super) fn spill(&mut self, queue: &mut Queue<V::Label>, length: usize) {
        for _ in length..queue.len() {
            let Some(Queued { target, holder, label }) = queue.pop_newest() else { return };
            self.follow(target, (holder != NO_HOLDER).then_some(ClassIndex(holder)), label);
        }
    }
}

impl<V: Visitor, L: Listener<V::Label>> RootSink for Frontier<'_, V, L> {
    type Label = V::Label;
    type Root = Root<V::Label>;

    fn origin(&mut self, origin: Origin) -> Self::Root {
        Root { label: self.visitor.root(&origin), origin: self.listener.origin(origin) }
    }

    fn label_of(root: Self::Root) -> V::Label {
        root.label
    }

    #[inline(always)]
    fn root(&mut self, object: Address, root: Self::Root) {
        if let Some(offset) = self.follow(object, None, root.label) {
            self.listener.root(offset, root.origin);
        }
    }

    fn resume(&mut self, owner: Address) {
        self.listener.resume(owner.0 - self.start.0);
    }

    fn owned(&mut self, target: Address, from: V::Label) {
        self.push(target, Link::JVM, None, from);
    }

    /// The listener is not told, as it could not say whose reference that is.
    fn unowned(&mut self, target: Address, from: V::Label) {
        let label = self.visitor.label(from, Link::JVM);
        self.follow(target, None, label);
    }
}
