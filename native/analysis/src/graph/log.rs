//! All that an engine writes down while the world stands still.

use super::stream::Entry;
use super::{Graph, Key, LoggedExcerpts, Stream};
use crate::Id;
use std::sync::Arc;

/// Why an object is a root. A path from an earlier kind is easier for the user to break, so it is
/// preferred.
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
pub struct LoggedClass {
    /// Its id in the class table.
    pub id: Option<Id>,
    /// Its `Class` object.
    pub mirror: Option<Key>,
}

/// All that an engine found in one pause. What refers to a key with no object is left out.
#[derive(Default)]
pub struct GraphLog {
    /// The objects and references.
    pub streams: Vec<Stream>,
    /// Every key is below this one.
    pub keys: Key,
    /// The classes, by [`crate::ClassIndex`].
    pub classes: Vec<LoggedClass>,
    /// The objects of the loaders.
    pub loaders: Vec<(Id, Key)>,
    /// The roots, each with a position in `origins`.
    pub roots: Vec<(Key, u32)>,
    /// Where the roots come from.
    pub origins: Vec<Origin>,
    /// The objects that the caller asked about, unless they are gone.
    pub wanted: Vec<Option<Key>>,
    /// If the engine has compared the primitive arrays, their [`Stream::hash`]es.
    pub hashes: Option<Vec<Stream>>,
    /// If the caller wants to see keys and names, what the engine has copied for that.
    pub excerpts: Option<LoggedExcerpts>,
}

impl GraphLog {
    /// Whether a graph can be built from it. An engine's log needs no such check, but a file's does.
    pub fn is_consistent(&self) -> bool {
        let mut has_object = false;
        let mut is_right = |&word: &u64| match Entry::of(word) {
            Entry::Object { key, class, .. } => {
                has_object = true;
                key < self.keys && (class as usize) < self.classes.len()
            }
            Entry::Size(words) => has_object && words > 0,
            Entry::Resumed(_) | Entry::Reference(..) => true,
        };
        let count = |count: fn(&Stream) -> u64| self.streams.iter().map(count).sum::<u64>();
        self.keys <= Stream::MAX_KEYS
            && self.classes.len() < Stream::MAX_CLASSES
            && (1..=Graph::MAX_COUNT).contains(&count(|it| it.objects))
            && count(|it| it.references) <= Graph::MAX_COUNT
            && self.roots.iter().all(|&(_, origin)| (origin as usize) < self.origins.len())
            && self.streams.iter().all(|it| it.each_piece(|words| words.iter().all(&mut is_right)))
    }

    /// Adds an origin, and returns its position.
    pub fn origin(&mut self, origin: Origin) -> u32 {
        self.origins.push(origin);
        self.origins.len() as u32 - 1
    }
}
