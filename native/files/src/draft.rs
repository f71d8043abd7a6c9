//! A file that takes the place of another in one step, or not at all.

use heapstats_platform::Volume;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Dropping it deletes it.
pub(crate) struct Draft {
    file: NamedTempFile,
    target: PathBuf,
    most_bytes: u64,
    /// Why it may not be longer.
    limit: &'static str,
    /// Written pages count against a container's limit until they are on disk.
    most_unsynced: u64,
    written: u64,
    synced: u64,
}

impl Draft {
    /// Its name is that of `target` with a dot, some letters and `.part` after it.
    pub(crate) fn beside(target: &Path, most_bytes: u64, memory: u64) -> io::Result<Draft> {
        let target =
            if target.exists() { target.canonicalize()? } else { std::path::absolute(target)? };
        let (Some(folder), Some(name), false) =
            (target.parent(), target.file_name(), target.exists() && !target.is_file())
        else {
            return Err(io::Error::other("it is a folder or a device, not a file"));
        };
        if !folder.is_dir() {
            return Err(io::Error::new(ErrorKind::NotFound, "its folder does not exist"));
        }
        let prefix = String::from_iter(name.to_string_lossy().chars().take(56).chain(['.']));
        let create = |path: &Path| std::fs::File::create_new(path);
        let file =
            tempfile::Builder::new().prefix(&prefix).suffix(".part").make_in(folder, create)?;
        let (most_bytes, limit) = match Volume::of(file.as_file())?.is_memory && memory < most_bytes
        {
            true => (
                memory,
                "its folder is in memory (a tmpfs), and more than that is over heapstats.memory.budget",
            ),
            false => (most_bytes, "that is its share of heapstats.record.limit"),
        };
        let most_unsynced = memory / 2;
        Ok(Draft { file, target, most_bytes, limit, most_unsynced, written: 0, synced: 0 })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.written += bytes.len() as u64;
        if self.written > self.most_bytes {
            let why =
                format!("it would have more than {} bytes, and {}", self.most_bytes, self.limit);
            return Err(io::Error::new(ErrorKind::FileTooLarge, why));
        }
        self.file.as_file_mut().write_all(bytes)?;
        if self.written - self.synced > self.most_unsynced {
            self.synced = self.written;
            self.file.as_file().sync_data()?;
        }
        Ok(())
    }

    pub(crate) fn publish(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(&self.target).map(drop).map_err(|failure| failure.error)
    }
}
