//! What a heap must offer to be profiled.

use super::{Backlog, Counter, Label};
use crate::graph::{Key, Link, Origin};
use crate::{ClassIndex, jdk};

/// What the folding of paths must know of a class.
#[derive(Clone, Copy, Default)]
pub struct ClassTraits {
    /// Whether it is an array, or in the packages of the JDK's collections.
    pub is_part: bool,
    /// Whether snapshots leave its instances out.
    pub is_ignored: bool,
}

fn begins_with(name: &[u8], prefix: &str) -> bool {
    let dotted = name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte });
    dotted.take(prefix.len()).eq(prefix.bytes())
}

/// Whether `name` is one of `names`. Its packages may be separated by dots or by slashes.
pub fn is_named(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|it| it.len() == name.len() && begins_with(name, it))
}

/// Likewise whether it begins with one of `prefixes`.
pub fn is_named_like(name: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|it| begins_with(name, it))
}

impl ClassTraits {
    /// `name` is as for [`is_named`]. A class that is not loaded has none.
    pub fn of(name: Option<&[u8]>) -> ClassTraits {
        let Some(name) = name else { return ClassTraits { is_part: false, is_ignored: true } };
        ClassTraits {
            is_part: name.starts_with(b"[") || is_named_like(name, jdk::COLLECTION_PREFIXES),
            is_ignored: is_named(name, jdk::FILLERS),
        }
    }
}

/// What kind of object it is, where that changes its path.
#[derive(Clone, Copy)]
pub enum Role {
    /// Any other.
    Plain,
    /// A `Class` object, with the class that it stands for if that is loaded.
    Mirror(Option<ClassIndex>),
    /// A class loader.
    Loader,
    /// A `ThreadLocal`.
    ThreadLocal,
    /// A thread's entry for that `ThreadLocal`.
    Entry(Key),
}

/// One object.
#[derive(Clone, Copy)]
pub struct Seen {
    /// Its class.
    pub class: ClassIndex,
    /// Its size.
    pub bytes: u64,
    /// How many references it may have. For all but arrays a rough number will do.
    pub slots: usize,
    /// Its kind.
    pub role: Role,
}

/// What a sweep hands back.
#[derive(Default)]
pub struct Swept {
    /// The `Class` objects and loaders that it has counted, each with its own label. It has not
    /// followed their references.
    pub special: Vec<(Key, Label)>,
    /// The referents of soft and final references that it has left alone.
    pub put_off: Vec<(Key, Label)>,
    /// The label of each wanted object that it has counted, by the object's position.
    pub found: Vec<(u32, Label)>,
}

/// A heap with one mark for each object. Its objects keep their keys, except during the two calls
/// that get the [`Backlog`], which must then relocate it.
pub trait Source {
    /// Why a walk ends early.
    type Error;

    /// By [`ClassIndex`].
    fn classes(&self) -> Vec<ClassTraits>;

    /// The lowest number of a `Class` object's links that is a static field.
    fn first_static(&self) -> usize;

    /// All roots by their origins. A thread's older frames come before its newer ones.
    fn roots(&mut self) -> Vec<(Origin, Vec<Key>)>;

    /// The roots that have turned up since, if any.
    fn late_roots(&mut self) -> Vec<Key> {
        Vec::new()
    }

    /// Marks an object. False if it had its mark.
    fn claim(&mut self, object: Key) -> bool;

    /// Whether an object has its mark.
    fn is_claimed(&self, object: Key) -> bool;

    /// Says that the object will be read soon.
    fn prefetch(&self, _object: Key) {}

    /// The walk holds no key that is not in the `backlog`.
    fn rest(&mut self, _backlog: &mut Backlog) -> Result<(), Self::Error> {
        Ok(())
    }

    /// How many objects are live by another count, if the application is running.
    fn expected(&self) -> Option<u64> {
        None
    }

    /// The class and size of the object, if it is a long array that the application may yet replace.
    fn table(&mut self, _object: Key) -> Option<(ClassIndex, u64)> {
        None
    }

    /// Reads an object. It is also the source's chance to end the walk.
    fn read(&mut self, object: Key) -> Result<Seen, Self::Error>;

    /// Appends all that an object which has been read keeps alive, apart from its class.
    fn references(&mut self, object: Key, all: &mut Vec<(Key, Link)>);

    /// The `Class` object of a class.
    fn mirror(&self, class: ClassIndex) -> Option<Key>;

    /// What keeps a `Class` object alive: its loader, or a hidden class, which may be itself.
    /// `None` if it is never unloaded.
    fn keeper(&mut self, mirror: Key) -> Option<Key>;

    /// Claims and counts all that the `holders` lead to, in any order and as fast as it can. The
    /// holders have been counted. It puts off at most `room` referents, and follows the rest.
    fn sweep(
        &mut self,
        holders: &[(Key, Label)],
        counter: Counter,
        backlog: &mut Backlog,
        room: usize,
    ) -> Result<Swept, Self::Error>;

    /// Counts the objects that are live with no path to them. It comes last.
    fn count_pathless(
        &mut self,
        _each: &mut dyn FnMut(ClassIndex, u64),
    ) -> Result<(), Self::Error> {
        Ok(())
    }
}
