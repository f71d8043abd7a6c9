//! Keeps the recordings of a folder under a limit. It deletes plain history first, then graphs and
//! provisional incidents, and other incidents last. It takes the oldest of each first, and never a
//! file that somebody is writing.

use heapstats_format::{Evidence, FILE_HEADER, evidence_in};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Where locks do not work, a file that was written so recently counts as open. A monitor writes at
/// least once a minute.
const RECENT: Duration = Duration::from_secs(600);

pub(crate) const GRAPH_ENDING: &str = ".heapgraph";
const DRAFT_ENDING: &str = ".part";

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    /// How many files were open when the limit was last reached.
    pub(crate) writers: u64,
    /// What the closed files hold, so that each is read once.
    known: HashMap<PathBuf, Evidence>,
}

struct Entry {
    path: PathBuf,
    length: u64,
    modified: SystemTime,
}

pub(crate) fn file_name(run_id: &str, number: u32) -> String {
    format!("heapstats-{run_id}-{number:06}.heapstats")
}

/// The name of a graph file, or of its draft, without its ending.
fn stem_of_graph(name: &str) -> Option<&str> {
    let (stem, rest) = name.split_once(GRAPH_ENDING)?;
    (rest.is_empty() || rest.ends_with(DRAFT_ENDING)).then_some(stem)
}

/// No file with another name is ever deleted.
fn is_recording(name: &str) -> bool {
    let stem = name.strip_suffix(".heapstats").or_else(|| stem_of_graph(name));
    let parts = stem.and_then(|stem| stem.strip_prefix("heapstats-"));
    parts.and_then(|parts| parts.split_once('-')).is_some_and(|(run, number)| {
        let number = number.strip_prefix("agent-").unwrap_or(number);
        run.len() == 16 && u64::from_str_radix(run, 16).is_ok() && number.parse::<u64>().is_ok()
    })
}

impl Folder {
    pub(crate) fn new(path: PathBuf) -> Folder {
        Folder { path, writers: 1, known: HashMap::new() }
    }

    /// Oldest first.
    fn entries(&self) -> io::Result<Vec<Entry>> {
        let entry = |item: fs::DirEntry| {
            let is_ours = item.file_name().to_str().is_some_and(is_recording);
            let facts = is_ours.then(|| item.metadata().ok())?.filter(fs::Metadata::is_file)?;
            Some(Entry { path: item.path(), length: facts.len(), modified: facts.modified().ok()? })
        };
        let mut entries: Vec<_> = fs::read_dir(&self.path)?.flatten().filter_map(entry).collect();
        entries.sort_by(|a, b| (a.modified, &a.path).cmp(&(b.modified, &b.path)));
        Ok(entries)
    }

    /// Deletes files until `bytes` more stay within `limit`, as far as it can.
    pub(crate) fn make_room(&mut self, bytes: u64, limit: u64) -> io::Result<()> {
        self.make_room_up_to(Evidence::Incident, bytes, limit)
    }

    /// Likewise at the cost of no incident. It tells how much room there is then.
    pub(crate) fn make_room_for_graph(&mut self, bytes: u64, limit: u64) -> io::Result<u64> {
        self.make_room_up_to(Evidence::Provisional, bytes, limit)?;
        Ok(limit.saturating_sub(self.entries()?.iter().map(|entry| entry.length).sum()))
    }

    fn make_room_up_to(
        &mut self,
        most_precious: Evidence,
        bytes: u64,
        limit: u64,
    ) -> io::Result<()> {
        let entries = self.entries()?;
        let total = entries.iter().map(|entry| entry.length).sum::<u64>();
        self.delete(entries, (total + bytes).saturating_sub(limit), most_precious);
        Ok(())
    }

    /// Gives `bytes` of the disk back if it can, at the cost of no incident.
    pub(crate) fn free_disk(&mut self, bytes: u64) -> io::Result<()> {
        self.entries().map(|entries| self.delete(entries, bytes, Evidence::None))
    }

    fn delete(&mut self, entries: Vec<Entry>, mut bytes: u64, most_precious: Evidence) {
        if bytes == 0 {
            return;
        }
        let (open, mut closed): (Vec<_>, Vec<_>) = entries.into_iter().partition(Entry::is_open);
        self.writers = open.len() as u64;
        self.known.retain(|path, _| closed.iter().any(|entry| entry.path == *path));
        let ranks = [Evidence::None, Evidence::Provisional, Evidence::Incident];
        for rank in ranks.into_iter().filter(|&rank| rank <= most_precious) {
            closed.retain(|entry| {
                let goes = bytes > 0 && self.evidence(&entry.path) == rank;
                // Another JVM may have been faster, and then the room is there all the same.
                let is_gone =
                    goes && (fs::remove_file(&entry.path).is_ok() || !entry.path.exists());
                bytes = bytes.saturating_sub(if is_gone { entry.length } else { 0 });
                !goes
            });
        }
    }

    fn evidence(&mut self, path: &Path) -> Evidence {
        if path.file_name().and_then(|name| stem_of_graph(name.to_str()?)).is_some() {
            return Evidence::Provisional;
        }
        // What cannot be read might be anything.
        let read = || most_evidence(path).unwrap_or(Evidence::Incident);
        *self.known.entry(path.into()).or_insert_with(read)
    }
}

impl Entry {
    fn is_open(&self) -> bool {
        let is_recent = || self.modified.elapsed().map_or(true, |age| age < RECENT);
        if self.path.to_string_lossy().ends_with(DRAFT_ENDING) {
            return is_recent();
        }
        let is_locked =
            File::open(&self.path).and_then(|file| heapstats_platform::is_locked(&file));
        // A writer locks a new file before it writes anything.
        self.length <= FILE_HEADER.len() as u64 || is_locked.unwrap_or_else(|_| is_recent())
    }
}

/// `None` if the file cannot be read, or is damaged anywhere but at its end.
fn most_evidence(path: &Path) -> Option<Evidence> {
    let mut file = BufReader::new(File::open(path).ok()?);
    let mut next = |length: usize| {
        let mut bytes = Vec::new();
        file.by_ref().take(length as u64).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    (next(FILE_HEADER.len())? == FILE_HEADER).then_some(())?;
    let mut most = Evidence::None;
    while let Some(length) = next(8)?.first_chunk().map(|it| u32::from_le_bytes(*it) as usize) {
        let message = next(length)?;
        if message.len() == length {
            most = most.max(evidence_in(&message)?);
        }
    }
    Some(most)
}
