//! A writer locks its file for as long as it has it open. The system drops the lock when the
//! process ends, however it ends, so others can tell a file in use from one that was left behind.

use std::fs::File;
use std::io;

/// Linux has a lock that belongs to the open file, as `flock`'s does, and that Java can see too.
#[cfg(target_os = "linux")]
fn control(file: &File, command: i32, kind: i32) -> io::Result<i32> {
    use std::os::fd::AsRawFd;

    // SAFETY: zeros are a valid record, which covers the whole file, and the descriptor is open.
    unsafe {
        let mut lock = libc::flock { l_type: kind as _, ..std::mem::zeroed() };
        match libc::fcntl(file.as_raw_fd(), command, &raw mut lock) {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(lock.l_type.into()),
        }
    }
}

/// A reader tests for this lock by taking one of its own, but only in a file that has a frame.
#[cfg(target_os = "linux")]
pub(crate) fn hold(file: &File) -> io::Result<()> {
    control(file, libc::F_OFD_SETLK, libc::F_WRLCK).map(drop)
}

#[cfg(target_os = "linux")]
pub(crate) fn is_held(file: &File) -> io::Result<bool> {
    Ok(control(file, libc::F_OFD_GETLK, libc::F_RDLCK)? != libc::F_UNLCK)
}

/// A lock on Windows would keep readers out.
#[cfg(not(target_os = "linux"))]
pub(crate) fn hold(file: &File) -> io::Result<()> {
    if cfg!(windows) { Err(io::ErrorKind::Unsupported.into()) } else { file.lock() }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn is_held(file: &File) -> io::Result<bool> {
    match file.try_lock_shared() {
        _ if cfg!(windows) => Err(io::ErrorKind::Unsupported.into()),
        Ok(()) => file.unlock().map(|()| false),
        Err(std::fs::TryLockError::WouldBlock) => Ok(true),
        Err(std::fs::TryLockError::Error(error)) => Err(error),
    }
}
