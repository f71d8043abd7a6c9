//! The dominator tree, with the objects of one class below one group merged into one.

use super::dominators::Dominators;
use super::memory::{Array, NoMemory, Result, TryPush};
use super::weights::Weights;
use super::{Graph, Node};
use crate::Class;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A group is reported if it retains this part of the heap.
const SHARE: u64 = 1000;
const MAX_DEPTH: usize = 16;
/// In place of an object's group: it has none yet, or will get none.
const PENDING: u32 = 0;
const NONE: u32 = u32::MAX;

/// Objects of one class, each dominated by a member of the group above.
pub struct Group {
    /// The position of the group above, which is earlier. The first is the whole heap.
    pub parent: usize,
    /// Their class, or for a `Class` object the one that it stands for.
    pub class: Option<Arc<Class>>,
    /// Whether it is a `Class` object.
    pub is_mirror: bool,
    /// Its objects.
    pub count: u64,
    /// Their bytes, and those of all that they dominate.
    pub retained: u64,
}

/// A class, and whether its `Class` object is meant.
type Key = (u32, bool);

/// They are numbered from 1, which is the whole heap.
#[derive(Clone, Copy, Default)]
struct Draft {
    parent: u32,
    key: Key,
    count: u64,
    retained: u64,
}

/// Objects go by their position in `tree`.
struct Grouping<'g> {
    graph: &'g Graph,
    tree: Dominators,
    retained: Weights,
    least: u64,
    /// By position, the number of the object's draft.
    homes: Array<u32>,
    drafts: Vec<Draft>,
}

impl Graph {
    /// The groups that retain a thousandth of the heap.
    pub fn groups(&self) -> Result<Vec<Group>> {
        let tree = Dominators::of(self)?;
        let (retained, mut homes) = (tree.retained(self)?, Array::touched(tree.nodes.len())?);
        let whole = Draft {
            count: homes.len() as u64 - 1,
            retained: retained.bytes(0),
            ..Draft::default()
        };
        let (least, drafts) = ((retained.bytes(0) / SHARE).max(1), vec![Draft::default(), whole]);
        homes[0] = 1;
        let mut grouping = Grouping { graph: self, tree, retained, least, homes, drafts };
        // One level at a time, so that nothing is kept for what lies below a small group.
        for _ in 0..MAX_DEPTH {
            if !grouping.add_level()? {
                break;
            }
        }
        Ok(grouping.groups())
    }

    /// Each `Class` object is a group of its own, as its statics are.
    fn group_key(&self, node: Node) -> Key {
        self.mirrors.get(&node).map_or((self.objects.kind(node), false), |&kind| (kind, true))
    }
}

impl Grouping<'_> {
    /// False if it has no large group.
    fn add_level(&mut self) -> Result<bool> {
        let first = self.drafts.len() as u32;
        let mut known = FxHashMap::default();
        for position in 1..self.homes.len() {
            let parent = self.homes[self.tree.dominator[position] as usize];
            if self.homes[position] != PENDING || parent == PENDING {
                continue;
            }
            if parent == NONE
                || (parent < first && self.drafts[parent as usize].retained < self.least)
            {
                self.homes[position] = NONE;
                continue;
            }
            let key = self.graph.group_key(self.tree.nodes[position]);
            if parent < first {
                known.try_reserve(1).map_err(|_| NoMemory)?;
                let home = *known.entry((parent, key)).or_insert(self.drafts.len() as u32);
                if home as usize == self.drafts.len() {
                    self.drafts.try_push(Draft { parent, key, ..Draft::default() })?;
                }
                self.drafts[home as usize].retained += self.retained.bytes(position);
                self.join(position, home);
            } else if key == self.drafts[parent as usize].key {
                // The links of a list or tree stay together.
                self.join(position, parent);
            }
        }
        Ok(self.drafts[first as usize..].iter().any(|draft| draft.retained >= self.least))
    }

    fn join(&mut self, position: usize, home: u32) {
        self.homes[position] = home;
        self.drafts[home as usize].count += 1;
    }

    fn groups(&self) -> Vec<Group> {
        let mut positions = FxHashMap::from_iter([(0, 0)]);
        let mut groups = Vec::new();
        for (draft, number) in self.drafts.iter().zip(0..).skip(1) {
            if number == 1 || draft.retained >= self.least {
                let (kind, is_mirror) = draft.key;
                let class = (number > 1).then(|| self.graph.types[kind as usize].class.clone());
                positions.insert(number, groups.len());
                groups.push(Group {
                    parent: positions[&draft.parent],
                    class: class.flatten(),
                    is_mirror,
                    count: draft.count,
                    retained: draft.retained,
                });
            }
        }
        groups
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::fixture::{Heap, any_heap, seeded};
    use proptest::prelude::*;

    #[test]
    fn like_objects_merge_and_a_list_is_one_group() {
        let mut heap = Heap::default();
        let mut last = heap.rooted("Shop", 16);
        for _ in 0..100 {
            let (link, order) = (heap.object("Link", 24), heap.object("Order", 40));
            heap.set(last, "next", link).set(link, "order", order);
            last = link;
        }

        let groups = heap.graph().groups().unwrap();
        let rows: Vec<_> = groups
            .iter()
            .map(|it| (it.parent, it.class.as_ref().map(|c| &*c.name), it.count, it.retained))
            .collect();
        assert_eq!(
            rows,
            [
                (0, None, 201, 6416),
                (0, Some("Shop"), 1, 6416),
                (1, Some("Link"), 100, 6400),
                (2, Some("Order"), 100, 4000)
            ]
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_group_has_room_for_those_below_it(heap in any_heap()) {
            let graph = heap.graph();
            let groups = graph.groups().unwrap();

            prop_assert_eq!(groups[0].retained, graph.total().bytes);
            for (position, group) in groups.iter().enumerate() {
                let below = groups[1..].iter().filter(|it| it.parent == position);
                prop_assert!(below.map(|it| it.retained).sum::<u64>() <= group.retained);
            }
        }
    }
}
