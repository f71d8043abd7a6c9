//! macOS. The items are those of `linux.rs`, which describes them.
#![allow(missing_docs, clippy::missing_safety_doc)]

use crate::{Library, SymbolFormat, Volume, unix};
use std::fs::{File, TryLockError};
use std::io;
use std::ops::Range;
use std::sync::OnceLock;

pub use replace as replace_code;
pub use unix::{FileExt, exit_now, path_of};

pub const IS_TESTED: bool = false;
pub const SYMBOL_FORMAT: SymbolFormat = SymbolFormat::MachO;

pub fn stay_loaded() -> bool {
    Library::at((stay_loaded as *const ()).expose_provenance()).is_some()
}

pub fn at_exit(handler: fn(Option<i32>)) {
    static HANDLER: OnceLock<fn(Option<i32>)> = OnceLock::new();
    extern "C" fn run() {
        HANDLER.wait()(None);
    }
    HANDLER.get_or_init(|| handler);
    // SAFETY: this library is never unloaded.
    unsafe { libc::atexit(run) };
}

unsafe extern "C" {
    static mach_task_self_: u32;
    fn mach_vm_read_overwrite(task: u32, from: u64, bytes: u64, to: *mut u8, read: *mut u64)
    -> i32;
}

pub struct OwnMemory(());

impl OwnMemory {
    pub fn open() -> io::Result<OwnMemory> {
        Ok(OwnMemory(()))
    }

    pub fn read(&self, address: usize, bytes: &mut [u8]) -> bool {
        let (length, to) = (bytes.len() as u64, bytes.as_mut_ptr());
        // SAFETY: the kernel checks the source, and the target has that length.
        unsafe { mach_vm_read_overwrite(mach_task_self_, address as u64, length, to, &mut 0) == 0 }
    }
}

/// The pages of a signed library are left as they are.
pub unsafe fn replace(_: usize, _: usize, _: usize) -> io::Result<bool> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn word_near(_: usize, _: usize) -> Option<i32> {
    None
}

pub fn free_memory() -> Option<usize> {
    None
}

pub fn resident_bytes(_: Range<usize>) -> Option<usize> {
    None
}

impl Volume {
    pub fn of(file: &File) -> io::Result<Volume> {
        let facts = unix::file_system(file)?;
        Ok(Volume { is_memory: false, free: facts.f_bavail.saturating_mul(facts.f_bsize.into()) })
    }
}

pub fn allocate(mut file: &File, bytes: u64) -> io::Result<()> {
    io::copy(&mut io::Read::take(io::repeat(0), bytes), &mut file).map(drop)
}

pub fn lock(file: &File) -> io::Result<()> {
    file.lock()
}

pub fn is_locked(file: &File) -> io::Result<bool> {
    match file.try_lock_shared() {
        Ok(()) => file.unlock().map(|()| false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
