//! The meaning of a JVMTI tag.

use heapstats_analysis::Id;
use heapstats_analysis::graph::Key;

/// JDK 17 can post another agent's tags to this environment, so ours are made to stand out.
const MARK: i64 = 0x4853 << 48;
const ID_BITS: i64 = (1 << 48) - 1;

/// During a graph's walk, on each object that has no id.
const KEY_MARK: i64 = 0x4847 << 48;

/// An object's tag in the class table's environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Tag(pub i64);

impl Tag {
    /// Untagged.
    pub const NONE: Tag = Tag(0);
    /// On a thread, so that a pause finds a tagged root at once.
    pub(crate) const ANCHOR: Tag = Tag(MARK + ID_BITS + 1);
    /// On an object that a walk met before its class had an id.
    pub(crate) const STRANGER: Tag = Tag(MARK + ID_BITS + 2);

    /// The tag that carries `id`.
    pub fn of(id: Id) -> Tag {
        Tag(MARK | id.0 as i64)
    }

    pub(crate) fn of_key(key: Key) -> Tag {
        Tag(KEY_MARK | key as i64)
    }

    pub(crate) fn key(self) -> Option<Key> {
        (self.0 & !ID_BITS == KEY_MARK).then_some((self.0 & ID_BITS) as Key)
    }

    /// The id that this tag carries, if it carries one.
    pub fn id(self) -> Option<Id> {
        (self.0 & !ID_BITS == MARK).then_some(Id((self.0 & ID_BITS) as u64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tags_made_from_an_id_give_one() {
        assert_eq!(Tag::of(Id(7)).id(), Some(Id(7)));
        for tag in [Tag::NONE, Tag::ANCHOR, Tag::STRANGER, Tag::of_key(7), Tag(7), Tag(-1)] {
            assert_eq!(tag.id(), None);
        }
    }
}
