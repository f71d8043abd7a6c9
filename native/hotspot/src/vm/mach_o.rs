//! The symbols of `libjvm.dylib` on macOS.

use super::symbols::{Symbol, SymbolTable};
use crate::Unsupported;
use crate::address::Address;
use object::read::macho::MachOFile64;
use object::{Endianness, Object, ObjectSegment, ObjectSymbol};
use rustc_hash::FxHashMap;

pub(super) struct MachOSymbols<'a> {
    file: MachOFile64<'a, Endianness>,
    base: Address,
    /// Each symbol's offset in the library, and its size.
    table: FxHashMap<&'a [u8], (usize, usize)>,
}

impl<'a> MachOSymbols<'a> {
    /// `base` is where the library's file is mapped.
    pub(super) fn read(base: Address, file: &'a [u8]) -> Result<Self, Unsupported> {
        let file = MachOFile64::parse(file).map_err(|_| Unsupported::replaced())?;
        let defined = file.symbols().filter(ObjectSymbol::is_definition);
        // The compiler puts an underscore before each name.
        let named = defined.filter_map(|it| Some((it.address(), it.name_bytes().ok()?.get(1..)?)));
        let named = Vec::from_iter(named);
        // The table has no sizes, so a symbol is taken to end where the next one begins.
        let mut starts = Vec::from_iter(named.iter().map(|symbol| symbol.0));
        starts.sort_unstable();
        let table = named.into_iter().filter_map(|(start, name)| {
            let end = starts.get(starts.partition_point(|&other| other <= start))?;
            Some((name, (start as usize, (end - start) as usize)))
        });
        Ok(MachOSymbols { table: table.collect(), base, file })
    }
}

impl SymbolTable for MachOSymbols<'_> {
    fn find(&self, name: &str) -> Option<Symbol> {
        let &(offset, bytes) = self.table.get(name.as_bytes())?;
        Some(Symbol { address: self.base.plus(offset), bytes })
    }

    fn code_in_file(&self, function: Symbol) -> Option<&[u8]> {
        let (offset, bytes) = ((function.address.0 - self.base.0) as u64, function.bytes as u64);
        self.file.segments().find_map(|part| part.data_range(offset, bytes).ok()?)
    }

    fn is_in_library(&self, address: Address) -> bool {
        let end = self.file.segments().map(|part| part.address() + part.size()).max().unwrap_or(0);
        (address.0.wrapping_sub(self.base.0) as u64) < end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "it needs a JDK for macOS: run scripts/gradle macSymbols"]
    fn a_real_library_has_the_functions_the_variables_and_the_vtables() {
        let file = std::fs::read(std::env::var("LIBJVM_DYLIB").unwrap()).unwrap();
        let base = Address(1 << 40);
        let symbols = MachOSymbols::read(base, &file).ok().unwrap();

        let function = symbols.find("_ZN11JvmtiTagMap7set_tagEP8_jobjectl").unwrap();
        assert!(function.bytes > 16 && symbols.is_in_library(function.address));
        assert_eq!(symbols.code_in_file(function).unwrap().len(), function.bytes);
        let storages = symbols.find("_ZN13OopStorageSet9_storagesE").unwrap();
        assert!((12 * 8..=16 * 8).contains(&storages.bytes), "{}", storages.bytes);
        assert!(symbols.find("_ZTV15G1CollectedHeap").unwrap().bytes > 40 * 8);
        assert!(symbols.find("none").is_none() && !symbols.is_in_library(Address(base.0 - 1)));
    }
}
