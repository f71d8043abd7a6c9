//! Room on disk to work in. Its files have no name, so they go with the process however that ends.

use heapstats_analysis::graph::Space;
use heapstats_platform::{Volume, allocate};
use memmap2::MmapMut;
use std::fs::File;
use std::path::PathBuf;

/// So much of a disk is left to others.
const SPARED_BYTES: u64 = 256 << 20;

/// Folders to work in, best first.
#[derive(Clone)]
pub struct Scratch {
    folders: Vec<PathBuf>,
    memory: usize,
}

impl Scratch {
    /// `memory` is the budget of native memory.
    pub fn new(folders: Vec<PathBuf>, memory: usize) -> Scratch {
        Scratch { folders, memory }
    }

    /// A space with that budget and so many threads, which goes on in these folders.
    pub fn space(&self, threads: usize) -> Space {
        let scratch = self.clone();
        Space::new(self.memory, threads, move |bytes| scratch.pages(bytes as u64))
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
            // A write to a mapped page that the disk has no room for would end the process.
            allocate(&file, bytes).ok()?;
            // SAFETY: the file has no name, so nobody else can change it.
            unsafe { MmapMut::map_mut(&file) }.ok()
        })
    }
}
