//! Finds things in the JVM's library, and lets its C++ call Rust.

pub(crate) mod closure;
mod debug_file;
mod elf;
pub(crate) mod field;
mod flags;
mod function;
pub(crate) mod jni_reference;
mod library;
mod mach_o;
mod memory;
mod structs;
mod symbols;

pub(crate) use flags::{Flags, Override};
pub(crate) use function::Function;
pub(crate) use library::Library;
pub(crate) use memory::Memory;
pub(crate) use structs::{Structs, text};
pub(crate) use symbols::Symbols;
#[cfg(test)]
pub(crate) use symbols::{Symbol, SymbolTable};

use crate::Unsupported;
use heapstats_jvmti::Jvmti;
use heapstats_jvmti::facts::{Facts, Release};

/// All that there is to look things up in. It lives only while an engine is probed.
pub(crate) struct Vm<'a> {
    pub(crate) structs: Structs,
    pub(crate) flags: Flags,
    pub(crate) symbols: Symbols<'a>,
    /// The answers to what cannot be probed.
    pub(crate) facts: Facts,
}

impl Vm<'_> {
    pub(crate) fn with<T>(
        jvmti: Jvmti,
        release: Release,
        probe: impl FnOnce(&Vm) -> Result<T, Unsupported>,
    ) -> Result<T, Unsupported> {
        let library = Library::of(jvmti)?;
        let structs = Structs::read(&library)?;
        let flags = Flags::read(&structs)?;
        // Only a debug build has this flag. Its objects and closures have other layouts.
        if flags.is_on("ZapResourceArea") {
            return Err(Unsupported(
                "This is a debug build of the JVM. Use a release build.".into(),
            ));
        }
        let facts = Facts { release, collector: flags.collector() };
        Symbols::with(&library, release, |symbols| probe(&Vm { structs, flags, symbols, facts }))
    }
}
