//! What an engine writes down while the world stands still. It only appends.

use super::WORD;
use super::memory::room_for;
use crate::{ClassIndex, Id};
use std::sync::Arc;

/// An engine's name for an object, below [`Stream::MAX_KEYS`]. Keys may have gaps.
pub type Key = u64;

const KEY_BITS: u32 = 38;
const CLASS_BITS: u32 = 20;
const SIZE_SHIFT: u32 = KEY_BITS + CLASS_BITS;
const IS_HEADER: u64 = 1 << 63;
/// In place of a size: more references of an object that has its header elsewhere.
const RESUMED: u64 = 0;
/// In place of a size: it follows as a word of its own.
const LARGE: u64 = 31;

/// 32 MB, from which `malloc` always maps pages of their own, and gives them back at once.
const BLOCK_WORDS: usize = 4 << 20;

/// How one object holds another: a field, by the engine's number for it, or one of the constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::Zeroable)]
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
    pub(super) const CLASS: Link = Link(u16::MAX - 5);
    const SIZE: Link = Link(u16::MAX - 6);
    /// Any field past the last number. It has no name.
    const FAR_FIELD: Link = Link(u16::MAX - 7);

    /// The field of that number.
    #[inline(always)]
    pub fn field(number: usize) -> Link {
        Link(number.min(Link::FAR_FIELD.0.into()) as u16)
    }

    pub(super) fn is_numbered(self) -> bool {
        self.0 < Link::FAR_FIELD.0
    }
}

/// One thread's objects, each followed by its references. All take one word.
#[derive(Default)]
pub struct Stream {
    block: Vec<u64>,
    full: Vec<Vec<u64>>,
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
    /// The limit of keys.
    pub const MAX_KEYS: u64 = 1 << KEY_BITS;
    /// The limit of class indices.
    pub const MAX_CLASSES: usize = 1 << CLASS_BITS;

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
        self.references += 1;
        self.push(u64::from(link.0) << KEY_BITS | target);
    }

    /// Frees what it has, and from now on only counts.
    pub fn lose(&mut self) {
        if !std::mem::replace(&mut self.is_lost, true) {
            (self.block, self.full) = (Vec::with_capacity(1 << 10), Vec::new());
        }
    }

    /// Whether it was told to `lose`, or the system refused it memory.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    #[inline(always)]
    fn push(&mut self, word: u64) {
        if self.block.len() == self.block.capacity() {
            self.next_block();
        }
        self.block.push(word);
    }

    #[cold]
    #[inline(never)]
    fn next_block(&mut self) {
        match (!self.is_lost).then(|| room_for(BLOCK_WORDS)) {
            Some(Ok(block)) => self.full.push(std::mem::replace(&mut self.block, block)),
            Some(Err(_)) => self.lose(),
            None => self.block.clear(),
        }
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &Vec<u64>> {
        self.full.iter().chain([&self.block])
    }

    pub(super) fn into_blocks(self) -> impl Iterator<Item = Vec<u64>> {
        self.full.into_iter().chain([self.block])
    }
}

impl Entry {
    #[inline(always)]
    pub(super) fn of(word: u64) -> Entry {
        let key = word & (Stream::MAX_KEYS - 1);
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

/// Why a root is one. A path from an earlier kind is easier to break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RootKind {
    /// A class that is never unloaded, or whose loader the caller runs in.
    Class,
    /// The object of a live thread.
    Thread,
    /// A thread's stack.
    Frame,
    /// A JNI global reference.
    JniGlobal,
    /// Any other reference of the JVM's.
    Jvm,
    /// The stack of the thread that asked for the graph.
    Caller,
    /// The object waits for its finalizer.
    Finalizer,
    /// The engine met the object, but no path to it.
    Unknown,
}

/// Where some roots come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// Their kind.
    pub kind: RootKind,
    /// The name of their thread.
    pub thread: Option<Arc<str>>,
    /// The class and method of their frame.
    pub method: Option<Arc<str>>,
}

impl From<RootKind> for Origin {
    fn from(kind: RootKind) -> Origin {
        Origin { kind, thread: None, method: None }
    }
}

/// A class that has instances, or whose `Class` object was reached.
#[derive(Clone, Copy, Default)]
pub struct RecordedClass {
    /// Its id in the class table.
    pub id: Option<Id>,
    /// Its `Class` object.
    pub mirror: Option<Key>,
}

/// All that an engine found in one pause. What refers to a key with no object is left out.
#[derive(Default)]
pub struct Recording {
    /// The objects and references.
    pub streams: Vec<Stream>,
    /// No key is as large.
    pub keys: Key,
    /// By [`ClassIndex`].
    pub classes: Vec<RecordedClass>,
    /// The objects of the loaders.
    pub loaders: Vec<(Id, Key)>,
    /// Each with a position in `origins`.
    pub roots: Vec<(Key, u32)>,
    /// See `roots`.
    pub origins: Vec<Origin>,
    /// The objects that the caller asked about, unless they are gone.
    pub wanted: Vec<Option<Key>>,
}

impl Recording {
    /// Adds an origin, and returns its position.
    pub fn origin(&mut self, origin: Origin) -> u32 {
        self.origins.push(origin);
        self.origins.len() as u32 - 1
    }
}
