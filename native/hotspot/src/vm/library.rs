//! The loaded `libjvm.so`.

use crate::Unsupported;
use crate::address::Address;
use heapstats_jvmti::Jvmti;
use std::path::PathBuf;
#[cfg(unix)]
use std::{ffi::CStr, ffi::CString, ffi::OsStr, os::unix::ffi::OsStrExt};

pub(crate) struct Library {
    pub(super) path: PathBuf,
    pub(super) base: Address,
    #[cfg(unix)]
    handle: Address,
}

#[cfg(not(unix))]
impl Library {
    pub(crate) fn of(_: Jvmti) -> Result<Library, Unsupported> {
        Err(Unsupported("It runs on Linux alone.".into()))
    }

    pub(super) fn exported(&self, name: &str) -> Result<Address, Unsupported> {
        Err(Unsupported::missing(name))
    }
}

#[cfg(unix)]
impl Library {
    /// The library that implements this environment.
    pub(crate) fn of(jvmti: Jvmti) -> Result<Library, Unsupported> {
        let not_found = || Unsupported("The JVM's own library cannot be found.".into());
        // SAFETY: an environment points at its table of functions; the C functions get valid
        // pointers, and the name that dladdr gives lives as long as the library.
        unsafe {
            let function = (**jvmti.raw()).GetTag.ok_or_else(not_found)?;
            let mut info: libc::Dl_info = std::mem::zeroed();
            if libc::dladdr(function as *const _, &mut info) == 0 {
                return Err(not_found());
            }
            let handle = libc::dlopen(info.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            Ok(Library {
                path: OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into(),
                base: Address::of(info.dli_fbase),
                handle: Address::of(handle).non_null().ok_or_else(not_found)?,
            })
        }
    }

    /// An exported symbol, which even a stripped library has.
    pub(super) fn exported(&self, name: &str) -> Result<Address, Unsupported> {
        let name = CString::new(name).expect("symbol names have no NUL");
        // SAFETY: the handle is never closed.
        let found = Address::of(unsafe { libc::dlsym(self.handle.pointer(), name.as_ptr()) });
        found.non_null().ok_or_else(|| Unsupported("This JVM is not HotSpot.".into()))
    }
}
