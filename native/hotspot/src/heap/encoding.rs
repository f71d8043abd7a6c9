//! How headers and references are packed in this JVM.

use super::Barrier;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::Vm;

/// The low bits of the header of an object that is marked or has been copied.
pub(super) const MARKED: u64 = 0b11;

/// The copy of an object, if its header points at one.
///
/// # Safety
/// The header must be readable.
#[inline(always)]
pub(crate) unsafe fn forwardee(object: Address) -> Option<Address> {
    // SAFETY: by this function's contract.
    let header = unsafe { object.read::<u64>(0) };
    (header & MARKED == MARKED).then_some(Address((header & !MARKED) as usize))
}

/// How a field holds an address.
#[derive(Clone, Copy)]
enum Pointers {
    Compressed,
    Plain,
    /// ZGC with one generation: an offset under this mask, and a color above it.
    Colored(usize),
    /// Generational ZGC: an address, shifted past the color by as much as the color says.
    Shifted,
    /// Either kind of ZGC, at a moment when an address may be stale.
    Barred(&'static Barrier),
}

#[derive(Clone, Copy)]
pub(crate) struct Encoding {
    /// A header's class is in the word at this offset, after the shift and the mask.
    class_offset: usize,
    class_shift: u32,
    class_mask: u64,
    klass_base: usize,
    klass_shift: u32,
    /// Whether the class of an object that has been copied is only in the copy.
    follows_forwarded: bool,
    pointers: Pointers,
    oop_base: usize,
    oop_shift: u32,
    pub(crate) reference_bytes: usize,
    pub(crate) length_offset: usize,
    pub(crate) alignment: usize,
    /// No two objects start closer together than this.
    pub(crate) min_object_bytes: usize,
}

impl Encoding {
    pub(crate) fn probe(vm: &Vm) -> Result<Self, Unsupported> {
        let compact = vm.flags.is_on("UseCompactObjectHeaders");
        let narrow_klass = compact || vm.flags.is_on("UseCompressedClassPointers");
        let narrow_oop = vm.flags.is_on("UseCompressedOops");
        let compression = |used, owner: &str, what: &str| {
            let names = |field: &str| {
                let (nested, old) = (format!("{owner}::{what}."), format!("Universe::{what}."));
                [format!("{owner}::"), nested, old].map(|prefix| prefix + field)
            };
            let base = vm.structs.pointer(&names("_base").each_ref().map(String::as_str))?.0;
            let shift = vm.structs.int(&names("_shift").each_ref().map(String::as_str))? as u32;
            Ok(if used { (base, shift) } else { (0, 0) })
        };
        let (oop_base, oop_shift) = compression(narrow_oop, "CompressedOops", "_narrow_oop")?;
        let (klass_base, klass_shift) =
            compression(narrow_klass, "CompressedKlassPointers", "_narrow_klass")?;
        let alignment = vm.flags.number("ObjectAlignmentInBytes");
        let alignment = alignment.ok_or_else(|| Unsupported::missing("object alignment"))?;
        let (class_offset, class_shift, class_mask, length_offset) = match narrow_klass {
            true if compact => (0, vm.structs.get(&["markWord::klass_shift"])? as u32, u64::MAX, 8),
            true => (WORD, 0, u32::MAX.into(), 12),
            false => (WORD, 0, u64::MAX, 16),
        };
        Ok(Encoding {
            class_offset,
            class_shift,
            class_mask,
            klass_base,
            klass_shift,
            follows_forwarded: false,
            pointers: if narrow_oop { Pointers::Compressed } else { Pointers::Plain },
            oop_base,
            oop_shift,
            reference_bytes: if narrow_oop { 4 } else { WORD },
            length_offset,
            alignment,
            min_object_bytes: alignment.max(if compact { WORD } else { 2 * WORD }),
        })
    }

    /// For a heap whose objects may be copied meanwhile.
    pub(crate) fn following_forwarded(self) -> Self {
        Encoding { follows_forwarded: self.class_offset == 0, ..self }
    }

    pub(crate) fn colored(self, offset_mask: usize, good_color: Address) -> Self {
        Encoding { pointers: Pointers::Colored(offset_mask), oop_base: good_color.0, ..self }
    }

    pub(crate) fn shifted(self) -> Self {
        Encoding { pointers: Pointers::Shifted, ..self }
    }

    /// Only the VM thread, or a Java thread in a window, may read references with it.
    pub(crate) fn barred(self, barrier: &'static Barrier) -> Self {
        Encoding { pointers: Pointers::Barred(barrier), ..self }
    }

    pub(crate) fn barrier(&self) -> Option<&'static Barrier> {
        if let Pointers::Barred(barrier) = self.pointers { Some(barrier) } else { None }
    }

    /// The object in a slot outside the heap and the stacks, such as a JNI global reference's.
    ///
    /// # Safety
    /// `slot` must be such a slot.
    pub(crate) unsafe fn handle(&self, slot: Address) -> Option<Address> {
        // SAFETY: by this function's contract.
        unsafe { self.barrier().map_or_else(|| slot.follow(0).non_null(), |it| it.load(slot)) }
    }

    /// The bits of a header that name its class.
    ///
    /// # Safety
    /// `object` must be in used heap memory.
    #[inline(always)]
    pub(crate) unsafe fn class_key(&self, object: Address) -> u64 {
        // SAFETY: by this function's contract; a forwarded header has the copy's address.
        let word = unsafe {
            match object.load(self.class_offset).0 as u64 {
                word if self.follows_forwarded && word & MARKED == MARKED => {
                    Address((word & !MARKED) as usize).load(0).0 as u64
                }
                word => word,
            }
        };
        (word >> self.class_shift) & self.class_mask
    }

    pub(crate) fn klass(&self, key: u64) -> Address {
        Address(self.klass_base).plus((key as usize) << self.klass_shift)
    }

    #[inline(always)]
    pub(crate) fn expand(&self, narrow: u32) -> Option<Address> {
        (narrow != 0).then(|| Address(self.oop_base).plus((narrow as usize) << self.oop_shift))
    }

    pub(super) fn is_compressed(&self) -> bool {
        matches!(self.pointers, Pointers::Compressed)
    }

    /// As `reference`, with whether there is an object. It branches on that only for ZGC.
    ///
    /// # Safety
    /// As `reference`, and `COMPRESSED` must be `is_compressed()`.
    #[inline(always)]
    pub(super) unsafe fn slot<const COMPRESSED: bool>(
        &self,
        object: Address,
        offset: usize,
    ) -> (bool, Address) {
        // SAFETY: by this function's contract.
        let target = unsafe {
            if COMPRESSED {
                let narrow = object.load_narrow(offset) as usize;
                return (narrow != 0, Address(self.oop_base).plus(narrow << self.oop_shift));
            }
            match self.pointers {
                Pointers::Plain => object.load(offset),
                _ => self.reference(object, offset).unwrap_or_default(),
            }
        };
        (target != Address::NULL, target)
    }

    /// The object that a field or element holds.
    ///
    /// # Safety
    /// `object` must have a reference at that offset.
    #[inline(always)]
    pub(crate) unsafe fn reference(&self, object: Address, offset: usize) -> Option<Address> {
        // SAFETY: by this function's contract.
        unsafe {
            match self.pointers {
                Pointers::Compressed => self.expand(object.load_narrow(offset)),
                Pointers::Plain => object.load(offset).non_null(),
                Pointers::Colored(mask) => {
                    object.load(offset).non_null().map(|at| Address(at.0 & mask | self.oop_base))
                }
                Pointers::Shifted => unshift(object.load(offset).0),
                Pointers::Barred(barrier) => barrier.load(object.plus(offset)),
            }
        }
    }
}

/// On x86-64 one of the bits 12 to 15 is set, and the address starts above it. On aarch64 it always
/// starts above all four.
#[inline(always)]
pub(super) fn unshift(word: usize) -> Option<Address> {
    let colors = if cfg!(target_arch = "aarch64") { 0 } else { word >> 12 };
    Address(word >> (13 + (colors | 8).trailing_zeros())).non_null()
}
