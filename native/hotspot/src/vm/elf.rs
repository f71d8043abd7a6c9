//! The symbols of `libjvm.so` on Linux, from its `.symtab` or that of its debug file.

use super::symbols::{Symbol, SymbolTable};
use super::{Library, debug_file};
use crate::Unsupported;
use crate::address::Address;
use heapstats_jvmti::facts::Release;
use memmap2::Mmap;
use object::read::elf::{ElfFile64, Sym};
use object::{Endianness, Object, ObjectSegment};
use rustc_hash::FxHashMap;
use std::path::Path;

/// The library on disk, and its debug file if it needs one.
pub(super) struct Files {
    library: Mmap,
    debug: Option<Mmap>,
}

impl Files {
    pub(super) fn map(library: &Library, release: Release) -> Result<Files, Unsupported> {
        let (path, file) = (library.path(), library.map_file()?);
        let debug = match parse(&file)?.elf_symbol_table().is_empty() {
            true => Some(debug_file::find(path, &file).ok_or_else(|| stripped(path, release))?),
            false => None,
        };
        Ok(Files { library: file, debug })
    }
}

fn parse(file: &[u8]) -> Result<ElfFile64<'_, Endianness>, Unsupported> {
    ElfFile64::parse(file).map_err(|_| Unsupported::replaced())
}

fn stripped(path: &Path, release: Release) -> Unsupported {
    let red_hat = release.version_prefix();
    Unsupported(format!(
        "{path:?} is stripped of its symbols, and no debug file of this very build is there. Install \
         openjdk-{release}-dbg on Debian or Ubuntu, or java-{red_hat}-openjdk-headless-debuginfo on \
         Red Hat. Or use a JDK that keeps them, such as Temurin."
    ))
}

pub(super) struct ElfSymbols<'a> {
    elf: ElfFile64<'a, Endianness>,
    base: Address,
    /// Each symbol's offset in the library, and its size.
    table: FxHashMap<&'a [u8], (usize, usize)>,
}

impl<'a> ElfSymbols<'a> {
    pub(super) fn read(library: &Library, files: &'a Files) -> Result<Self, Unsupported> {
        let (elf, named) =
            (parse(&files.library)?, parse(files.debug.as_ref().unwrap_or(&files.library))?);
        let (endian, symbols) = (named.endian(), named.elf_symbol_table());
        let table = symbols.iter().filter_map(|symbol| {
            let place = (symbol.st_value(endian) as usize, symbol.st_size(endian) as usize);
            Some((symbol.name(endian, symbols.strings()).ok()?, place))
        });
        Ok(ElfSymbols { table: table.collect(), base: library.base(), elf })
    }
}

impl SymbolTable for ElfSymbols<'_> {
    fn find(&self, name: &str) -> Option<Symbol> {
        let &(offset, bytes) = self.table.get(name.as_bytes())?;
        Some(Symbol { address: self.base.plus(offset), bytes })
    }

    fn code_in_file(&self, function: Symbol) -> Option<&[u8]> {
        let (offset, bytes) = ((function.address.0 - self.base.0) as u64, function.bytes as u64);
        self.elf.segments().find_map(|part| part.data_range(offset, bytes).ok()?)
    }

    fn is_in_library(&self, address: Address) -> bool {
        let end = self.elf.segments().map(|part| part.address() + part.size()).max().unwrap_or(0);
        (address.0.wrapping_sub(self.base.0) as u64) < end
    }
}
