//! Changes one word of the JVM's library, in a page that may be protected.

use crate::address::Address;

#[cfg(not(unix))]
pub(crate) unsafe fn replace(_: Address, _: usize, _: usize) -> std::io::Result<bool> {
    Err(std::io::ErrorKind::Unsupported.into())
}

/// Stores a word in one step if it is still `old`, and leaves its page as protected as it was.
///
/// # Safety
/// Whoever reads the aligned word at `slot` must be able to take `value`.
#[cfg(unix)]
pub(crate) unsafe fn replace(slot: Address, old: usize, value: usize) -> std::io::Result<bool> {
    let maps = std::fs::read("/proc/self/maps")?;
    let protected = String::from_utf8_lossy(&maps).lines().find_map(|line| {
        let mut parts = line.splitn(3, ['-', ' ']);
        let mut bound = || usize::from_str_radix(parts.next().unwrap_or(""), 16).unwrap_or(0);
        (bound()..bound()).contains(&slot.0).then_some(())?;
        parts.next()?.starts_with("r--").then_some(libc::PROT_READ)
    });
    // SAFETY: by this function's contract.
    unsafe { exchange(slot, old, value, protected) }
}

/// As [`replace`], in code. It opens no file, so it works when the process has no descriptor left.
///
/// # Safety
/// As [`replace`].
#[cfg(unix)]
pub(crate) unsafe fn replace_code(at: Address, old: usize, value: usize) -> std::io::Result<bool> {
    // SAFETY: by this function's contract.
    unsafe { exchange(at, old, value, Some(libc::PROT_READ | libc::PROT_EXEC)) }
}

#[cfg(not(unix))]
pub(crate) use replace as replace_code;

/// # Safety
/// As [`replace`]. `protected` must be the mode of the page, unless that can be written.
#[cfg(unix)]
unsafe fn exchange(
    slot: Address,
    old: usize,
    value: usize,
    protected: Option<i32>,
) -> std::io::Result<bool> {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    // SAFETY: the page loses no permission throughout; the rest is this function's contract.
    unsafe {
        let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let protect =
            |mode| match libc::mprotect(Address(slot.0 & !(size - 1)).pointer(), size, mode) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            };
        protected.map(|mode| protect(mode | libc::PROT_WRITE)).transpose()?;
        let word = AtomicUsize::from_ptr(slot.pointer());
        let exchanged = word.compare_exchange(old, value, SeqCst, SeqCst);
        protected.map(protect).transpose().map(|_| exchanged.is_ok())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use memmap2::MmapMut;

    /// The kernel reports a page that cannot be written, where a store would crash.
    fn is_writable(at: Address) -> bool {
        // SAFETY: it writes one byte there, or fails.
        unsafe { libc::getrandom(at.pointer(), 1, 0) == 1 }
    }

    #[test]
    fn a_store_leaves_a_page_as_protected_as_it_was() {
        let writable = MmapMut::map_anon(4096).unwrap();
        let read_only = MmapMut::map_anon(4096).unwrap().make_read_only().unwrap();
        for (page, was_writable) in [(writable.as_ptr(), true), (read_only.as_ptr(), false)] {
            let slot = Address::of(page).plus(8);
            // SAFETY: the page is this test's.
            let (first, second, stored) =
                unsafe { (replace(slot, 0, 7), replace(slot, 0, 8), slot.read::<usize>(0)) };
            assert_eq!((first.unwrap(), second.unwrap()), (true, false));
            assert_eq!((stored, is_writable(slot)), (7, was_writable));
        }
    }
}
