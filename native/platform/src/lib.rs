//! All that differs between operating systems. Each has one file, with the same items under the same
//! names, and `unix` has what Linux and macOS share. Addresses are plain numbers here.
//! `pages` has the few unsafe steps that the analysis needs, behind safe functions.

mod pages;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(test)]
mod tests;
#[cfg(unix)]
mod unix;

use std::path::PathBuf;

pub use pages::{Pages, prefetch, shared_u16, shared_u32};
pub use system::*;

/// The kind of file in which a system keeps the symbols that a library does not export.
#[derive(Clone, Copy)]
pub enum SymbolFormat {
    /// The library itself, or a debug file of the same kind.
    Elf,
    /// The library itself.
    MachO,
    /// A program database, which no JDK for Windows ships with private symbols.
    Pdb,
}

/// A library that is loaded. It stays loaded once this has been made.
pub struct Library {
    /// Its file.
    pub path: PathBuf,
    /// Where the start of that file is mapped.
    pub base: usize,
    handle: usize,
}

/// What a file is stored on.
#[derive(Clone, Copy)]
pub struct Volume {
    /// What is written to a `tmpfs` counts against a container's limit for good.
    pub is_memory: bool,
    /// The bytes that this user can still write to it.
    pub free: u64,
}
