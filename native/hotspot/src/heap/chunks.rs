//! Reads the stack chunks of virtual threads without the JVM's help.
//!
//! The first collection that meets a chunk gives it a bitmap of the references in its frames. A
//! newer chunk has none, and only the JVM can read it.

use super::{Encoding, Klass};
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::Vm;
use std::sync::OnceLock;

const HAS_BITMAP: u8 = 1 << 4;
/// A frame's saved pointer and return address lie below its stack pointer.
const WORDS_BELOW_FRAME: usize = 2;
/// The flags of a field: that the JVM has added it, and those that each bring one more number.
const IS_INJECTED: u32 = 1 << 1;
const WITH_A_NUMBER: u32 = 0b1_0101;

pub(crate) struct Chunks {
    field_stream: usize,
    constants: usize,
    first_constant: usize,
    vm_symbols: Address,
    /// Some are fields that the JVM has added, which JNI does not show. So all come from the class's
    /// own record, when the first chunk is met.
    fields: OnceLock<Option<Fields>>,
}

#[derive(Clone, Copy)]
struct Fields {
    /// Where the frames begin, in bytes. Their length and the stack pointer count words from there.
    stack: usize,
    stack_words: usize,
    stack_pointer: usize,
    flags: usize,
    /// From JDK 24 on, the objects that the thread has locked come before its frames.
    lock_count: Option<usize>,
}

/// The numbers of a class's list of fields. Each has one to five bytes, none of which is zero.
fn numbers(bytes: &[u8]) -> impl Iterator<Item = u32> {
    const LAST_BYTES: u8 = 192;
    let mut bytes = bytes.iter();
    std::iter::from_fn(move || {
        let mut sum = 0u32;
        for shift in [0, 6, 12, 18, 24] {
            let &byte = bytes.next()?;
            sum = sum.wrapping_add(u32::from(byte.checked_sub(1)?) << shift);
            if byte < LAST_BYTES {
                break;
            }
        }
        Some(sum)
    })
}

impl Chunks {
    pub(super) fn probe(vm: &Vm) -> Result<Chunks, Unsupported> {
        Ok(Chunks {
            field_stream: vm.structs.get(&["InstanceKlass::_fieldinfo_stream"])?,
            constants: vm.structs.get(&["InstanceKlass::_constants"])?,
            first_constant: vm.structs.get(&["sizeof ConstantPool"])?,
            vm_symbols: vm.structs.address(&["Symbol::_vm_symbols[0]"])?,
            fields: OnceLock::new(),
        })
    }

    /// `klass` must be that of the chunks.
    fn fields(&self, klass: Klass) -> Option<Fields> {
        *self.fields.get_or_init(|| {
            // SAFETY: the JVM gave these offsets. Its arrays start with their length.
            let (stream, constants) = unsafe {
                let array = klass.address.follow(self.field_stream);
                let (bytes, length) = (array.plus(size_of::<u32>()), array.read::<u32>(0));
                let constants = klass.address.follow(self.constants).plus(self.first_constant);
                (std::slice::from_raw_parts(bytes.pointer(), length as usize), constants)
            };
            let (mut numbers, mut all) = (numbers(stream), Vec::new());
            for _ in 0..numbers.next()? + numbers.next()? {
                let [name, _signature, offset, _access, flags] = [(); 5].map(|()| numbers.next());
                (0..(flags? & WITH_A_NUMBER).count_ones())
                    .try_for_each(|_| numbers.next().map(drop))?;
                let names = if flags? & IS_INJECTED == 0 { constants } else { self.vm_symbols };
                // SAFETY: a field's name is an index into one of these two arrays of symbols.
                all.push((unsafe { klass.text(names.follow(name? as usize * WORD)) }, offset?));
            }
            let offset =
                |name: &str| all.iter().find(|it| it.0 == name.as_bytes()).map(|it| it.1 as usize);
            Some(Fields {
                stack: klass.layout_helper() as usize & !1,
                stack_words: offset("size")?,
                stack_pointer: offset("sp")?,
                flags: offset("flags")?,
                lock_count: offset("lockStackSize"),
            })
        })
    }

    /// `None` if chunks are not made as expected.
    ///
    /// # Safety
    /// `chunk` must be one, of that class.
    pub(super) unsafe fn bytes(
        &self,
        encoding: &Encoding,
        klass: Klass,
        chunk: Address,
    ) -> Option<usize> {
        let fields = self.fields(klass)?;
        // SAFETY: by this function's contract.
        let stack_bytes = unsafe { chunk.read::<u32>(fields.stack_words) } as usize * WORD;
        let bitmap_bytes = (stack_bytes / encoding.reference_bytes).div_ceil(64) * WORD;
        Some((fields.stack + stack_bytes + bitmap_bytes).next_multiple_of(encoding.alignment))
    }

    /// Gives `each` the slots of the frames with their objects, if the chunk has its bitmap.
    ///
    /// # Safety
    /// As `bytes`, and all of the chunk must be readable.
    pub(super) unsafe fn each_slot(
        &self,
        encoding: &Encoding,
        (klass, chunk): (Klass, Address),
        mut each: impl FnMut(Address, Address),
    ) {
        // SAFETY: by this function's contract. Each bit and each slot is inside the chunk.
        unsafe {
            let fields =
                self.fields(klass).filter(|it| chunk.read::<u8>(it.flags) & HAS_BITMAP != 0);
            let Some(fields) = fields else { return };
            let [words, pointer] =
                [fields.stack_words, fields.stack_pointer].map(|at| chunk.read::<u32>(at) as usize);
            let (stack, slots_per_word) =
                (chunk.plus(fields.stack), WORD / encoding.reference_bytes);
            let is_set =
                |slot: &usize| stack.read::<u8>(words * WORD + slot / 8) >> (slot % 8) & 1 != 0;
            let frames =
                pointer.saturating_sub(WORDS_BELOW_FRAME) * slots_per_word..words * slots_per_word;
            let locks = fields.lock_count.map_or(0, |at| chunk.read::<u8>(at).into()).min(words);
            let locks = (0..locks).map(|word| word * slots_per_word);
            for offset in locks.chain(frames.filter(is_set)).map(|it| it * encoding.reference_bytes)
            {
                encoding.reference(stack, offset).inspect(|&it| each(stack.plus(offset), it));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_one_and_of_more_bytes_are_read_up_to_a_zero() {
        let bytes = [1, 191, 192, 1, 255, 2, 192, 192, 1, 0, 5];
        assert_eq!(Vec::from_iter(numbers(&bytes)), [0, 190, 191, 318, 12_415]);
    }
}
