//! Finds what a running application has moved behind the walk's back.
//!
//! A map may move its entries to a new table, and leave the walk with an empty one. So each stage of
//! the walk ends with a second look at the holders of long arrays. Likewise a queue's consumer may
//! unlink the very node that the walk has got to. So if much is missing in the end, the walk looks
//! again at the objects at the top of the heap.

use super::backlog::{Item, Table};
use super::label::{Label, Turn};
use super::walk::Walk;
use super::{Role, Seen, Source};
use crate::Tally;
use crate::graph::{Key, Link};

/// So many objects of each path are noted for another look, which they get up to so often, as long
/// as more than one object in so many is missing.
const TOPS_PER_PATH: u64 = 8;
const LOOKS: usize = 3;
const MISSING_PART: u64 = 32;

impl<S: Source> Walk<'_, S> {
    pub(super) fn note_table(&mut self, holder: Key, target: Key, label: Label) {
        if label.turn() != Turn::Link(Link::ELEMENT)
            && self.backlog.tables.len() < self.bounds.wide
            && let Some((_, bytes)) = self.source.table(target)
        {
            self.backlog.tables.push(Table { holder, label, bytes });
        }
    }

    /// Queues the arrays that have replaced shorter ones since their holders were read. Each counts in
    /// place of the earlier one. False if there are none.
    pub(super) fn reach_new_tables(&mut self) -> bool {
        let mut references = Vec::new();
        for Table { holder, label, bytes } in std::mem::take(&mut self.backlog.tables) {
            self.source.references(holder, &mut references);
            let is_there = |it: &(Key, Link)| Turn::Link(it.1) == label.turn();
            for (table, _) in references.drain(..).filter(is_there) {
                if let Some((class, now)) = self.source.table(table)
                    && now > bytes
                    && self.source.claim(table)
                {
                    let at = self.trie.arrive(label, class);
                    self.trie.add(at, class, Tally { count: 0, bytes: now - bytes });
                    self.backlog.push((table, at));
                }
            }
        }
        self.backlog.len() > 0
    }

    pub(super) fn note_top(&mut self, (object, at): Item, seen: &Seen) {
        let is_early =
            self.trie.nodes[at.path() as usize].own.count <= TOPS_PER_PATH && !at.has_gap();
        if self.source.expected().is_some()
            && seen.slots > 0
            && (is_early || matches!(seen.role, Role::Mirror(_)))
            && self.backlog.tops.len() < self.bounds.items
        {
            self.backlog.tops.push((object, at));
        }
    }

    /// Follows what the objects at the top have come to hold since they were read.
    pub(super) fn look_again(&mut self) -> Result<(), S::Error> {
        let Some(expected) = self.source.expected() else { return Ok(()) };
        // What is missing may be garbage that the collector has taken for live. But a look that finds
        // nothing does not prove that, as the queue can have moved on again while this thread waited
        // for a core.
        for _ in 0..LOOKS {
            let counted =
                self.trie.nodes.iter().map(|it| it.own.count + it.rest.count).sum::<u64>();
            if counted + expected / MISSING_PART >= expected {
                break;
            }
            self.backlog.earlier = self.trie.nodes.iter().map(|it| [it.own, it.rest]).collect();
            // One at a time, as what had to wait for the others would slip away again.
            for position in 0..self.backlog.tops.len() {
                self.backlog.tops.get(position).copied().inspect(|&item| self.backlog.push(item));
                self.finish_strong()?;
            }
            self.finish_weaker()?;
            self.trie.keep_larger_part(&std::mem::take(&mut self.backlog.earlier));
        }
        Ok(())
    }
}
