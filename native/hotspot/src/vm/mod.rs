//! Finds things in `libjvm.so`, and lets its C++ call Rust.

pub(crate) mod closure;
mod flags;
mod library;
mod memory;
mod structs;
mod symbols;

pub(crate) use flags::Flags;
pub(crate) use library::Library;
pub(crate) use memory::Memory;
pub(crate) use structs::Structs;
pub(crate) use symbols::{Function, Symbols};

/// All that there is to look things up in. It lives only while the engine is probed.
pub(crate) struct Vm<'a> {
    pub(crate) structs: Structs,
    pub(crate) flags: Flags,
    pub(crate) symbols: Symbols<'a>,
    /// The feature release, for what cannot be probed.
    pub(crate) release: u32,
}
