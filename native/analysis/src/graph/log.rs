//! All that an engine writes down while the world stands still.

use super::{Key, Stream};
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
}

impl GraphLog {
    /// Adds an origin, and returns its position.
    pub fn origin(&mut self, origin: Origin) -> u32 {
        self.origins.push(origin);
        self.origins.len() as u32 - 1
    }
}
