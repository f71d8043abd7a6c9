//! Windows. The items are those of `linux.rs` and `unix.rs`, which describe them.
#![allow(missing_docs, clippy::missing_safety_doc)]

use crate::{Library, SymbolFormat, Volume};
use std::ffi::{CStr, OsString};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::AsRawHandle;
use std::path::PathBuf;
use std::ptr::{null_mut, with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::OnceLock;
use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar};
use windows_sys::Win32::Storage::FileSystem::{
    GetDiskFreeSpaceExW, GetFinalPathNameByHandleW, LOCKFILE_EXCLUSIVE_LOCK,
    LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, UnlockFile,
};
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::IO::OVERLAPPED;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleFileNameW,
    GetModuleHandleExW, GetProcAddress,
};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

pub use replace as replace_code;

pub const IS_TESTED: bool = true;
pub const SYMBOL_FORMAT: SymbolFormat = SymbolFormat::Pdb;

/// No path has more characters.
const LONGEST_PATH: u32 = 1 << 15;
/// A lock keeps readers out of its range, so it is on one byte far past the end of any file. These
/// are the high 32 bits of that position. Java's lock on a whole file covers it.
const LOCKED_POSITION: u32 = 1 << 30;

/// The standard library seeds its hash tables with `ProcessPrng`, from a library that Wine has only
/// from version 9 on. This takes the place of that import, so that this library loads there too.
#[unsafe(export_name = "ProcessPrng")]
unsafe extern "system" fn fill_randomly(bytes: *mut u8, length: usize) -> i32 {
    #[link(name = "advapi32")]
    unsafe extern "system" {
        #[link_name = "SystemFunction036"]
        fn RtlGenRandom(bytes: *mut u8, length: u32) -> u8;
    }
    // SAFETY: the caller gives a buffer of that length.
    u32::try_from(length).map_or(0, |length| unsafe { RtlGenRandom(bytes, length) }.into())
}

#[unsafe(export_name = "__imp_ProcessPrng")]
static IMPORT: unsafe extern "system" fn(*mut u8, usize) -> i32 = fill_randomly;

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded != 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// The text that `write` puts into a buffer of the given length. It returns the text's length.
fn wide(write: impl FnOnce(*mut u16, u32) -> u32) -> Vec<u16> {
    let mut text = vec![0; LONGEST_PATH as usize];
    let length = write(text.as_mut_ptr(), LONGEST_PATH);
    text.truncate(length as usize);
    text
}

impl Library {
    pub fn at(address: usize) -> Option<Library> {
        let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
        let mut module = null_mut();
        // SAFETY: with that flag any address will do, and the buffer has the length that is given.
        let path = unsafe {
            check(GetModuleHandleExW(flags, with_exposed_provenance(address), &mut module)).ok()?;
            wide(|text, room| GetModuleFileNameW(module, text, room))
        };
        let base = module.expose_provenance();
        Some(Library { path: OsString::from_wide(&path).into(), base, handle: base })
    }

    pub fn exported(&self, name: &CStr) -> Option<usize> {
        let module = with_exposed_provenance_mut(self.handle);
        // SAFETY: the library is pinned.
        let found = unsafe { GetProcAddress(module, name.as_ptr().cast()) };
        found.map(|symbol| (symbol as *const ()).expose_provenance())
    }
}

pub fn stay_loaded() -> bool {
    Library::at((stay_loaded as *const ()).expose_provenance()).is_some()
}

/// The launcher passes options in the system's code page.
pub fn path_of(bytes: &[u8]) -> PathBuf {
    let (from, length) = (bytes.as_ptr(), bytes.len() as i32);
    // SAFETY: each buffer has the length that is given.
    let convert = |to, room| unsafe { MultiByteToWideChar(CP_ACP, 0, from, length, to, room) };
    OsString::from_wide(&wide(|to, room| convert(to, room as i32) as u32)).into()
}

/// `_exit` would still have each library's handlers run.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: it takes any status.
    unsafe { TerminateProcess(GetCurrentProcess(), status as u32) };
    std::process::abort()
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

pub struct OwnMemory(());

impl OwnMemory {
    pub fn open() -> io::Result<OwnMemory> {
        Ok(OwnMemory(()))
    }

    pub fn read(&self, address: usize, bytes: &mut [u8]) -> bool {
        let (from, to) = (with_exposed_provenance(address), bytes.as_mut_ptr().cast());
        // SAFETY: the kernel checks the source, and the target has that length.
        unsafe { ReadProcessMemory(GetCurrentProcess(), from, to, bytes.len(), null_mut()) != 0 }
    }
}

/// Without symbols no place to store to is known.
pub unsafe fn replace(_: usize, _: usize, _: usize) -> io::Result<bool> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn word_near(_: usize, _: usize) -> Option<i32> {
    None
}

/// The second figure is what the process may still commit, within the limit of its job too.
pub fn free_memory() -> Option<usize> {
    let length = size_of::<MEMORYSTATUSEX>() as u32;
    let mut status = MEMORYSTATUSEX { dwLength: length, ..Default::default() };
    // SAFETY: the record says how long it is.
    check(unsafe { GlobalMemoryStatusEx(&mut status) }).ok()?;
    Some(status.ullAvailPhys.min(status.ullAvailPageFile) as usize)
}

pub fn resident_bytes(_: Range<usize>) -> Option<usize> {
    None
}

impl Volume {
    pub fn of(file: &File) -> io::Result<Volume> {
        let mut free = 0;
        // SAFETY: the handle is open, the buffer has the length that is given, and the folder's
        // path ends with a zero.
        unsafe {
            let mut path =
                wide(|to, room| GetFinalPathNameByHandleW(file.as_raw_handle(), to, room, 0));
            let separator = path.iter().rposition(|&unit| unit == u16::from(b'\\'));
            path.truncate(separator.ok_or_else(io::Error::last_os_error)? + 1);
            path.push(0);
            check(GetDiskFreeSpaceExW(path.as_ptr(), &mut free, null_mut(), null_mut()))?;
        }
        Ok(Volume { is_memory: false, free })
    }
}

/// A file that is not sparse has room on the disk for all of its length.
pub fn allocate(file: &File, bytes: u64) -> io::Result<()> {
    file.set_len(bytes)
}

fn try_lock(file: &File, kind: u32) -> io::Result<()> {
    let (mut place, flags) = (OVERLAPPED::default(), kind | LOCKFILE_FAIL_IMMEDIATELY);
    place.Anonymous.Anonymous.OffsetHigh = LOCKED_POSITION;
    // SAFETY: the handle is open, and the call does not outlast `place`.
    check(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut place) })
}

pub fn lock(file: &File) -> io::Result<()> {
    try_lock(file, LOCKFILE_EXCLUSIVE_LOCK)
}

pub fn is_locked(file: &File) -> io::Result<bool> {
    match try_lock(file, 0) {
        // SAFETY: the handle is open.
        Ok(()) => check(unsafe { UnlockFile(file.as_raw_handle(), 0, LOCKED_POSITION, 1, 0) })
            .map(|()| false),
        Err(error) if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) => Ok(true),
        Err(error) => Err(error),
    }
}

/// The two methods of the trait of this name on Unix that the other crates use.
pub trait FileExt: std::os::windows::fs::FileExt {
    fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        self.seek_read(buffer, position)
    }

    fn write_all_at(&self, bytes: &[u8], position: u64) -> io::Result<()> {
        let is_whole = self.seek_write(bytes, position)? == bytes.len();
        is_whole.then_some(()).ok_or(io::ErrorKind::WriteZero.into())
    }
}

impl FileExt for File {}
