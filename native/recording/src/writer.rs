//! Appends one run's frames to files of its own. Each file can be read alone.

use crate::folder::{Folder, GRAPH_ENDING, file_name};
use heapstats_analysis::Jvm;
use heapstats_format::{FILE_HEADER, Packed, RunState, encode_run, frame};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::{Arc, Weak};

/// A file is full at this part of the limit, so that deleting one loses little.
const FILES_PER_LIMIT: u64 = 8;

/// The writer of one monitor or native agent.
pub struct Writer {
    folder: Folder,
    jvm: Jvm,
    limit: u64,
    number: u32,
    file: Option<Present>,
    state: RunState,
    blindness: Option<String>,
}

struct Present {
    file: File,
    path: PathBuf,
    /// The last whole snapshot that it has.
    base: Weak<Packed>,
}

impl Writer {
    /// It keeps all recordings in `folder` under `limit` bytes. It touches nothing yet.
    pub fn new(folder: PathBuf, jvm: Jvm, limit: u64) -> Writer {
        Writer {
            folder: Folder::new(folder),
            jvm,
            limit,
            number: 0,
            file: None,
            state: RunState::OPEN,
            blindness: None,
        }
    }

    /// Makes sure that there is a file with room. If no new one can be made, the old one stays.
    pub fn open(&mut self) -> io::Result<()> {
        // Open files are never deleted, so all of them together get at most half of the limit.
        let most = self.limit / FILES_PER_LIMIT.max(2 * self.folder.writers);
        if self.length().is_some_and(|length| length < most) {
            return Ok(());
        }
        let next = self.create()?;
        if self.length().is_some() {
            let _ = self.write(&self.state_frame(RunState::CONTINUED));
        }
        self.file = Some(next);
        Ok(())
    }

    /// `None` if there is no file, or it has been deleted.
    fn length(&self) -> Option<u64> {
        Some(fs::metadata(&self.file.as_ref()?.path).ok()?.len())
    }

    fn create(&mut self) -> io::Result<Present> {
        fs::create_dir_all(&self.folder.path)?;
        let (mut file, path) = loop {
            self.number += 1;
            let path = self.folder.path.join(file_name(&self.jvm.run_id, self.number));
            match File::options().append(true).create_new(true).open(&path) {
                // Another monitor of this run has taken that name.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                opened => break (opened?, path),
            }
        };
        // Where the file system has no locks, others go by the time of the last write.
        let _ = heapstats_platform::lock(&file);
        let start = [FILE_HEADER, &self.state_frame(self.state)].concat();
        file.write_all(&start).inspect_err(|_| _ = fs::remove_file(&path))?;
        Ok(Present { file, path, base: Weak::new() })
    }

    fn state_frame(&self, state: RunState) -> Vec<u8> {
        frame(encode_run(&self.jvm, state, self.blindness.as_deref()).bytes())
    }

    /// Says in the present file what has become of this writer.
    pub fn set_state(&mut self, state: RunState) -> io::Result<()> {
        self.state = state;
        self.write(&self.state_frame(state))
    }

    /// Says why the monitor takes no snapshots from now on, or that it does again.
    pub fn set_blindness(&mut self, reason: Option<String>) -> io::Result<()> {
        let has_changed = std::mem::replace(&mut self.blindness, reason) != self.blindness;
        self.open().and_then(|()| if has_changed { self.set_state(self.state) } else { Ok(()) })
    }

    /// Appends any message but a snapshot or an incident.
    pub fn append(&mut self, message: &[u8]) -> io::Result<()> {
        self.open().and_then(|()| self.write(&frame(message)))
    }

    /// Appends a snapshot, after its base if the file lacks that.
    pub fn append_snapshot(&mut self, snapshot: &Arc<Packed>) -> io::Result<()> {
        self.open()?;
        let base = snapshot.base.as_ref().unwrap_or(snapshot);
        if !self.present()?.base.ptr_eq(&Arc::downgrade(base)) {
            self.write(&frame(base.message.bytes()))?;
            self.present()?.base = Arc::downgrade(base);
        }
        snapshot.base.as_ref().map_or(Ok(()), |_| self.write(&frame(snapshot.message.bytes())))
    }

    /// Appends an incident. It uses the file that is open, as the process may have no descriptor
    /// left, and on a full disk it gives up old history for it.
    pub fn append_incident(&mut self, message: &[u8]) -> io::Result<()> {
        if self.length().is_none() {
            self.open()?;
        }
        let frame = frame(message);
        match self.write(&frame) {
            Err(error)
                if [ErrorKind::StorageFull, ErrorKind::QuotaExceeded].contains(&error.kind()) =>
            {
                self.folder.free_disk(2 * frame.len() as u64).and_then(|()| self.write(&frame))
            }
            written => written,
        }
    }

    /// Makes room for a graph file of about `bytes`. It returns a new path for that, and how long the
    /// file may get, which is at most half of the limit.
    pub fn place_for_graph(&mut self, bytes: u64) -> io::Result<(PathBuf, u64)> {
        // A graph that is far too large is not worth anybody's history.
        let wanted = if bytes / 2 > self.limit / 2 { 0 } else { bytes.min(self.limit / 2) };
        let room = self.folder.make_room_for_graph(wanted, self.limit)?;
        let path = |number| {
            self.folder
                .path
                .join(file_name(&self.jvm.run_id, number))
                .with_extension(&GRAPH_ENDING[1..])
        };
        let path = (1..).map(path).find(|path| !path.exists()).expect("a free number");
        Ok((path, room.min(self.limit / 2)))
    }

    fn present(&mut self) -> io::Result<&mut Present> {
        self.file.as_mut().ok_or(ErrorKind::NotFound.into())
    }

    fn write(&mut self, frame: &[u8]) -> io::Result<()> {
        self.present()?;
        // A folder that cannot be listed now is tidied at a later write.
        let _ = self.folder.make_room(frame.len() as u64, self.limit);
        let file = &mut self.present()?.file;
        let length = file.metadata()?.len();
        // Half a frame would only take the room of the next one.
        file.write_all(frame).inspect_err(|_| _ = file.set_len(length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use heapstats_format::{Encoded, Incident, encode_incident};
    use std::path::Path;
    use std::time::SystemTime;

    const LIMIT: u64 = 64 << 10;

    fn writer(folder: &Path, run: u64) -> Writer {
        let [version, collector, layout] = Default::default();
        let jvm = Jvm { run_id: format!("{run:016x}"), version, collector, layout };
        let mut writer = Writer::new(folder.into(), jvm, LIMIT);
        writer.open().unwrap();
        writer
    }

    fn path(writer: &Writer) -> PathBuf {
        writer.file.as_ref().unwrap().path.clone()
    }

    fn incident(jvm: &Jvm, is_provisional: bool) -> Encoded {
        encode_incident(&Incident {
            jvm,
            at: SystemTime::now(),
            kind: "HEAP",
            is_provisional,
            description: &"x".repeat(9000),
            gaps: vec![],
            flags: vec![],
            threads: vec![],
            snapshot: None,
            suspects: None,
            profile: None,
            earlier_profile: None,
            graph_file: None,
        })
    }

    /// The file of a run that has ended.
    fn left_incident(folder: &Path, run: u64, is_provisional: bool) -> PathBuf {
        let mut writer = writer(folder, run);
        writer.append_incident(incident(&writer.jvm, is_provisional).bytes()).unwrap();
        path(&writer)
    }

    fn chatter(writer: &mut Writer) {
        let message = encode_run(&writer.jvm, RunState::OPEN, Some(&"x".repeat(400)));
        writer.append(message.bytes()).unwrap();
    }

    fn bytes_in(folder: &Path) -> u64 {
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().metadata().unwrap().len()).sum()
    }

    #[test]
    fn a_busy_jvm_deletes_its_own_history_and_not_the_incident_or_open_file_of_another() {
        let folder = tempfile::tempdir().unwrap();
        let (evidence, quiet) = (left_incident(folder.path(), 1, false), writer(folder.path(), 2));
        let mut busy = writer(folder.path(), 3);
        let first = path(&busy);

        (0..1000).for_each(|_| chatter(&mut busy));

        assert_eq!([evidence, path(&quiet), first].map(|it| it.exists()), [true, true, false]);
        assert!((LIMIT / 2..=LIMIT).contains(&bytes_in(folder.path())));
    }

    #[test]
    fn among_incidents_the_provisional_ones_go_first() {
        let folder = tempfile::tempdir().unwrap();
        let real = left_incident(folder.path(), 1, false);
        let provisional: Vec<_> =
            (2..12).map(|run| left_incident(folder.path(), run, true)).collect();

        assert_eq!(
            [&real, &provisional[0], &provisional[9]].map(|it| it.exists()),
            [true, false, true]
        );
        assert!(bytes_in(folder.path()) <= LIMIT);
    }

    #[test]
    fn many_jvms_stay_under_the_limit_together() {
        let folder = tempfile::tempdir().unwrap();
        let mut writers: Vec<_> = (0..20).map(|run| writer(folder.path(), run)).collect();

        (0..50).for_each(|_| writers.iter_mut().for_each(chatter));

        assert!(writers.iter().all(|writer| path(writer).exists()));
        assert!(bytes_in(folder.path()) <= LIMIT);
    }

    #[test]
    fn an_incident_gets_a_new_file_if_the_old_one_was_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = writer(folder.path(), 1);
        fs::remove_file(path(&writer)).unwrap();

        writer.append_incident(incident(&writer.jvm, false).bytes()).unwrap();

        assert!(bytes_in(folder.path()) > 9000);
    }
}
