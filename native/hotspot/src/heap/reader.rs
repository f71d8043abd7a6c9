//! Reads objects at a safepoint.

use super::encoding::MARKED;
use super::klass::Klass;
use super::shape::{SLOT, link_at, reference_offsets};
use super::{Bitmap, Encoding, Kind, Klasses, Shape, ShapeLayout, UsedMemory};
use crate::address::{Address, WORD};
use heapstats_analysis::ClassIndex;
use heapstats_analysis::graph::Link;
use std::ops::Range;

const FIRST_CAPACITY: usize = 1 << 10;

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
    pub(crate) fn has_marked_header(&self) -> bool {
        // SAFETY: an object starts with its header.
        unsafe { self.address.read::<u64>(0) & MARKED == MARKED }
    }
}

/// One thread's view of the heap, with the shapes that it has met in an open-addressed table.
pub(crate) struct Reader<'s> {
    pub(crate) heap: &'s Heap<'s>,
    encoding: Encoding,
    shapes: Vec<Shape>,
    hash_shift: u32,
    /// Each class that it has met, in order.
    pub(crate) met: Vec<ClassIndex>,
}

impl<'s> Reader<'s> {
    pub(crate) fn new(heap: &'s Heap<'s>) -> Self {
        let mut reader =
            Reader { heap, encoding: heap.encoding, shapes: vec![], hash_shift: 0, met: vec![] };
        reader.resize(FIRST_CAPACITY);
        reader
    }

    fn resize(&mut self, capacity: usize) {
        self.hash_shift = u64::BITS - capacity.ilog2();
        let old = std::mem::replace(&mut self.shapes, vec![Shape::default(); capacity]);
        for shape in old.into_iter().filter(|shape| shape.key != 0) {
            let slot = self.probe(shape.key);
            self.shapes[slot] = shape;
        }
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.hash_shift) as usize
    }

    /// The slot that has `key`, or else the one that it would get.
    #[inline(always)]
    fn probe(&self, key: u64) -> usize {
        let mut slot = self.home(key);
        // SAFETY: the shift and the mask keep `slot` below the length, which is a power of two.
        while ![key, 0].contains(&unsafe { self.shapes.get_unchecked(slot) }.key) {
            slot = (slot + 1) & (self.shapes.len() - 1);
        }
        slot
    }

    #[cold]
    #[inline(never)]
    fn learn(&mut self, key: u64) -> Option<usize> {
        let (klass, index) = self.heap.klasses.find(self.encoding.klass(key))?;
        self.met.push(index);
        if self.met.len() * 4 > self.shapes.len() {
            self.resize(self.shapes.len() * 2);
        }
        let slot = self.probe(key);
        self.shapes[slot] = self.heap.layout.shape(&self.encoding, klass, key, index);
        Some(slot)
    }

    /// `None` if its header names no class.
    ///
    /// # Safety
    /// `address` must be in used heap memory.
    #[inline(always)]
    pub(crate) unsafe fn object(&mut self, address: Address) -> Option<Object> {
        // SAFETY: by this function's contract; a shape's length is inside its objects; `probe` and
        // `learn` give a slot of the table; the JVM's function only reads the chunk's fields.
        unsafe {
            let key = self.encoding.class_key(address);
            let mut slot = self.probe(key);
            if self.shapes.get_unchecked(slot).key == 0 {
                slot = self.learn(key)?;
            }
            let shape = *self.shapes.get_unchecked(slot);
            let bytes = if shape.kind == Kind::StackChunk {
                self.heap.layout.chunk_words?.call([self.encoding.klass(key), address]).0 * WORD
            } else {
                let length = address.read::<u32>(shape.length_offset.into()) as usize;
                let bytes = shape.base_bytes as usize + length * usize::from(shape.element_bytes);
                (bytes + self.encoding.alignment - 1) & !(self.encoding.alignment - 1)
            };
            Some(Object { address, shape, bytes })
        }
    }

    /// As `object`, for an address of unknown worth.
    #[inline(always)]
    pub(crate) fn checked_object(&mut self, address: Address) -> Option<Object> {
        let used = &self.heap.used;
        // SAFETY: just checked.
        used.contains(address).then(|| unsafe { self.object(address) })?
    }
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

    /// Gives `each` the objects in `elements` of an array of references that the heap `holds`.
    #[inline(always)]
    pub(crate) fn each_element(
        &self,
        array: &Object,
        elements: Range<usize>,
        mut each: impl FnMut(Address, Link),
    ) {
        let first = array.address.plus(array.shape.base_bytes as usize);
        let elements = elements.start..elements.end.min(self.length(array));
        let encoding = self.encoding;
        for index in elements {
            // SAFETY: the index is below the length.
            let target = unsafe { encoding.reference(first, index * encoding.reference_bytes) };
            if let Some(target) = target {
                each(target, Link::ELEMENT);
            }
        }
    }

    /// Gives `each` what the fields of a plain object hold.
    #[inline(always)]
    pub(crate) fn each_plain_field(&self, object: &Object, mut each: impl FnMut(Address, Link)) {
        let mut mask = object.shape.references;
        while mask != 0 {
            let offset = mask.trailing_zeros() as usize * SLOT;
            mask &= mask - 1;
            // SAFETY: the class has a reference there.
            if let Some(target) = unsafe { self.encoding.reference(object.address, offset) } {
                each(target, link_at(offset));
            }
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
            Kind::Plain => return self.each_plain_field(object, each),
            Kind::ObjectArray => return self.each_element(object, 0..usize::MAX, each),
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
