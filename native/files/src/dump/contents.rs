//! What is in the objects of a dump whose graph has been built.

use super::objects::in_parts;
use super::records::{Mark, Object, Records};
use super::survey::{OBJECTS_PER_MARK, Survey};
use crate::Result;
use crate::bytes::{BULK_BYTES, Bytes};
use heapstats_analysis::graph::{
    Contents, Graph, Kept, NoMemory, Node, NumberField, PartialHash, Space, Stream, hash_of,
};

/// So much is read at once on the way to a single object.
const READ_AHEAD: usize = 16 << 10;

/// A thread's or a loader's name is cut after so many bytes.
const MOST_ELEMENT_BYTES: usize = 1 << 10;

/// A heap dump that is open.
pub struct Dump {
    bytes: Bytes,
    id_bytes: usize,
    marks: Vec<Mark>,
    objects: u64,
    numbers: Vec<(NumberField, usize)>,
    kept: Kept,
}

impl Dump {
    pub(super) fn new(
        bytes: Bytes,
        survey: Survey,
        numbers: Vec<(NumberField, usize)>,
        kept: Kept,
    ) -> Dump {
        let Survey { id_bytes, marks, objects, .. } = survey;
        Dump { bytes, id_bytes, marks, objects, numbers, kept }
    }

    /// Tells its `graph` which arrays are equal, unless that knows.
    pub fn compare_arrays(&self, graph: &Graph, space: &Space) -> Result<()> {
        if graph.has_compared_arrays() {
            return Ok(());
        }
        let hash_part = |mark, first: u64, count| self.hashes(mark, first as u32 + 1, count as u32);
        let hashes = in_parts((&self.marks, self.objects), space, hash_part)?;
        Ok(space.enter(|| graph.compare_arrays(hashes))?)
    }

    fn hashes(&self, mark: Mark, first: u32, count: u32) -> Result<Stream> {
        let mut records = Records::at(&self.bytes, self.id_bytes, mark, BULK_BYTES);
        let mut stream = Stream::default();
        for position in first..first + count {
            let (Object::Primitives { .. }, Some(node)) =
                (records.next_object()?, self.kept.node(position))
            else {
                continue;
            };
            if records.body <= BULK_BYTES as u64 {
                stream.hash(node.into(), hash_of(records.read(BULK_BYTES)?));
                continue;
            }
            let mut hash = PartialHash::default();
            while records.body > 0 {
                hash.add(records.read(BULK_BYTES)?);
            }
            stream.hash(node.into(), hash.finish());
        }
        if stream.is_lost() { Err(NoMemory.into()) } else { Ok(stream) }
    }

    /// The object, with the first bytes of its record's body.
    fn read(&self, node: Node) -> Option<(Object, Vec<u8>)> {
        let position =
            u64::from(self.kept.position(node)).checked_sub(1).filter(|&it| it < self.objects)?;
        let mark = self.marks[(position / OBJECTS_PER_MARK) as usize];
        let mut records = Records::at(&self.bytes, self.id_bytes, mark, READ_AHEAD);
        (0..position % OBJECTS_PER_MARK).try_for_each(|_| records.next_object().map(drop)).ok()?;
        Some((records.next_object().ok()?, records.read(MOST_ELEMENT_BYTES).ok()?.to_vec()))
    }
}

impl Contents for Dump {
    fn elements(&self, array: Node) -> Option<Vec<u8>> {
        let (Object::Primitives { element_bytes, .. }, mut bytes) = self.read(array)? else {
            return None;
        };
        bytes.chunks_mut(element_bytes.into()).for_each(<[u8]>::reverse);
        Some(bytes)
    }

    fn number(&self, object: Node, field: NumberField) -> Option<i64> {
        let (_, offset) = self.numbers.iter().find(|(known, _)| *known == field)?;
        Some(
            field
                .value_of(self.read(object)?.1.get(*offset..offset + field.bytes)?.iter().copied()),
        )
    }
}
