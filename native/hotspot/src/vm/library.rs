//! The JVM's own library, as it is loaded.

use super::debug_file;
use crate::Unsupported;
use crate::address::Address;
use heapstats_jvmti::Jvmti;
use memmap2::Mmap;
use std::ffi::CString;
use std::path::Path;

pub(crate) struct Library(heapstats_platform::Library);

impl Library {
    /// The library that implements this environment.
    pub(crate) fn of(jvmti: Jvmti) -> Result<Library, Unsupported> {
        // SAFETY: an environment points at its table of functions.
        let function = unsafe { (**jvmti.raw()).GetTag }.map(|it| Address::of(it as *const ()));
        let library = function.and_then(|it| heapstats_platform::Library::at(it.0)).map(Library);
        library.ok_or_else(|| Unsupported("The JVM's own library cannot be found.".into()))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0.path
    }

    /// Its file. The header says where the table of symbols is, which differs from build to build,
    /// so that must be the same as in memory.
    pub(super) fn map_file(&self) -> Result<Mmap, Unsupported> {
        let path = self.path();
        let file = debug_file::map(path)
            .map_err(|error| Unsupported(format!("Cannot read {path:?}: {error}.")))?;
        // SAFETY: a library's first page is mapped, and starts with its header.
        let is_same = file.first_chunk() == Some(&unsafe { self.base().read::<[u8; 64]>(0) });
        if is_same { Ok(file) } else { Err(Unsupported::replaced()) }
    }

    pub(super) fn base(&self) -> Address {
        Address(self.0.base)
    }

    /// An exported symbol, which even a stripped library has.
    pub(super) fn exported(&self, name: &str) -> Result<Address, Unsupported> {
        let found = self.0.exported(&CString::new(name).expect("symbol names have no NUL"));
        found.map(Address).ok_or_else(|| Unsupported("This JVM is not HotSpot.".into()))
    }
}
