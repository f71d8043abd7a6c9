//! The functions, variables and vtables that the JVM's library does not export.
//!
//! A JVM may lack any of them, or have no table of symbols at all. Either shows only when a symbol
//! is looked up, so whatever needs none, or can do without the missing one, stays on.

use super::elf::{ElfSymbols, Files};
use super::mach_o::MachOSymbols;
use super::{Function, Library};
use crate::Unsupported;
use crate::address::{Address, WORD};
use heapstats_jvmti::facts::Release;
use heapstats_platform::{SYMBOL_FORMAT, SymbolFormat};

/// The offset to the top and the type info, which come before a vtable's functions.
pub(super) const VTABLE_HEADER: usize = 2;

/// Where a function or a variable is in the running library.
#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    pub(crate) address: Address,
    pub(crate) bytes: usize,
}

/// One platform's way to the symbols. What it finds is read without further checks, so it must have
/// proved that its table is that of the running library.
pub(crate) trait SymbolTable {
    /// The symbol with that mangled name.
    fn find(&self, name: &str) -> Option<Symbol>;

    /// The code of a function as the library's file has it.
    fn code_in_file(&self, function: Symbol) -> Option<&[u8]>;

    /// Whether `address` lies in the JVM's library.
    fn is_in_library(&self, address: Address) -> bool;
}

/// A table of symbols, or the reason why this JVM has none. Lookups take the mangled names that a
/// thing has had over the releases, and use the first that exists.
pub(crate) struct Symbols<'a>(pub(crate) Result<&'a dyn SymbolTable, Unsupported>);

impl Symbols<'_> {
    /// Lends `work` the symbols of `library`. Their files are mapped only for that long.
    pub(crate) fn with<T>(
        library: &Library,
        release: Release,
        work: impl FnOnce(Symbols) -> T,
    ) -> T {
        fn lend<T>(
            table: Result<impl SymbolTable, Unsupported>,
            work: impl FnOnce(Symbols) -> T,
        ) -> T {
            work(Symbols(table.as_ref().map(|table| table as _).map_err(Unsupported::clone)))
        }
        match SYMBOL_FORMAT {
            SymbolFormat::Elf => match Files::map(library, release) {
                Ok(files) => lend(ElfSymbols::read(library, &files), work),
                Err(reason) => work(Symbols(Err(reason))),
            },
            SymbolFormat::MachO => match library.map_file() {
                Ok(file) => lend(MachOSymbols::read(library.base(), &file), work),
                Err(reason) => work(Symbols(Err(reason))),
            },
            SymbolFormat::Pdb => work(Symbols(Err(Unsupported(
                "It needs the symbols of the JVM's functions, which no JDK for Windows has.".into(),
            )))),
        }
    }

    fn find(&self, names: &[&str]) -> Result<Symbol, Unsupported> {
        let table = self.0.clone()?;
        let found = names.iter().find_map(|name| table.find(name));
        found.ok_or_else(|| Unsupported::missing(&format!("symbol {}", names[0])))
    }

    /// The address of a variable.
    pub(crate) fn data(&self, names: &[&str]) -> Result<Address, Unsupported> {
        self.find(names).map(|symbol| symbol.address)
    }

    /// The value of an `int` that is set at start-up.
    pub(crate) fn int(&self, names: &[&str]) -> Result<usize, Unsupported> {
        // SAFETY: the symbol is in the running library.
        self.data(names).map(|variable| unsafe { variable.read::<i32>(0) } as usize)
    }

    /// A copy of an array of pointers, such as a vtable.
    pub(crate) fn pointers(&self, names: &[&str]) -> Result<Vec<Address>, Unsupported> {
        let Symbol { address, bytes } = self.find(names)?;
        // SAFETY: the symbol is in the running library, and has this size.
        Ok((0..bytes / WORD).map(|index| unsafe { address.follow(index * WORD) }).collect())
    }

    /// What an instance of `class` starts with.
    pub(crate) fn vtable(&self, class: &str) -> Result<Address, Unsupported> {
        Ok(self.data(&[&format!("_ZTV{}{class}", class.len())])?.plus(VTABLE_HEADER * WORD))
    }

    /// The offset of the one slot of a vtable that holds `function`. Slots are found like this, as
    /// their indices change between releases.
    pub(crate) fn slot(&self, vtable: &str, function: Function) -> Result<usize, Unsupported> {
        let (table, slots) = (self.0.clone()?, self.pointers(&[vtable])?);
        let is_foreign = |&slot: &Address| slot != Address::NULL && !table.is_in_library(slot);
        let mut holding = (VTABLE_HEADER..slots.len()).filter(|&index| slots[index] == function.0);
        match (holding.next(), holding.next()) {
            (Some(index), None) => Ok(index * WORD),
            (None, _) if slots.iter().any(is_foreign) => Err(Unsupported::hooked()),
            _ => Err(Unsupported::missing(&format!("slot of the expected kind in {vtable}"))),
        }
    }

    /// A function, once its code in memory has matched its code in the file.
    pub(crate) fn function(&self, names: &[&str]) -> Result<Function, Unsupported> {
        let symbol = self.find(names)?;
        // SAFETY: the symbol is in the running library, and has this size.
        let running = unsafe { std::slice::from_raw_parts(symbol.address.pointer(), symbol.bytes) };
        let is_same = self.0.clone()?.code_in_file(symbol) == Some(running);
        if is_same { Ok(Function(symbol.address)) } else { Err(Unsupported::replaced()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heap::{Encoding, KlassLayout, ShapeLayout};
    use crate::mock;

    #[test]
    fn without_symbols_only_what_needs_one_is_off_and_says_why() {
        let vm = mock::vm(Symbols(Err(Unsupported("It is stripped.".into()))));

        assert!(Encoding::probe(&vm).is_ok() && KlassLayout::probe(&vm).is_ok());
        assert_eq!(ShapeLayout::probe(&vm).err().unwrap().0, "It is stripped.");
    }

    #[test]
    fn a_function_whose_code_is_not_that_of_the_file_is_refused() {
        let symbols = Symbols(Ok(&mock::ZeroSymbols));

        assert_eq!(symbols.function(&["any"]).err().unwrap().0, Unsupported::replaced().0);
    }
}
