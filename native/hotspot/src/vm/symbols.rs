//! The functions, variables and vtables that `libjvm.so` does not export, from its `.symtab` or
//! that of its debug file.

use super::{Library, debug_file};
use crate::Unsupported;
use crate::address::{Address, WORD};
use heapstats_jvmti::facts::Release;
use memmap2::Mmap;
use object::read::elf::{ElfFile64, Sym};
use object::{Endianness, Object, ObjectSegment};
use rustc_hash::FxHashMap;
use std::path::Path;

/// The offset to the top and the type info, which come before a vtable's functions.
pub(super) const VTABLE_HEADER: usize = 2;

/// A function of the JVM. `this` is its first argument.
#[derive(Clone, Copy)]
pub(crate) struct Function(pub(super) Address);

impl Function {
    pub(crate) fn address(self) -> Address {
        self.0
    }

    /// Calls it. The C ABI lets a function ignore arguments past its own, so a parameter that only
    /// some releases have is always zero, null or false.
    ///
    /// # Safety
    /// It must take just such pointers and integers, and be callable on this thread now.
    /// The result means something only if it returns one.
    pub(crate) unsafe fn call<const N: usize>(self, arguments: [Address; N]) -> Address {
        const { assert!(N <= 4) };
        let [a, b, c, d] =
            std::array::from_fn(|index| arguments.get(index).copied().unwrap_or_default());
        type Raw = unsafe extern "C" fn(Address, Address, Address, Address) -> Address;
        // SAFETY: by this function's contract.
        unsafe { std::mem::transmute::<*mut (), Raw>(self.0.pointer())(a, b, c, d) }
    }
}

/// Lookups take the mangled names that a thing has had, and use the first that exists.
pub(crate) struct Symbols<'a> {
    elf: ElfFile64<'a, Endianness>,
    base: Address,
    /// Offset and size.
    table: FxHashMap<&'a [u8], (usize, usize)>,
}

fn replaced() -> Unsupported {
    Unsupported("The JVM's library on disk is not the one that runs. Restart the JVM.".into())
}

pub(super) fn map(path: &Path) -> std::io::Result<Mmap> {
    // SAFETY: package managers replace the JVM's files, and change none in place.
    unsafe { Mmap::map(&std::fs::File::open(path)?) }
}

/// The library on disk, and its debug file if it needs one.
pub(crate) struct Files {
    library: Mmap,
    debug: Option<Mmap>,
}

impl Files {
    pub(crate) fn map(library: &Library, release: Release) -> Result<Files, Unsupported> {
        if !cfg!(target_os = "linux") {
            return Err(Unsupported("It runs on Linux alone.".into()));
        }
        let path = &library.path;
        let file =
            map(path).map_err(|error| Unsupported(format!("Cannot read {path:?}: {error}.")))?;
        // The ELF header says where the section table is, which differs from build to build.
        // SAFETY: a library's first page is mapped, and starts with that header.
        if file.first_chunk() != Some(&unsafe { library.base.read::<[u8; 64]>(0) }) {
            return Err(replaced());
        }
        let debug = match parse(&file)?.elf_symbol_table().is_empty() {
            true => Some(debug_file::find(path, &file).ok_or_else(|| stripped(path, release))?),
            false => None,
        };
        Ok(Files { library: file, debug })
    }
}

fn parse(file: &[u8]) -> Result<ElfFile64<'_, Endianness>, Unsupported> {
    ElfFile64::parse(file).map_err(|_| replaced())
}

fn stripped(path: &Path, release: Release) -> Unsupported {
    let red_hat = release.version_prefix();
    Unsupported(format!(
        "{path:?} is stripped of its symbols, and no debug file of this very build is there. Install \
         openjdk-{release}-dbg on Debian or Ubuntu, or java-{red_hat}-openjdk-headless-debuginfo on \
         Red Hat. Or use a JDK that keeps them, such as Temurin."
    ))
}

impl<'a> Symbols<'a> {
    pub(crate) fn read(library: &Library, files: &'a Files) -> Result<Self, Unsupported> {
        let (elf, named) =
            (parse(&files.library)?, parse(files.debug.as_ref().unwrap_or(&files.library))?);
        let (endian, symbols) = (named.endian(), named.elf_symbol_table());
        let table = symbols.iter().filter_map(|symbol| {
            let place = (symbol.st_value(endian) as usize, symbol.st_size(endian) as usize);
            Some((symbol.name(endian, symbols.strings()).ok()?, place))
        });
        Ok(Symbols { table: table.collect(), base: library.base, elf })
    }

    fn find(&self, names: &[&str]) -> Result<(usize, usize), Unsupported> {
        let found = names.iter().find_map(|name| self.table.get(name.as_bytes()));
        found.copied().ok_or_else(|| Unsupported::missing(&format!("symbol {}", names[0])))
    }

    /// A variable.
    pub(crate) fn data(&self, names: &[&str]) -> Result<Address, Unsupported> {
        self.find(names).map(|(offset, _)| self.base.plus(offset))
    }

    /// The value of an `int` that is set at start-up.
    pub(crate) fn int(&self, names: &[&str]) -> Result<usize, Unsupported> {
        // SAFETY: the symbol is in the running library.
        self.data(names).map(|variable| unsafe { variable.read::<i32>(0) } as usize)
    }

    /// A copy of an array of pointers, such as a vtable.
    pub(crate) fn pointers(&self, names: &[&str]) -> Result<Vec<Address>, Unsupported> {
        let (offset, size) = self.find(names)?;
        // SAFETY: the symbol is in the running library, and has this size.
        Ok((0..size / WORD)
            .map(|index| unsafe { self.base.follow(offset + index * WORD) })
            .collect())
    }

    /// What an instance of `class` starts with.
    pub(crate) fn vtable(&self, class: &str) -> Result<Address, Unsupported> {
        Ok(self.data(&[&format!("_ZTV{}{class}", class.len())])?.plus(VTABLE_HEADER * WORD))
    }

    /// The offset of the one slot of a vtable that holds `function`. Slots are found like this, as
    /// their indices change between releases.
    pub(crate) fn slot(&self, vtable: &str, function: Function) -> Result<usize, Unsupported> {
        let slots = self.pointers(&[vtable])?;
        let mut holding = (VTABLE_HEADER..slots.len()).filter(|&index| slots[index] == function.0);
        match (holding.next(), holding.next()) {
            (Some(index), None) => Ok(index * WORD),
            (None, _) if slots.iter().any(|&slot| self.is_foreign(slot)) => {
                Err(Unsupported::hooked())
            }
            _ => Err(Unsupported::missing(&format!("slot of the expected kind in {vtable}"))),
        }
    }

    fn is_foreign(&self, function: Address) -> bool {
        let end = self.elf.segments().map(|part| part.address() + part.size()).max().unwrap_or(0);
        function.non_null().is_some() && function.0.wrapping_sub(self.base.0) as u64 >= end
    }

    /// A function, once its code in memory has matched its code in the file.
    pub(crate) fn function(&self, names: &[&str]) -> Result<Function, Unsupported> {
        let (offset, size) = self.find(names)?;
        let address = self.base.plus(offset);
        let mut segments = self.elf.segments();
        let on_disk = segments.find_map(|part| part.data_range(offset as u64, size as u64).ok()?);
        // SAFETY: the symbol is in the running library, and has this size.
        let running = unsafe { std::slice::from_raw_parts(address.pointer::<u8>(), size) };
        if on_disk == Some(running) { Ok(Function(address)) } else { Err(replaced()) }
    }
}
