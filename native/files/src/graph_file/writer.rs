//! Writes a graph file while its heap is being traced. A thread of its own does the writing, so the
//! trace waits for the disk only when that is far behind, and for no longer than it may.

use super::index::{self, Names};
use super::{HASHES, INDEX, MAGIC, OBJECTS, VERSION};
use crate::Provenance;
use crate::draft::Draft;
use heapstats_analysis::graph::{Graph, GraphLog, Packer, Stream};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A frame has about 60 KB.
const QUEUED_FRAMES: usize = 128;
const BETWEEN_TRIES: Duration = Duration::from_micros(200);

/// What writing a file may cost.
#[derive(Clone, Copy)]
pub struct WriteLimits {
    /// The file's length.
    pub bytes: u64,
    /// The memory that its pages may take before they are on disk.
    pub memory: u64,
    /// How long a stream may wait for the disk in all.
    pub patience: Duration,
}

/// One file. Dropping it before `finish` leaves the old file as it is.
pub struct GraphWriter {
    /// `None` ends the thread, and has it delete what it has written.
    frames: SyncSender<Option<Vec<u8>>>,
    thread: Option<JoinHandle<io::Result<()>>>,
    streams: AtomicU16,
    count: Arc<AtomicU64>,
    patience: Duration,
}

fn frame(kind: u8, stream: u16, content: &[u8]) -> Vec<u8> {
    [&[kind][..], &stream.to_le_bytes(), content].concat()
}

fn write_frames(mut draft: Draft, frames: Receiver<Option<Vec<u8>>>) -> io::Result<()> {
    draft.write(&[MAGIC, &VERSION.to_le_bytes()].concat())?;
    for frame in frames.iter().map_while(|frame| frame) {
        draft.write(
            [frame.len() as u32, crc32fast::hash(&frame)].map(u32::to_le_bytes).as_flattened(),
        )?;
        draft.write(&frame)?;
        if frame[0] == INDEX {
            return draft.publish();
        }
    }
    let why = "the disk has been too slow to take it within heapstats.pause.deadline";
    Err(io::Error::new(ErrorKind::TimedOut, why))
}

impl GraphWriter {
    /// It fails at once if the file cannot be made.
    pub fn create(path: &Path, limits: WriteLimits) -> io::Result<GraphWriter> {
        let draft = Draft::beside(path, limits.bytes, limits.memory)?;
        let (frames, receiver) = mpsc::sync_channel(QUEUED_FRAMES);
        let thread = thread::Builder::new().name("heapstats-write".into());
        let thread = Some(thread.spawn(move || write_frames(draft, receiver))?);
        let (streams, count) = Default::default();
        Ok(GraphWriter { frames, thread, streams, count, patience: limits.patience })
    }

    /// A stream for objects that goes to the file.
    pub fn stream(&self) -> Stream {
        Stream::spilling_to(self.sink(OBJECTS, self.patience))
    }

    fn sink(&self, kind: u8, mut patience: Duration) -> impl FnMut(&[u64]) -> bool + Send + use<> {
        let (frames, count) = (self.frames.clone(), self.count.clone());
        let (stream, mut packer) = (self.streams.fetch_add(1, Relaxed), Packer::default());
        move |words| {
            count.fetch_add(1, Relaxed);
            let mut outcome = frames.try_send(Some(frame(kind, stream, packer.pack(words))));
            while let Err(TrySendError::Full(frame)) = outcome {
                let start = Instant::now();
                thread::sleep(BETWEEN_TRIES);
                let Some(left) = patience.checked_sub(start.elapsed()) else { return false };
                (patience, outcome) = (left, frames.try_send(frame));
            }
            outcome.is_ok()
        }
    }

    /// Writes a graph that is in memory, and puts the file in its place.
    pub fn write(self, graph: &Graph, provenance: &Provenance) -> io::Result<()> {
        let spilling = |kind| Stream::spilling_to(self.sink(kind, Duration::MAX));
        let log = graph.to_log(spilling(OBJECTS), || spilling(HASHES));
        let (classes, loaders) = (&graph.classes(), &graph.loaders());
        self.finish(log, &Names { classes, loaders, fields: &graph.field_source() }, provenance)
    }

    /// Writes what the streams of `log` have not, and puts the file in its place.
    pub fn finish(
        mut self,
        mut log: GraphLog,
        names: &Names,
        provenance: &Provenance,
    ) -> io::Result<()> {
        let hashes = log.hashes.iter_mut().flatten().map(|stream| (HASHES, stream));
        let is_whole = log.streams.iter_mut().map(|stream| (OBJECTS, stream)).chain(hashes).all(
            |(kind, stream)| {
                stream.flush();
                !stream.is_lost()
                    && (stream.spills() || stream.each_piece(self.sink(kind, Duration::MAX)))
            },
        );
        let index = || index::encode(&log, names, provenance, self.count.load(Relaxed));
        let last = is_whole.then(index).transpose()?.map(|index| frame(INDEX, 0, &index));
        self.end(last)
    }

    /// The thread's error is the cause of any stream's loss.
    fn end(&mut self, last: Option<Vec<u8>>) -> io::Result<()> {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        let _ = self.frames.send(last);
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for GraphWriter {
    fn drop(&mut self) {
        let _ = self.end(None);
    }
}
