//! Reads what is in objects while a graph is copied, for the callers who have asked for that.

use crate::heap::{Heap, Object};
use crate::vm::field;
use heapstats_analysis::ClassIndex;
use heapstats_analysis::graph::{EXCERPT_BYTES, Key, NUMBER_FIELDS, NumberField, Stream, hash_of};
use heapstats_analysis::profile::is_named;
use heapstats_jvmti::Survey;

/// The log's words are copied once while the graph is built.
const BYTES_PER_WORD: u64 = 16;

/// How much a graph learns of what is in its objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Nothing.
    Structure,
    /// Which primitive arrays are equal.
    Hashes,
    /// That, and the beginnings of strings and the numbers that may be keys.
    Keys,
}

/// One thread's reading. `()` reads nothing, and takes no time.
pub(super) trait Reading: Send {
    #[inline(always)]
    fn object(&mut self, _key: Key, _object: &Object) {}

    /// The memory that it will have needed.
    fn bytes(&self) -> u64 {
        0
    }

    /// Its hashes and its excerpts.
    fn streams(&mut self) -> Option<[&mut Stream; 2]> {
        None
    }
}

impl Reading for () {}

pub(super) struct Reader<'s> {
    heap: &'s Heap<'s>,
    /// By class, whether its instances get an excerpt.
    is_excerpted: &'s [bool],
    hashes: Stream,
    excerpts: Stream,
    words: u64,
}

/// What [`Reader::new`] needs.
pub(super) fn excerpted_classes(heap: &Heap, depth: Depth) -> Vec<bool> {
    let names = Vec::from_iter(NUMBER_FIELDS.iter().map(|it| it.class).chain(["[B", "[C"]));
    let klasses = (0..=heap.klasses.len() as u32).map(|index| heap.klasses.at(ClassIndex(index)));
    klasses
        .map(|it| depth == Depth::Keys && it.is_some_and(|it| is_named(it.name(), &names)))
        .collect()
}

/// Where those fields are that this JDK has.
pub(super) fn offsets(survey: &Survey) -> Vec<(NumberField, usize)> {
    let offset = |it: NumberField| {
        let signature = ["B", "S", "I", "J"][it.bytes.ilog2() as usize];
        let place = (&*it.class.replace('.', "/"), it.name);
        Some((it, field::offset(survey.jni, place, signature).ok()?))
    };
    NUMBER_FIELDS.into_iter().filter_map(offset).collect()
}

impl<'s> Reader<'s> {
    pub(super) fn new(heap: &'s Heap<'s>, is_excerpted: &'s [bool]) -> Self {
        Reader {
            heap,
            is_excerpted,
            hashes: Stream::default(),
            excerpts: Stream::default(),
            words: 0,
        }
    }
}

impl Reading for Reader<'_> {
    #[inline(always)]
    fn object(&mut self, key: Key, object: &Object) {
        let is_excerpted = self.is_excerpted[object.shape.index().0 as usize];
        if !is_excerpted && !object.is_primitive_array() {
            return;
        }
        let Some(bytes) = self.heap.contents(object) else { return };
        if object.is_primitive_array() {
            self.hashes.hash(key, hash_of(bytes));
            self.words += 2;
        }
        if is_excerpted {
            let excerpt = &bytes[..bytes.len().min(EXCERPT_BYTES)];
            self.excerpts.excerpt(key, excerpt);
            self.words += 2 + excerpt.len() as u64 / 8;
        }
    }

    fn bytes(&self) -> u64 {
        BYTES_PER_WORD * self.words
    }

    fn streams(&mut self) -> Option<[&mut Stream; 2]> {
        Some([&mut self.hashes, &mut self.excerpts])
    }
}
