//! Objects and references, as one thread writes them down in a pause. It only appends.

use super::WORD;
use super::memory::{Array, Result};
use super::space::Space;
use crate::ClassIndex;
use parking_lot::Mutex;
use std::sync::Arc;

/// An engine's name for an object, below [`Stream::MAX_KEYS`]. Keys may have gaps.
pub type Key = u64;

pub(super) const KEY_BITS: u32 = 38;
pub(super) const CLASS_BITS: u32 = 20;
const SIZE_SHIFT: u32 = KEY_BITS + CLASS_BITS;
pub(super) const IS_HEADER: u64 = 1 << 63;
/// A header with this size starts no object. More references of an earlier object follow it.
const RESUMED: u64 = 0;
/// A header with this size is of an object whose size does not fit, and follows in a word of its
/// own.
const LARGE: u64 = 31;

/// A stream grows by 4 MB at a time.
const BLOCK_WORDS: usize = 1 << 19;

/// A stream with a sink has one block of this length, which stays in the processor's cache.
pub(super) const SPILLED_WORDS: usize = 1 << 15;

/// Takes a stream's words as they come. False if it takes no more.
type Sink = Box<dyn FnMut(&[u64]) -> bool + Send>;

/// How one object holds another: by a field, or as one of the constants says.
///
/// In a log a field has the engine's number for it, and in a graph its place in the graph's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Link(u16);

impl Link {
    /// An array's element.
    pub const ELEMENT: Link = Link(u16::MAX);
    /// A reference that only the JVM has.
    pub const JVM: Link = Link(u16::MAX - 1);
    /// The referent of a soft reference.
    pub const SOFT: Link = Link(u16::MAX - 2);
    /// The referent of a weak or phantom reference, which holds nothing.
    pub const WEAK: Link = Link(u16::MAX - 3);
    /// An object that has yet to be finalized.
    pub const FINAL: Link = Link(u16::MAX - 4);
    /// From an instance to its class. No engine records it.
    pub(crate) const CLASS: Link = Link(u16::MAX - 5);
    const SIZE: Link = Link(u16::MAX - 6);
    /// A field that has no name, such as one past the last number.
    pub(super) const UNNAMED: Link = Link(u16::MAX - 7);

    /// In a graph, a reference to an object that the log did not have. No log has the link of
    /// which this takes the number.
    pub(super) const LOST: Link = Link::SIZE;

    /// The field of that number.
    #[inline(always)]
    pub fn field(number: usize) -> Link {
        Link(number.min(Link::UNNAMED.0.into()) as u16)
    }

    /// The number of its field. `None` for any of the constants.
    #[inline(always)]
    pub fn number(self) -> Option<usize> {
        (self.0 < Link::UNNAMED.0).then_some(self.0.into())
    }
}

/// Memory for streams, touched before the pause so that its page faults are no part of it.
#[derive(Clone, Default)]
pub struct Reserve(Arc<Mutex<Vec<Array<u64>>>>);

impl Reserve {
    /// For that many objects and references together, or as many as the system allows.
    pub fn new(entries: u64) -> Reserve {
        let count = entries as usize / BLOCK_WORDS;
        let blocks = (0..count).map_while(|_| Array::touched(BLOCK_WORDS).ok()).collect();
        Reserve(Arc::new(Mutex::new(blocks)))
    }

    fn take(&self) -> Result<Array<u64>> {
        let block = self.0.lock().pop();
        // A space is entered only outside of pauses.
        let new = if Space::current().is_some() { Array::dense } else { Array::sparse };
        block.map_or_else(|| new(BLOCK_WORDS), Ok)
    }
}

/// One thread's objects, each followed by its references. Each of those takes one word.
#[derive(Default)]
pub struct Stream {
    block: Option<Array<u64>>,
    /// How many words of `block` are written.
    used: usize,
    full: Vec<Array<u64>>,
    reserve: Reserve,
    sink: Option<Sink>,
    is_lost: bool,
    /// How many objects it was given.
    pub objects: u64,
    /// How many references it was given.
    pub references: u64,
}

pub(super) enum Entry {
    Object {
        key: Key,
        class: u32,
        words: u32,
    },
    /// The true size of the object just before.
    Size(u32),
    Resumed(Key),
    Reference(Key, Link),
}

impl Stream {
    /// Every key must be below this.
    pub const MAX_KEYS: u64 = 1 << KEY_BITS;
    /// Every class index must be below this.
    pub const MAX_CLASSES: usize = 1 << CLASS_BITS;

    /// A stream that uses up `reserve` before it asks the system.
    pub fn drawing_on(reserve: Reserve) -> Stream {
        Stream { reserve, ..Stream::default() }
    }

    /// A stream that keeps nothing, but hands its words to `sink`. The last come with `flush`.
    pub fn spilling_to(sink: impl FnMut(&[u64]) -> bool + Send + 'static) -> Stream {
        let block = Array::sparse(SPILLED_WORDS).ok();
        Stream { is_lost: block.is_none(), block, sink: Some(Box::new(sink)), ..Stream::default() }
    }

    /// Whether it has a sink.
    pub fn spills(&self) -> bool {
        self.sink.is_some()
    }

    /// Gives its sink, if it has one, the words that this has not had.
    pub fn flush(&mut self) {
        if let (Some(sink), Some(block)) = (&mut self.sink, &self.block)
            && !sink(&block[..std::mem::take(&mut self.used)])
        {
            self.lose();
        }
    }

    /// Gives `each` the words that it has kept, in pieces as a sink would get them.
    pub fn each_piece(&self, each: impl FnMut(&[u64]) -> bool) -> bool {
        let last = self.block.iter().map(|block| &block[..self.used]);
        let blocks = self.full.iter().map(|block| &block[..]).chain(last);
        blocks.flat_map(|words| words.chunks(SPILLED_WORDS)).all(each)
    }

    /// Appends words that another stream has handed out.
    pub fn extend(&mut self, words: &[u64]) {
        for &word in words {
            let entry = Entry::of(word);
            self.objects += u64::from(matches!(entry, Entry::Object { .. }));
            self.references += u64::from(matches!(entry, Entry::Reference(..)));
            self.push(word);
        }
    }

    /// In a stream of hashes, that of the elements of a primitive array.
    #[inline(always)]
    pub fn hash(&mut self, array: Key, hash: u64) {
        self.resume(array);
        self.push(hash);
    }

    /// In a stream of excerpts, some bytes of an object.
    pub fn excerpt(&mut self, object: Key, bytes: &[u8]) {
        self.push((bytes.len() as u64) << KEY_BITS | object);
        for part in bytes.chunks(size_of::<u64>()) {
            let mut word = [0; size_of::<u64>()];
            word[..part.len()].copy_from_slice(part);
            self.push(u64::from_ne_bytes(word));
        }
    }

    /// Each object must be given once, to any stream.
    #[inline(always)]
    pub fn object(&mut self, key: Key, class: ClassIndex, bytes: u64) {
        let words = bytes.div_ceil(WORD);
        self.objects += 1;
        self.push(
            IS_HEADER | words.min(LARGE) << SIZE_SHIFT | u64::from(class.0) << KEY_BITS | key,
        );
        if words >= LARGE {
            self.push(u64::from(Link::SIZE.0) << KEY_BITS | words);
        }
    }

    /// The references that follow are of this object.
    #[inline(always)]
    pub fn resume(&mut self, key: Key) {
        self.push(IS_HEADER | RESUMED << SIZE_SHIFT | key);
    }

    /// A reference of the last object.
    #[inline(always)]
    pub fn reference(&mut self, target: Key, link: Link) {
        self.reference_if(true, target, link);
    }

    /// As `reference`, if `condition` holds. It does not branch on that, as no processor can guess
    /// which fields are null.
    #[inline(always)]
    pub fn reference_if(&mut self, condition: bool, target: Key, link: Link) {
        self.push(u64::from(link.0) << KEY_BITS | target);
        self.references += u64::from(condition);
        self.used -= usize::from(!condition);
    }

    /// Frees what it has, and from now on only counts.
    pub fn lose(&mut self) {
        (self.block, self.full, self.is_lost) = (None, Vec::new(), true);
    }

    /// Whether it was told to `lose`, or the system refused it memory.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    #[inline(always)]
    fn push(&mut self, word: u64) {
        match self.block.as_mut().and_then(|block| block.get_mut(self.used)) {
            Some(place) => (*place, self.used) = (word, self.used + 1),
            None => self.push_on_new_block(word),
        }
    }

    #[cold]
    #[inline(never)]
    fn push_on_new_block(&mut self, word: u64) {
        self.flush();
        self.used = 1;
        if let Some(block) = self.block.as_mut().filter(|_| self.sink.is_some()) {
            return block[0] = word;
        }
        match (!self.is_lost).then(|| self.reserve.take()) {
            Some(Ok(mut block)) => {
                block[0] = word;
                self.full.extend(self.block.replace(block));
            }
            Some(Err(_)) => self.lose(),
            None => {}
        }
    }

    /// How many words it has kept.
    pub fn words(&self) -> usize {
        self.full.len() * BLOCK_WORDS + self.block.as_ref().map_or(0, |_| self.used)
    }

    /// Its words. It frees each block that has been read.
    pub(super) fn into_words(self) -> impl Iterator<Item = u64> {
        self.into_blocks().flat_map(|(block, used)| (0..used).map(move |at| block[at]))
    }

    /// Its blocks, each with how many of its words are written.
    pub(super) fn into_blocks(self) -> impl Iterator<Item = (Array<u64>, usize)> {
        let full = self.full.into_iter().map(|block| (block, BLOCK_WORDS));
        full.chain(self.block.map(|block| (block, self.used)))
    }
}

impl Entry {
    /// The key in a word of any kind.
    #[inline(always)]
    pub(super) fn key(word: u64) -> Key {
        word & (Stream::MAX_KEYS - 1)
    }

    #[inline(always)]
    pub(super) fn of(word: u64) -> Entry {
        let key = Entry::key(word);
        if word & IS_HEADER == 0 {
            return match Link((word >> KEY_BITS) as u16) {
                Link::SIZE => Entry::Size(key as u32),
                link => Entry::Reference(key, link),
            };
        }
        let class = (word >> KEY_BITS) as u32 & (Stream::MAX_CLASSES as u32 - 1);
        match (word & !IS_HEADER) >> SIZE_SHIFT {
            RESUMED => Entry::Resumed(key),
            words => Entry::Object { key, class, words: words as u32 },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_goes_on_past_its_reserve_and_gives_back_just_what_was_written() {
        let reserve = Reserve::new(BLOCK_WORDS as u64);
        let mut stream = Stream::drawing_on(reserve.clone());
        let keys = 0..2 * BLOCK_WORDS as Key + 5;
        keys.clone().for_each(|key| stream.reference(key, Link::field(0)));

        assert!(reserve.0.lock().is_empty());
        assert!(stream.into_blocks().flat_map(|(block, used)| block[..used].to_vec()).eq(keys));
    }
}
