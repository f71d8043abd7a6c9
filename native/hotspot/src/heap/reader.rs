//! Finds the class and the size of the object at an address.

use super::shape::Rounding;
use super::{Encoding, Heap, Kind, Object, Shape};
use crate::address::Address;
use heapstats_analysis::ClassIndex;

const FIRST_CAPACITY: usize = 1 << 10;

/// One thread's view of the heap, with the shapes that it has met in an open-addressed table.
pub(crate) struct Reader<'s> {
    pub(crate) heap: &'s Heap<'s>,
    encoding: Encoding,
    rounding: Rounding,
    shapes: Vec<Shape>,
    hash_shift: u32,
    /// Each class that it has met, in order.
    pub(crate) met: Vec<ClassIndex>,
}

impl<'s> Reader<'s> {
    pub(crate) fn new(heap: &'s Heap<'s>) -> Self {
        let mut reader = Reader {
            heap,
            encoding: heap.encoding,
            rounding: Rounding::to(heap.encoding.alignment),
            shapes: vec![],
            hash_shift: 0,
            met: vec![],
        };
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
    fn probe(&self, key: u64) -> usize {
        let mut slot = self.home(key);
        while ![key, 0].contains(&self.shapes[slot].key) {
            slot = (slot + 1) & (self.shapes.len() - 1);
        }
        slot
    }

    fn learn(&mut self, key: u64) -> Option<()> {
        let (klass, index) = self.heap.klasses.find(self.encoding.klass(key))?;
        self.met.push(index);
        if self.met.len() * 4 > self.shapes.len() {
            self.resize(self.shapes.len() * 2);
        }
        let slot = self.probe(key);
        self.shapes[slot] = self.heap.layout.shape(&self.encoding, klass, key, index);
        Some(())
    }

    /// Puts the shape in its home slot, and returns the object's size. The one that was there stays
    /// in the same run of slots, so `probe` still finds it.
    ///
    /// # Safety
    /// `address` must be in used heap memory, and have that key.
    #[cold]
    #[inline(never)]
    unsafe fn bring_home(&mut self, address: Address, key: u64) -> Option<usize> {
        if self.shapes[self.probe(key)].key == 0 {
            self.learn(key)?;
        }
        let (home, slot) = (self.home(key), self.probe(key));
        self.shapes.swap(home, slot);
        let (shape, klass) = (&self.shapes[home], self.encoding.klass(key));
        // SAFETY: it is an object of that shape, whose class has been found.
        Some(unsafe {
            match shape.kind {
                Kind::StackChunk => {
                    let klass = self.heap.klasses.found(klass);
                    self.heap.layout.chunk_bytes(&self.encoding, klass, address)?
                }
                _ => shape.bytes_of(address, self.rounding),
            }
        })
    }

    /// `None` if its header names no class.
    ///
    /// # Safety
    /// `address` must be in used heap memory.
    #[inline(always)]
    pub(crate) unsafe fn object(&mut self, address: Address) -> Option<Object> {
        // SAFETY: by this function's contract; the shift keeps `home` below the table's length.
        unsafe {
            let key = self.encoding.class_key(address);
            let mut shape = self.shapes.get_unchecked(self.home(key));
            let bytes = if shape.key == key && shape.gives_size {
                shape.bytes_of(address, self.rounding)
            } else {
                let bytes = self.bring_home(address, key)?;
                shape = self.shapes.get_unchecked(self.home(key));
                bytes
            };
            Some(Object { address, shape: *shape, bytes })
        }
    }

    /// As `object`, and quicker if it has the class of `other` and that class gives it a fixed size.
    ///
    /// # Safety
    /// As `object`.
    #[inline(always)]
    pub(crate) unsafe fn object_like(&mut self, address: Address, other: Object) -> Option<Object> {
        let is_fixed = other.shape.gives_size & (other.shape.element_bytes == 0);
        // SAFETY: by this function's contract.
        unsafe {
            match is_fixed & (self.encoding.class_key(address) == other.shape.key) {
                true => Some(Object { address, ..other }),
                false => self.object(address),
            }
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
