//! Linux, with glibc or musl.

use crate::{SymbolFormat, Volume, unix};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::ptr::with_exposed_provenance_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

pub use unix::{FileExt, exit_now, path_of};

/// Whether the tests have read a JVM's heap on this system.
pub const IS_TESTED: bool = true;
/// Where the symbols of the JVM are.
pub const SYMBOL_FORMAT: SymbolFormat = SymbolFormat::Elf;

/// Keeps this library loaded for good. Here its build script has linked it so.
pub fn stay_loaded() -> bool {
    true
}

/// Has `handler` run when the process exits, with the status where the C library tells it.
pub fn at_exit(handler: fn(Option<i32>)) {
    static HANDLER: OnceLock<fn(Option<i32>)> = OnceLock::new();
    HANDLER.get_or_init(|| handler);
    #[cfg(target_env = "gnu")]
    {
        unsafe extern "C" {
            fn on_exit(handler: extern "C" fn(i32, usize), argument: usize) -> i32;
        }
        extern "C" fn run(status: i32, _: usize) {
            HANDLER.wait()(Some(status));
        }
        // SAFETY: this library is never unloaded.
        unsafe { on_exit(run, 0) };
    }
    #[cfg(not(target_env = "gnu"))]
    {
        extern "C" fn run() {
            HANDLER.wait()(None);
        }
        // SAFETY: this library is never unloaded.
        unsafe { libc::atexit(run) };
    }
}

/// This process's memory, as the kernel reads it. A bad address is an error and no crash.
pub struct OwnMemory(File);

impl OwnMemory {
    /// It needs `/proc`.
    pub fn open() -> io::Result<OwnMemory> {
        File::open("/proc/self/mem").map(OwnMemory)
    }

    /// False unless all those bytes are mapped.
    pub fn read(&self, address: usize, bytes: &mut [u8]) -> bool {
        self.0.read_exact_at(bytes, address as u64).is_ok()
    }
}

fn page_bytes() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Stores a word in one step if it is still `old`, and leaves its page as protected as it was.
///
/// # Safety
/// Whoever reads the aligned word at `slot` must be able to take `value`.
pub unsafe fn replace(slot: usize, old: usize, value: usize) -> io::Result<bool> {
    let maps = std::fs::read("/proc/self/maps")?;
    let protected = String::from_utf8_lossy(&maps).lines().find_map(|line| {
        let mut parts = line.splitn(3, ['-', ' ']);
        let mut bound = || usize::from_str_radix(parts.next().unwrap_or(""), 16).unwrap_or(0);
        (bound()..bound()).contains(&slot).then_some(())?;
        parts.next()?.starts_with("r--").then_some(libc::PROT_READ)
    });
    // SAFETY: by this function's contract.
    unsafe { exchange(slot, old, value, protected) }
}

/// As [`replace`], in code. It opens no file, so it works when the process has no descriptor left.
///
/// # Safety
/// As [`replace`], on a processor whose cache of instructions sees stores.
pub unsafe fn replace_code(at: usize, old: usize, value: usize) -> io::Result<bool> {
    // SAFETY: by this function's contract.
    unsafe { exchange(at, old, value, Some(libc::PROT_READ | libc::PROT_EXEC)) }
}

/// # Safety
/// As [`replace`]. `protected` must be the mode of the page, unless that can be written.
unsafe fn exchange(
    slot: usize,
    old: usize,
    value: usize,
    protected: Option<i32>,
) -> io::Result<bool> {
    let (size, page) = (page_bytes(), with_exposed_provenance_mut(slot & !(page_bytes() - 1)));
    // SAFETY: the page loses no permission throughout; the rest is this function's contract.
    unsafe {
        let protect = |mode| match libc::mprotect(page, size, mode) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        };
        protected.map(|mode| protect(mode | libc::PROT_WRITE)).transpose()?;
        let word = AtomicUsize::from_ptr(with_exposed_provenance_mut(slot));
        let exchanged = word.compare_exchange(old, value, SeqCst, SeqCst);
        protected.map(protect).transpose().map(|_| exchanged.is_ok())
    }
}

/// Stores `value` in a new page within 2 GB of `from`, and returns the distance to it. The page is
/// never freed.
pub fn word_near(from: usize, value: usize) -> Option<i32> {
    const STEP: isize = 16 << 20;
    let (mode, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    let mut hints = (1..127).flat_map(|steps| [steps * STEP, -steps * STEP]);
    // SAFETY: without `MAP_FIXED` the address is only a hint, and no other mapping is touched.
    hints.find_map(|offset| unsafe {
        let hint = from.wrapping_add_signed(offset) & !(STEP as usize - 1);
        let page = libc::mmap(hint as *mut _, size_of::<usize>(), mode, kind, -1, 0);
        (page != libc::MAP_FAILED).then_some(())?;
        page.cast::<usize>().write(value);
        let distance = page.addr().wrapping_sub(from) as isize;
        i32::try_from(distance).inspect_err(|_| _ = libc::munmap(page, size_of::<usize>())).ok()
    })
}

/// The free memory of the machine, where `/proc/meminfo` does not tell it.
pub fn free_memory() -> Option<usize> {
    None
}

/// How much of a mapped range is in memory.
pub fn resident_bytes(range: Range<usize>) -> Option<usize> {
    /// The kernel holds a lock for each call, on which a thread that maps memory would wait.
    const PAGES_AT_ONCE: usize = 1 << 14;
    let (page, mut states, mut resident) = (page_bytes(), vec![0u8; PAGES_AT_ONCE], 0);
    for start in range.clone().step_by(page * PAGES_AT_ONCE) {
        let pages = PAGES_AT_ONCE.min((range.end - start) / page);
        // SAFETY: it reads no page, and `states` has a byte for each.
        if unsafe { libc::mincore(start as *mut _, pages * page, states.as_mut_ptr()) } != 0 {
            return None;
        }
        resident += states[..pages].iter().filter(|&&state| state & 1 != 0).count();
    }
    Some(resident * page)
}

impl Volume {
    /// The one that `file` is on.
    pub fn of(file: &File) -> io::Result<Volume> {
        let facts = unix::file_system(file)?;
        Ok(Volume {
            is_memory: i128::from(facts.f_type) == i128::from(libc::TMPFS_MAGIC),
            free: facts.f_bavail.saturating_mul(facts.f_bsize as u64),
        })
    }
}

/// Gives an empty file that many bytes on the disk, so that no write to it can lack room.
pub fn allocate(file: &File, bytes: u64) -> io::Result<()> {
    // SAFETY: the descriptor is open.
    match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, bytes as _) } {
        0 => Ok(()),
        code => Err(io::Error::from_raw_os_error(code)),
    }
}

/// This kind of lock belongs to the open file, as `flock`'s does, and Java can see it too.
fn control_lock(file: &File, command: i32, kind: i32) -> io::Result<i32> {
    // SAFETY: zeros are a valid record, which covers the whole file, and the descriptor is open.
    unsafe {
        let mut lock = libc::flock { l_type: kind as _, ..std::mem::zeroed() };
        match libc::fcntl(file.as_raw_fd(), command, &raw mut lock) {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(lock.l_type.into()),
        }
    }
}

/// Locks a file until it is closed, or the process ends in any way. It keeps no reader out.
pub fn lock(file: &File) -> io::Result<()> {
    control_lock(file, libc::F_OFD_SETLK, libc::F_WRLCK).map(drop)
}

/// Whether somebody else has called [`lock`] on this file.
pub fn is_locked(file: &File) -> io::Result<bool> {
    Ok(control_lock(file, libc::F_OFD_GETLK, libc::F_RDLCK)? != libc::F_UNLCK)
}
