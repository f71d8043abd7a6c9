//! Room on disk to work in. Its files have no name, so they go with the process however that ends.

use heapstats_analysis::graph::Space;
use memmap2::MmapMut;
use std::fs::File;
use std::io;
use std::path::PathBuf;

/// So much of a disk is left to others.
const SPARED_BYTES: u64 = 256 << 20;

/// Folders to work in, best first.
#[derive(Clone)]
pub struct Scratch {
    folders: Vec<PathBuf>,
    memory: usize,
}

/// What a file is stored on.
#[derive(Clone, Copy)]
pub(crate) struct Volume {
    /// What is written to a `tmpfs` counts against a container's limit for good.
    pub(crate) is_memory: bool,
    free: u64,
}

impl Volume {
    #[cfg(target_os = "linux")]
    pub(crate) fn of(file: &File) -> io::Result<Volume> {
        use std::os::fd::AsRawFd;

        // SAFETY: zeros are a valid record, and the descriptor is open.
        let facts = unsafe {
            let mut facts: libc::statfs = std::mem::zeroed();
            (libc::fstatfs(file.as_raw_fd(), &raw mut facts) == 0).then_some(facts)
        };
        let facts = facts.ok_or_else(io::Error::last_os_error)?;
        Ok(Volume {
            is_memory: i128::from(facts.f_type) == i128::from(libc::TMPFS_MAGIC),
            free: facts.f_bavail.saturating_mul(facts.f_bsize as u64),
        })
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn of(_: &File) -> io::Result<Volume> {
        Ok(Volume { is_memory: false, free: u64::MAX })
    }
}

/// A write to a mapped page that the disk has no room for would end the process.
#[cfg(target_os = "linux")]
fn allocate(file: &File, bytes: u64) -> Option<()> {
    use std::os::fd::AsRawFd;

    // SAFETY: the descriptor is open.
    (unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, bytes as _) } == 0).then_some(())
}

#[cfg(not(target_os = "linux"))]
fn allocate(mut file: &File, bytes: u64) -> Option<()> {
    io::copy(&mut io::Read::take(io::repeat(0), bytes), &mut file).ok().map(drop)
}

impl Scratch {
    /// `memory` is the budget of native memory.
    pub fn new(folders: Vec<PathBuf>, memory: usize) -> Scratch {
        Scratch { folders, memory }
    }

    /// A space with that budget, which goes on in these folders.
    pub fn space(&self) -> Space {
        let scratch = self.clone();
        Space::new(self.memory, move |bytes| scratch.pages(bytes as u64))
    }

    fn files(&self) -> impl Iterator<Item = (File, Volume)> {
        let files = self.folders.iter().filter_map(|folder| tempfile::tempfile_in(folder).ok());
        files.filter_map(|file| Volume::of(&file).ok().map(|volume| (file, volume)))
    }

    /// A new file in the folder that has the most room, and how long it may get.
    pub(crate) fn file(&self) -> Option<(File, u64)> {
        let room = |volume: Volume| match volume.is_memory {
            true => volume.free.min(self.memory as u64),
            false => volume.free.saturating_sub(SPARED_BYTES),
        };
        self.files().map(|(file, volume)| (file, room(volume))).min_by_key(|it| !it.1)
    }

    fn pages(&self, bytes: u64) -> Option<MmapMut> {
        let mut files =
            self.files().filter(|(_, it)| !it.is_memory && it.free > bytes + SPARED_BYTES);
        files.find_map(|(file, _)| {
            allocate(&file, bytes)?;
            // SAFETY: the file has no name, so nobody else can change it.
            unsafe { MmapMut::map_mut(&file) }.ok()
        })
    }
}
