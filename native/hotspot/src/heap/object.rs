//! An object, and what it refers to.

use super::encoding::MARKED;
use super::klass::Klass;
use super::shape::{SLOT, link_at, reference_offsets};
use super::{Bitmap, Encoding, Kind, Klasses, Shape, ShapeLayout, UsedMemory};
use crate::address::{Address, WORD};
use heapstats_analysis::graph::Link;
use std::ops::Range;

/// The most that `each_plain_slot` gives.
pub(crate) const MAX_PLAIN_SLOTS: usize = u64::BITS as usize;

/// The heap of one pause, which its threads share.
pub(crate) struct Heap<'s> {
    pub(crate) encoding: Encoding,
    pub(crate) layout: &'s ShapeLayout,
    pub(crate) klasses: Klasses<'s>,
    pub(crate) used: UsedMemory,
    /// Where soft references are not cleared yet, the marks that tell which will stay.
    pub(crate) referent_marks: Option<Bitmap>,
}

/// An object whose class exists.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub(crate) address: Address,
    pub(crate) shape: Shape,
    pub(crate) bytes: usize,
}

impl Object {
    #[inline(always)]
    pub(crate) fn is_primitive_array(&self) -> bool {
        self.shape.kind == Kind::Plain && self.shape.element_bytes != 0
    }

    /// False if it has never been copied by a young collection, and nobody has locked it.
    #[inline(always)]
    pub(crate) fn may_have_aged(&self) -> bool {
        const AGE_AND_LOCK: u64 = 0b111_1011;
        const UNLOCKED: u64 = 0b01;
        // SAFETY: an object starts with its header.
        unsafe { self.address.read::<u64>(0) & AGE_AND_LOCK != UNLOCKED }
    }

    #[inline(always)]
    pub(crate) fn has_marked_header(&self) -> bool {
        // SAFETY: an object starts with its header.
        unsafe { self.address.read::<u64>(0) & MARKED == MARKED }
    }
}

fn if_real(mut each: impl FnMut(Address, Link)) -> impl FnMut(bool, Address, Link) {
    move |is_real, target, link| _ = is_real.then(|| each(target, link))
}

impl<'s> Heap<'s> {
    pub(crate) fn klass_of(&self, object: &Object) -> Klass<'s> {
        // SAFETY: it has a shape.
        unsafe { self.klasses.found(self.encoding.klass(object.shape.key)) }
    }

    /// Whether all of `object` can be read.
    #[inline(always)]
    pub(crate) fn holds(&self, object: &Object) -> bool {
        self.used.contains(object.address.plus(object.bytes - 1))
    }

    #[inline(always)]
    pub(crate) fn length(&self, array: &Object) -> usize {
        // SAFETY: a shape's length is inside its objects.
        (unsafe { array.address.read::<u32>(array.shape.length_offset.into()) }) as usize
    }

    /// The elements of a primitive array, and all of any other object.
    #[inline(always)]
    pub(crate) fn contents(&self, object: &Object) -> Option<&'s [u8]> {
        let (start, length) = match object.is_primitive_array() {
            true => (
                object.shape.base_bytes as usize,
                self.length(object) * usize::from(object.shape.element_bytes),
            ),
            false => (0, object.bytes),
        };
        // SAFETY: the heap holds it, and nothing moves in a pause. Native code may go on writing to
        // an array that it has pinned, but any bytes are as good as any other to those who ask.
        self.holds(object).then(|| unsafe {
            std::slice::from_raw_parts(object.address.plus(start).pointer(), length)
        })
    }

    /// Gives `each` the `elements` of an array of references that the heap `holds`: whether there is
    /// an object, and which.
    #[inline(always)]
    pub(crate) fn each_element(
        &self,
        array: &Object,
        elements: Range<usize>,
        mut each: impl FnMut(bool, Address, Link),
    ) {
        let first = array.address.plus(array.shape.base_bytes as usize);
        let (elements, encoding) =
            (elements.start..elements.end.min(self.length(array)), self.encoding);
        let mut give = |(is_real, target)| each(is_real, target, Link::ELEMENT);
        // SAFETY: each index is below the length.
        unsafe {
            match encoding.is_compressed() {
                true => elements.for_each(|at| give(encoding.slot::<true>(first, at * SLOT))),
                false => elements.for_each(|at| give(encoding.slot::<false>(first, at * WORD))),
            }
        }
    }

    /// Likewise the fields of a plain object.
    #[inline(always)]
    pub(crate) fn each_plain_slot(&self, object: &Object, each: impl FnMut(bool, Address, Link)) {
        match self.encoding.is_compressed() {
            true => self.each_slot::<true>(object, each),
            false => self.each_slot::<false>(object, each),
        }
    }

    #[inline(always)]
    fn each_slot<const COMPRESSED: bool>(
        &self,
        object: &Object,
        mut each: impl FnMut(bool, Address, Link),
    ) {
        let mut mask = object.shape.references;
        while mask != 0 {
            let offset = mask.trailing_zeros() as usize * SLOT;
            // SAFETY: the class has a reference there.
            let (is_real, target) =
                unsafe { self.encoding.slot::<COMPRESSED>(object.address, offset) };
            each(is_real, target, link_at(offset));
            mask &= mask - 1;
        }
    }

    /// Gives `each` what any object that the heap `holds` keeps alive by a field or element.
    pub(crate) fn each_reference(&self, object: &Object, mut each: impl FnMut(Address, Link)) {
        // SAFETY: each offset below is that of a reference in an object of that kind.
        let field = |offset| unsafe { self.encoding.reference(object.address, offset) };
        let mut show = |offset, link| field(offset).into_iter().for_each(|held| each(held, link));
        let layout = self.layout;
        let mut shown = None;
        match object.shape.kind {
            Kind::Plain => return self.each_plain_slot(object, if_real(each)),
            Kind::ObjectArray => return self.each_element(object, 0..usize::MAX, if_real(each)),
            Kind::Mirror => {
                // SAFETY: every mirror has this field.
                let count = unsafe { object.address.read::<u32>(layout.mirror_static_count) };
                let statics =
                    (layout.mirror_statics..object.bytes).step_by(self.encoding.reference_bytes);
                statics.take(count as usize).for_each(|offset| show(offset, link_at(offset)));
            }
            kind @ (Kind::SoftReference | Kind::FinalReference | Kind::WeakReference) => {
                let referent = field(layout.referent);
                // The collector treats an inactive reference as it does any object. While one is
                // active, `discovered` is the collector's own list, which keeps nothing alive.
                let inactive = referent.is_none() || field(layout.next).is_some();
                let link = match kind {
                    Kind::SoftReference => Some(Link::SOFT),
                    Kind::FinalReference => Some(Link::FINAL),
                    _ => inactive.then_some(link_at(layout.referent)),
                };
                if let Some(link) = link.filter(|_| referent.is_some_and(|it| self.stays(it))) {
                    show(layout.referent, link);
                }
                if inactive {
                    show(layout.next, link_at(layout.next));
                    show(layout.discovered, link_at(layout.discovered));
                }
                // The maps have it from JDK 11 on.
                shown = Some(layout.next);
            }
            Kind::Wide | Kind::Loader | Kind::StackChunk => {}
        }
        let offsets = reference_offsets(self.klass_of(object), &self.encoding);
        offsets.filter(|&offset| Some(offset) != shown).for_each(|at| show(at, link_at(at)));
    }

    /// What a weak or phantom reference refers to.
    pub(crate) fn weak_referent(&self, object: &Object) -> Option<Address> {
        // SAFETY: an object of that kind has that field.
        let referent = || unsafe { self.encoding.reference(object.address, self.layout.referent) };
        (object.shape.kind == Kind::WeakReference).then(referent)?
    }

    fn stays(&self, referent: Address) -> bool {
        // SAFETY: a referent's region keeps its marks until the cycle ends.
        self.referent_marks.is_none_or(|marks| unsafe { marks.is_marked(referent) })
    }

    /// The `ClassLoaderData` that a mirror or a loader keeps alive.
    pub(crate) fn loader_data_held_by(&self, object: &Object) -> Option<Address> {
        match object.shape.kind {
            // SAFETY: an object of that kind has that pointer, which may be null.
            Kind::Loader => unsafe { object.address.follow(self.layout.loader_data) }.non_null(),
            _ => self.mirrored(object)?.loader_data(),
        }
    }

    /// The class that `object` is the `Class` object of.
    pub(crate) fn mirrored(&self, object: &Object) -> Option<Klass<'s>> {
        // SAFETY: an object of that kind has that pointer, which may be null.
        let klass = || unsafe { object.address.follow(self.layout.mirror_klass) }.non_null();
        Some(self.klasses.find((object.shape.kind == Kind::Mirror).then(klass)??)?.0)
    }

    /// The `Class` object of a class, if it has one yet.
    pub(crate) fn mirror(&self, klass: Klass) -> Option<Address> {
        // SAFETY: the slot lives as long as the class.
        unsafe { self.encoding.handle(klass.mirror_slot()?) }
    }
}
