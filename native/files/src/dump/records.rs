//! The records of an hprof file. Its numbers are big-endian, and an id has four or eight bytes.

use crate::bytes::{Bytes, Cursor};
use crate::{Error, Result, unreadable};
use heapstats_analysis::graph::RootKind;

/// The magic, the size of an id and the time.
const HEADER_BYTES: u64 = 31;

const TEXT: u8 = 0x01;
const LOAD_CLASS: u8 = 0x02;
const FRAME: u8 = 0x04;
const STACK: u8 = 0x05;
const WHOLE_HEAP: u8 = 0x0c;
const SEGMENT: u8 = 0x1c;
const END_OF_HEAP: u8 = 0x2c;
/// The kinds that only the old hprof agent writes.
const OF_THE_AGENT: [u8; 8] = [0x03, 0x06, 0x07, 0x0a, 0x0b, 0x0d, 0x0e, 0x0f];

/// In place of a segment's end. A JVM that dies while it writes a segment may leave its length at 0.
const OPEN_ENDED: u64 = u64::MAX;

/// The type of a field or an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Reference,
    /// With the letter that stands for it in a class's name, and its size.
    Primitive(u8, u8),
}

impl Type {
    pub(super) const LETTERS: &[u8; 8] = b"ZCFDBSIJ";

    #[inline(always)]
    fn of(code: u8) -> Option<Type> {
        match code {
            2 => Some(Type::Reference),
            4..12 => Some(Type::Primitive(Type::LETTERS[usize::from(code) - 4], 1 << (code % 4))),
            _ => None,
        }
    }

    pub(super) fn bytes(self, reference_bytes: usize) -> usize {
        match self {
            Type::Reference => reference_bytes,
            Type::Primitive(_, bytes) => bytes.into(),
        }
    }
}

/// What the file says of one class. A name is the id of a text.
#[derive(Default)]
pub(super) struct ClassDump {
    pub(super) id: u64,
    pub(super) superclass: u64,
    pub(super) loader: u64,
    /// Its signers, its protection domain and the constants that it has resolved.
    pub(super) others: Vec<u64>,
    /// Each a name, a type and a value.
    pub(super) statics: Vec<(u64, Type, u64)>,
    pub(super) fields: Vec<(u64, Type)>,
}

#[derive(Clone, Copy)]
pub(super) struct Root {
    pub(super) id: u64,
    pub(super) kind: RootKind,
    /// The number of its thread; 0 for none.
    pub(super) thread: u32,
    /// For a local variable the depth of its frame, and for a thread the number of its stack.
    pub(super) place: u32,
}

/// An object. Its fields or elements are the body of its record.
#[derive(Clone, Copy)]
pub(super) enum Object {
    Instance { id: u64, class: u64 },
    References { id: u64, class: u64, length: u32 },
    Primitives { id: u64, letter: u8, element_bytes: u8, length: u32 },
}

impl Object {
    #[inline(always)]
    pub(super) fn id(self) -> u64 {
        let (Object::Instance { id, .. }
        | Object::References { id, .. }
        | Object::Primitives { id, .. }) = self;
        id
    }
}

pub(super) enum Record {
    Object(Object),
    /// The text is its body.
    Text(u64),
    /// A class has been given that number and that name.
    Loaded {
        number: u32,
        class: u64,
        name: u64,
    },
    Frame {
        id: u64,
        method: u64,
        class_number: u32,
    },
    /// The ids of its frames are its body, innermost first.
    Stack(u32),
    Root(Root),
    Class(Box<ClassDump>),
    /// A heap, or a segment of one, begins.
    Heap {
        is_segment: bool,
    },
    EndOfHeap,
    Other,
}

/// Where a record starts.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) position: u64,
    segment_end: u64,
}

pub(super) struct Records<'b> {
    cursor: Cursor<'b>,
    pub(super) id_bytes: usize,
    /// Where the heap's records end that are being read; 0 between heaps.
    segment_end: u64,
    /// What is left of the last record.
    pub(super) body: u64,
}

/// An id at the start of `bytes`.
#[inline(always)]
pub(super) fn id_in(bytes: &[u8], id_bytes: usize) -> u64 {
    match id_bytes {
        8 => u64::from_be_bytes(*bytes.first_chunk().expect("a whole id")),
        _ => u32_in(bytes).into(),
    }
}

#[inline(always)]
fn u32_in(bytes: &[u8]) -> u32 {
    u32::from_be_bytes(*bytes.first_chunk().expect("four bytes"))
}

impl<'b> Records<'b> {
    /// From the first record on. The number is the file's time, in milliseconds since 1970.
    pub(super) fn open(bytes: &'b Bytes, read_ahead: usize) -> Result<(Self, u64)> {
        let mut cursor = Cursor::new(bytes, HEADER_BYTES - 12, read_ahead);
        let id_bytes = u32::from_be_bytes(cursor.array()?) as usize;
        if id_bytes != 4 && id_bytes != 8 {
            return unreadable(format!("it is corrupted, as it claims ids of {id_bytes} bytes"));
        }
        let millis = u64::from_be_bytes(cursor.array()?);
        Ok((Records { cursor, id_bytes, segment_end: 0, body: 0 }, millis))
    }

    pub(super) fn at(bytes: &'b Bytes, id_bytes: usize, mark: Mark, read_ahead: usize) -> Self {
        let cursor = Cursor::new(bytes, mark.position, read_ahead);
        Records { cursor, id_bytes, segment_end: mark.segment_end, body: 0 }
    }

    /// Where the next record starts.
    #[inline(always)]
    pub(super) fn mark(&self) -> Mark {
        Mark { position: self.cursor.position() + self.body, segment_end: self.segment_end }
    }

    #[cold]
    pub(super) fn corrupted<T>(&self, what: &str) -> Result<T> {
        unreadable(format!("it is corrupted near byte {}, where {what}", self.cursor.position()))
    }

    /// The next bytes of the body, but no more than `most`.
    #[inline(always)]
    pub(super) fn read(&mut self, most: usize) -> Result<&[u8]> {
        let length = self.body.min(most as u64);
        self.body -= length;
        self.cursor.take(length as usize)
    }

    /// Passes over the rest of the body. It fails if the file ends within that.
    #[inline(always)]
    pub(super) fn finish(&mut self) -> Result<()> {
        self.cursor.skip(std::mem::take(&mut self.body))
    }

    fn u16(&mut self) -> Result<u16> {
        self.cursor.array().map(u16::from_be_bytes)
    }

    fn u32(&mut self) -> Result<u32> {
        self.cursor.array().map(u32::from_be_bytes)
    }

    fn id(&mut self) -> Result<u64> {
        let id_bytes = self.id_bytes;
        Ok(id_in(self.cursor.take(id_bytes)?, id_bytes))
    }

    /// The next object. One must be left.
    #[inline(always)]
    pub(super) fn next_object(&mut self) -> Result<Object> {
        loop {
            if let Record::Object(object) = self.next()?.ok_or(Error::Cut)? {
                return Ok(object);
            }
        }
    }

    /// `None` at the end of the file, if that is the end of a record too.
    #[inline(always)]
    pub(super) fn next(&mut self) -> Result<Option<Record>> {
        self.finish()?;
        if self.cursor.position() >= self.segment_end {
            return self.outside_of_heap();
        }
        let ([tag], n) = (self.cursor.array()?, self.id_bytes);
        let object = match tag {
            0x21 => {
                let head = self.cursor.take(2 * n + 8)?;
                self.body = u32_in(&head[2 * n + 4..]).into();
                Object::Instance { id: id_in(head, n), class: id_in(&head[n + 4..], n) }
            }
            0x22 => {
                let head = self.cursor.take(2 * n + 8)?;
                let length = u32_in(&head[n + 4..]);
                self.body = u64::from(length) * n as u64;
                Object::References { id: id_in(head, n), class: id_in(&head[n + 8..], n), length }
            }
            0x23 => {
                let head = self.cursor.take(n + 9)?;
                let (id, length) = (id_in(head, n), u32_in(&head[n + 4..]));
                let Some(Type::Primitive(letter, element_bytes)) = Type::of(head[n + 8]) else {
                    return self.corrupted("an array has an unknown type");
                };
                self.body = u64::from(length) * u64::from(element_bytes);
                Object::Primitives { id, letter, element_bytes, length }
            }
            _ => return self.other_in_heap(tag).map(Some),
        };
        if self.mark().position > self.segment_end || self.body >= 1 << 34 {
            return self.corrupted("an object is longer than the record that has it");
        }
        Ok(Some(Record::Object(object)))
    }

    #[inline(never)]
    fn outside_of_heap(&mut self) -> Result<Option<Record>> {
        if self.segment_end != 0 && self.cursor.position() > std::mem::take(&mut self.segment_end) {
            return self.corrupted("a class or a root is longer than the record that has it");
        }
        let Some(tag) = self.cursor.peek()? else { return Ok(None) };
        self.cursor.skip(1)?;
        self.top_level(tag).map(Some)
    }

    fn top_level(&mut self, tag: u8) -> Result<Record> {
        let n = self.id_bytes as u64;
        let fixed = match tag {
            TEXT => n,
            LOAD_CLASS => 2 * n + 8,
            FRAME => 4 * n + 4,
            STACK => 12,
            WHOLE_HEAP | SEGMENT | END_OF_HEAP => 0,
            _ if OF_THE_AGENT.contains(&tag) => 0,
            _ => return self.corrupted("a record is of an unknown kind"),
        };
        let length = self.u32().and_then(|_time| self.u32()).map(u64::from)?;
        let Some(body) = length.checked_sub(fixed) else {
            return self.corrupted("a record is too short");
        };
        let record = match tag {
            TEXT => Record::Text(self.id()?),
            LOAD_CLASS => {
                let (number, class, _stack) = (self.u32()?, self.id()?, self.u32()?);
                Record::Loaded { number, class, name: self.id()? }
            }
            FRAME => {
                let (id, method, _signature, _file) =
                    (self.id()?, self.id()?, self.id()?, self.id()?);
                Record::Frame { id, method, class_number: self.u32()? }
            }
            STACK => {
                Record::Stack(self.u32().and_then(|number| self.cursor.skip(8).map(|()| number))?)
            }
            WHOLE_HEAP | SEGMENT => {
                self.segment_end =
                    if length == 0 { OPEN_ENDED } else { self.cursor.position() + length };
                return Ok(Record::Heap { is_segment: tag == SEGMENT || length == 0 });
            }
            END_OF_HEAP => Record::EndOfHeap,
            _ => Record::Other,
        };
        self.body = body;
        Ok(record)
    }

    #[inline(never)]
    fn other_in_heap(&mut self, tag: u8) -> Result<Record> {
        // Each root has an id first. These are its kind, its further ids and its numbers.
        let (kind, ids, numbers) = match tag {
            0x20 => return self.class().map(|class| Record::Class(Box::new(class))),
            0x01 => (RootKind::JniGlobal, 1, 0),
            0x02 | 0x03 => (RootKind::Frame, 0, 2),
            0x04 | 0x06 => (RootKind::Frame, 0, 1),
            0x05 => (RootKind::Class, 0, 0),
            0x07 | 0xff => (RootKind::Jvm, 0, 0),
            0x08 => (RootKind::Thread, 0, 2),
            SEGMENT | END_OF_HEAP if self.segment_end == OPEN_ENDED => {
                self.segment_end = 0;
                return self.top_level(tag);
            }
            _ => return self.corrupted("a record of the heap is of an unknown kind"),
        };
        let id = self.id()?;
        self.cursor.skip(ids * self.id_bytes as u64)?;
        let thread = if numbers > 0 { self.u32()? } else { 0 };
        let place = if numbers > 1 { self.u32()? } else { u32::MAX };
        Ok(Record::Root(Root { id, kind, thread, place }))
    }

    fn kind(&mut self) -> Result<Type> {
        let [code] = self.cursor.array()?;
        Type::of(code).map_or_else(|| self.corrupted("a field has an unknown type"), Ok)
    }

    fn value(&mut self) -> Result<(Type, u64)> {
        let kind = self.kind()?;
        let bytes = self.cursor.take(kind.bytes(self.id_bytes))?;
        Ok((kind, bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))))
    }

    fn class(&mut self) -> Result<ClassDump> {
        let (id, _stack, superclass, loader) = (self.id()?, self.u32()?, self.id()?, self.id()?);
        let others = vec![self.id()?, self.id()?];
        let mut class = ClassDump { id, superclass, loader, others, ..ClassDump::default() };
        // Two reserved ids, and a size of the instances that is the file's and not the JVM's.
        self.cursor.skip(2 * self.id_bytes as u64 + 4)?;
        for _ in 0..self.u16()? {
            let (kind, value) = self.u16().and_then(|_index| self.value())?;
            class.others.extend((kind == Type::Reference).then_some(value));
        }
        for _ in 0..self.u16()? {
            let (name, (kind, value)) = (self.id()?, self.value()?);
            class.statics.push((name, kind, value));
        }
        for _ in 0..self.u16()? {
            class.fields.push((self.id()?, self.kind()?));
        }
        Ok(class)
    }
}
