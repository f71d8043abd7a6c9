//! How headers and references are packed in this JVM.

use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::Vm;

#[derive(Clone, Copy)]
pub(crate) struct Encoding {
    /// A header's class is in the word at this offset, after the shift and the mask.
    class_offset: usize,
    class_shift: u32,
    class_mask: u64,
    klass_base: usize,
    klass_shift: u32,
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
            oop_base,
            oop_shift,
            reference_bytes: if narrow_oop { 4 } else { WORD },
            length_offset,
            alignment,
            min_object_bytes: alignment.max(if compact { WORD } else { 2 * WORD }),
        })
    }

    /// The bits of a header that name its class.
    ///
    /// # Safety
    /// `object` must be in used heap memory.
    #[inline(always)]
    pub(crate) unsafe fn class_key(&self, object: Address) -> u64 {
        // SAFETY: by this function's contract.
        (unsafe { object.read::<u64>(self.class_offset) } >> self.class_shift) & self.class_mask
    }

    pub(crate) fn klass(&self, key: u64) -> Address {
        Address(self.klass_base).plus((key as usize) << self.klass_shift)
    }

    #[inline(always)]
    pub(crate) fn expand(&self, narrow: u32) -> Option<Address> {
        (narrow != 0).then(|| Address(self.oop_base).plus((narrow as usize) << self.oop_shift))
    }

    /// The object that a field or element holds.
    ///
    /// # Safety
    /// `object` must have a reference at that offset.
    #[inline(always)]
    pub(crate) unsafe fn reference(&self, object: Address, offset: usize) -> Option<Address> {
        // SAFETY: by this function's contract.
        unsafe {
            match self.reference_bytes {
                WORD => object.follow(offset).non_null(),
                _ => self.expand(object.read(offset)),
            }
        }
    }
}
