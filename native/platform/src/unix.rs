//! What Linux and macOS have in common.

use crate::Library;
use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::with_exposed_provenance_mut;

pub use std::os::unix::fs::FileExt;

impl Library {
    /// The library that has its code or data at `address`.
    pub fn at(address: usize) -> Option<Library> {
        let mode = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
        // SAFETY: both functions get valid pointers, and the name lives as long as the library.
        unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(with_exposed_provenance_mut(address), &mut info) != 0).then_some(())?;
            let handle = libc::dlopen(info.dli_fname, mode).expose_provenance();
            let path = path_of(CStr::from_ptr(info.dli_fname).to_bytes());
            (handle != 0).then(|| Library {
                path,
                base: info.dli_fbase.expose_provenance(),
                handle,
            })
        }
    }

    /// The address of an exported symbol, which even a stripped library has.
    pub fn exported(&self, name: &CStr) -> Option<usize> {
        // SAFETY: the handle is never closed.
        let found = unsafe { libc::dlsym(with_exposed_provenance_mut(self.handle), name.as_ptr()) };
        Some(found.expose_provenance()).filter(|&address| address != 0)
    }
}

/// The path that the JVM means by a C string.
pub fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Ends the process, and runs no handlers.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: it takes any status.
    unsafe { libc::_exit(status) }
}

pub(crate) fn file_system(file: &File) -> io::Result<libc::statfs> {
    // SAFETY: zeros are a valid record, and the descriptor is open.
    let facts = unsafe {
        let mut facts: libc::statfs = std::mem::zeroed();
        (libc::fstatfs(file.as_raw_fd(), &raw mut facts) == 0).then_some(facts)
    };
    facts.ok_or_else(io::Error::last_os_error)
}
