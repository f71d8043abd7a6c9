//! Tells by its first bytes what a file is, and names those that people bring in place of a heap.

use crate::bytes::Bytes;
use crate::{Error, Result, dump, graph_file, unreadable};

pub(crate) enum Kind {
    Graph,
    Dump,
}

const UNPACK: &str = "Unpack it first";
const OF_OPENJ9: &str =
    "HeapStats does not read that format. Eclipse MAT does, with IBM's DTFJ plug-in";

/// Where the bytes are, the bytes, what such a file is, and what to do with it.
const OTHERS: &[(usize, &[u8], &str, &str)] = &[
    (2, b"portable heap dump", "a Portable Heap Dump (PHD) of OpenJ9", OF_OPENJ9),
    (0, b"// Version: ", "a classic heap dump of OpenJ9", OF_OPENJ9),
    (0, b"JAVA PROFILE 1.0.3", "a heap dump of Android", "Convert it with hprof-conv"),
    (
        0,
        b"JAVA PROFILE 1.0.1,",
        "the text that the old hprof agent writes",
        "Run that with format=b",
    ),
    (
        0,
        b"\x7fELF",
        "a core file or a program",
        "Make a heap dump of a core file with jhsdb jmap --binaryheap",
    ),
    (0, b"MDMP", "a minidump of Windows", "Make a heap dump of it with jhsdb jmap --binaryheap"),
    (0, b"FLR\0", "a recording of the JDK Flight Recorder", "That has no graph of the objects"),
    (0, b"HEAPSTAT", "a snapshot, a profile or a recording", "Those have no graph of the objects"),
    (0, b"PK\x03\x04", "a zip archive", UNPACK),
    (257, b"ustar", "a tar archive", UNPACK),
    (0, b"7z\xbc\xaf", "a 7z archive", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "packed with zstd", UNPACK),
    (0, b"\xfd7zXZ", "packed with xz", UNPACK),
    (0, b"BZh", "packed with bzip2", UNPACK),
    (0, b"\x1f\x8b", "gzipped twice", UNPACK),
];

impl Kind {
    pub(crate) fn of(bytes: &Bytes) -> Result<Kind> {
        let mut buffer = [0; 264];
        let length = bytes.read_at(0, &mut buffer)?;
        let start = &buffer[..length];
        let is_at = |at, magic| start.get(at..).is_some_and(|rest: &[u8]| rest.starts_with(magic));
        if is_at(0, graph_file::MAGIC) {
            Ok(Kind::Graph)
        } else if dump::MAGICS.iter().any(|magic| is_at(0, *magic)) {
            Ok(Kind::Dump)
        } else if let Some((.., what, advice)) = OTHERS.iter().find(|it| is_at(it.0, it.1)) {
            unreadable(format!("it is {what}. {advice}"))
        } else if start.is_empty() && !bytes.is_gzipped() {
            unreadable("it is empty")
        } else if graph_file::MAGIC.starts_with(start)
            || dump::MAGICS.iter().any(|it| it.starts_with(start))
        {
            Err(Error::Cut)
        } else {
            unreadable("it is neither a graph of HeapStats nor a heap dump in the hprof format")
        }
    }
}
