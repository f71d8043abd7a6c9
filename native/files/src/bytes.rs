//! The bytes of a file, at any position. A gzipped file is unpacked into a scratch file as far as it
//! has been read, so a file that makes no sense is refused before it has filled the disk.

use crate::{Error, Result, Scratch, unreadable};
use flate2::read::MultiGzDecoder;
use heapstats_platform::FileExt;
use parking_lot::Mutex;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::path::Path;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const UNPACKED_AT_ONCE: usize = 1 << 20;

/// A cursor reads ahead this far, unless it is for a single record.
pub(crate) const BULK_BYTES: usize = 1 << 18;

pub(crate) struct Bytes {
    /// The file itself, or what has been unpacked of it.
    file: File,
    /// Of the file itself.
    length: u64,
    unpacking: Option<Mutex<Unpacking>>,
}

struct Unpacking {
    decoder: MultiGzDecoder<File>,
    buffer: Vec<u8>,
    done: u64,
    room: u64,
    has_ended: bool,
}

fn no_room<T>() -> Result<T> {
    unreadable(
        "there is no room to unpack it. Set heapstats.tmpdir to a folder on a larger disk, or unpack \
         it with gunzip",
    )
}

impl Unpacking {
    fn up_to(&mut self, end: u64, file: &File) -> Result<()> {
        while self.done < end && !self.has_ended {
            let length = match self.decoder.read(&mut self.buffer) {
                Ok(length) => length,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => 0,
                Err(error) if error.raw_os_error().is_none() => {
                    return unreadable(format!("its gzip data is corrupted ({error})"));
                }
                Err(error) => return Err(error.into()),
            };
            if self.done + length as u64 > self.room {
                return no_room();
            }
            file.write_all_at(&self.buffer[..length], self.done)?;
            (self.done, self.has_ended) = (self.done + length as u64, length == 0);
        }
        Ok(())
    }
}

impl Bytes {
    pub(crate) fn open(path: &Path, scratch: &Scratch) -> Result<Bytes> {
        // Opening a pipe would wait for its writer.
        if !path.metadata()?.is_file() {
            return unreadable("it is a folder, a pipe or a device, not a file");
        }
        let mut file = File::open(path)?;
        let (length, mut start) = (file.metadata()?.len(), [0; 2]);
        if file.read(&mut start)? < start.len() || start != GZIP_MAGIC {
            return Ok(Bytes { file, length, unpacking: None });
        }
        file.rewind()?;
        let Some((unpacked, room)) = scratch.file() else { return no_room() };
        let (decoder, buffer) = (MultiGzDecoder::new(file), vec![0; UNPACKED_AT_ONCE]);
        let unpacking = Unpacking { decoder, buffer, done: 0, room, has_ended: false };
        Ok(Bytes { file: unpacked, length, unpacking: Some(unpacking.into()) })
    }

    pub(crate) fn is_gzipped(&self) -> bool {
        self.unpacking.is_some()
    }

    /// It fills `buffer`, unless the file ends before that.
    pub(crate) fn read_at(&self, position: u64, buffer: &mut [u8]) -> Result<usize> {
        if let Some(unpacking) = &self.unpacking {
            unpacking.lock().up_to(position + buffer.len() as u64, &self.file)?;
        }
        let mut filled = 0;
        while filled < buffer.len() {
            match self.file.read_at(&mut buffer[filled..], position + filled as u64) {
                Ok(0) => break,
                Ok(length) => filled += length,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(filled)
    }

    /// How much of the file has been read by a first pass that is at `position`, and its length.
    pub(crate) fn progress(&self, position: u64) -> (u64, u64) {
        let packed = |it: &Mutex<Unpacking>| -> io::Result<u64> {
            it.lock().decoder.get_mut().stream_position()
        };
        (self.unpacking.as_ref().map_or(position, |it| packed(it).unwrap_or(0)), self.length)
    }
}

/// Reads on from one position.
pub(crate) struct Cursor<'b> {
    bytes: &'b Bytes,
    buffer: Vec<u8>,
    /// Where `buffer` starts in the file.
    start: u64,
    at: usize,
    end: usize,
}

impl<'b> Cursor<'b> {
    pub(crate) fn new(bytes: &'b Bytes, start: u64, read_ahead: usize) -> Self {
        Cursor { bytes, buffer: vec![0; read_ahead], start, at: 0, end: 0 }
    }

    #[inline(always)]
    pub(crate) fn position(&self) -> u64 {
        self.start + self.at as u64
    }

    /// The next `length` bytes. The caller must have limited that.
    #[inline(always)]
    pub(crate) fn take(&mut self, length: usize) -> Result<&[u8]> {
        if self.end - self.at < length {
            self.refill(length)?;
        }
        self.at += length;
        Ok(&self.buffer[self.at - length..self.at])
    }

    #[inline(always)]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(*self.take(N)?.first_chunk().expect("as many as were asked for"))
    }

    /// The next byte, which stays the next. `None` at the end.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Result<Option<u8>> {
        match self.array() {
            Ok([byte]) => {
                self.at -= 1;
                Ok(Some(byte))
            }
            Err(Error::Cut) => Ok(None),
            Err(other) => Err(other),
        }
    }

    /// It fails if the file ends before that many bytes do.
    #[inline(always)]
    pub(crate) fn skip(&mut self, length: u64) -> Result<()> {
        if length <= (self.end - self.at) as u64 {
            self.at += length as usize;
            return Ok(());
        }
        (self.start, self.at, self.end) = (self.position() + length - 1, 0, 0);
        self.take(1).map(drop)
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, length: usize) -> Result<()> {
        self.buffer.copy_within(self.at..self.end, 0);
        (self.start, self.at, self.end) = (self.position(), 0, self.end - self.at);
        self.buffer.resize(length.max(self.buffer.len()), 0);
        self.end +=
            self.bytes.read_at(self.start + self.end as u64, &mut self.buffer[self.end..])?;
        if self.end < length { Err(Error::Cut) } else { Ok(()) }
    }
}
