//! The JVM's `-XX` flags, as they stand after ergonomics.

use super::Structs;
use super::structs::text;
use crate::Unsupported;
use crate::address::Address;
use rustc_hash::FxHashMap;

pub(crate) struct Flags(FxHashMap<String, Address>);

impl Flags {
    pub(crate) fn read(structs: &Structs) -> Result<Flags, Unsupported> {
        let first = structs.pointer(&["JVMFlag::flags", "Flag::flags"])?;
        let count = structs.pointer(&["JVMFlag::numFlags", "Flag::numFlags"])?.0;
        let size = structs.get(&["sizeof JVMFlag", "sizeof Flag"])?;
        let name = structs.get(&["JVMFlag::_name", "Flag::_name"])?;
        let value = structs.get(&["JVMFlag::_addr", "Flag::_addr"])?;
        let flags = (0..count).map(|index| first.plus(index * size)).filter_map(|flag| {
            // SAFETY: the JVM gave the array and its layout.
            unsafe { Some((text(flag, name)?, flag.follow(value).non_null()?)) }
        });
        Ok(Flags(flags.collect()))
    }

    /// Whether a boolean flag exists and is true.
    pub(crate) fn is_on(&self, name: &str) -> bool {
        // SAFETY: every flag has at least one byte.
        self.0.get(name).is_some_and(|value| unsafe { value.read::<u8>(0) } != 0)
    }

    /// A flag of 64 bits.
    pub(crate) fn size(&self, name: &str) -> Option<usize> {
        // SAFETY: the caller knows the flag's type.
        self.0.get(name).map(|value| unsafe { value.read(0) })
    }

    /// A small integer flag, whether it has 32 bits or 64.
    pub(crate) fn number(&self, name: &str) -> Option<usize> {
        // SAFETY: an integer flag has at least four bytes, the low ones first.
        self.0.get(name).map(|value| unsafe { value.read::<u32>(0) } as usize)
    }
}
