//! A heap whose objects all get new keys whenever the walk allows it.

use super::{Marked, NoMemory, Result};
use crate::ClassIndex;
use crate::graph::{Key, Link, Origin};
use crate::profile::{Backlog, ClassTraits, Counter, Label, Role, Seen, Source, Swept};

const EPOCH: Key = 1 << 32;

pub(super) struct Restless<'g> {
    pub(super) graph: Marked<'g>,
    /// What is added to a node to give its key.
    pub(super) offset: Key,
}

impl Restless<'_> {
    fn node(&self, key: Key) -> Key {
        assert_eq!(key - key % EPOCH, self.offset, "the walk has kept a stale key");
        key % EPOCH
    }
}

impl Source for Restless<'_> {
    type Error = NoMemory;

    fn classes(&self) -> Vec<ClassTraits> {
        self.graph.classes()
    }

    fn first_static(&self) -> usize {
        self.graph.first_static()
    }

    fn roots(&mut self) -> Vec<(Origin, Vec<Key>)> {
        self.graph.roots()
    }

    fn claim(&mut self, object: Key) -> bool {
        self.graph.claim(self.node(object))
    }

    fn is_claimed(&self, object: Key) -> bool {
        self.graph.is_claimed(self.node(object))
    }

    fn rest(&mut self, backlog: &mut Backlog) -> Result<()> {
        backlog.relocate(&|key| Some(key + EPOCH));
        self.offset += EPOCH;
        Ok(())
    }

    /// More than there are, so that the walk looks again.
    fn expected(&self) -> Option<u64> {
        Some(u64::MAX / 2)
    }

    fn read(&mut self, object: Key) -> Result<Seen> {
        let mut seen = self.graph.read(self.node(object))?;
        if let Role::Entry(key) = &mut seen.role {
            *key += self.offset;
        }
        Ok(seen)
    }

    fn references(&mut self, object: Key, all: &mut Vec<(Key, Link)>) {
        self.graph.references(self.node(object), all);
        all.iter_mut().for_each(|reference| reference.0 += self.offset);
    }

    fn mirror(&self, class: ClassIndex) -> Option<Key> {
        self.graph.mirror(class).map(|it| it + self.offset)
    }

    fn keeper(&mut self, mirror: Key) -> Option<Key> {
        self.graph.keeper(self.node(mirror)).map(|it| it + self.offset)
    }

    fn sweep(
        &mut self,
        holders: &[(Key, Label)],
        counter: Counter,
        backlog: &mut Backlog,
        room: usize,
    ) -> Result<Swept> {
        let holders = Vec::from_iter(holders.iter().map(|&(it, label)| (self.node(it), label)));
        backlog.relocate(&|key| Some(self.node(key)));
        let mut swept = self.graph.sweep(&holders, counter, backlog, room)?;
        self.offset += EPOCH;
        backlog.relocate(&|node| Some(node + self.offset));
        swept.special.iter_mut().chain(&mut swept.put_off).for_each(|it| it.0 += self.offset);
        Ok(swept)
    }
}
