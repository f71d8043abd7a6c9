//! Counts what some collections have in them, and finds one entry that stands for all.

use crate::graph::memory::{NodeSet, Result, TryPush};
use crate::graph::parts::{Part, Parts, Role};
use crate::graph::search::Tree;
use crate::graph::{Graph, Link, Node, has_prefix};
use crate::jdk;
use rustc_hash::FxHashMap;

/// An entry of the application's class is the example unless others are so many times as frequent.
const APPLICATION_WEIGHT: u64 = 8;

/// One entry, and the reference by which its collection has it.
#[derive(Clone, Copy)]
pub(super) struct Example {
    pub(super) collection: Node,
    pub(super) holder: Node,
    pub(super) link: Link,
    pub(super) entry: Node,
}

#[derive(Default)]
pub(super) struct Entries {
    pub(super) count: u64,
    pub(super) example: Option<Example>,
}

/// The entries of one role and class.
struct Alike {
    count: u64,
    /// How many of them are part of what is asked about.
    telling: u64,
    example: Example,
}

impl Entries {
    /// What is no collection, array or wrapper has none. The example is the first that
    /// `is_telling`, if there is any.
    pub(super) fn of(
        graph: &Graph,
        tree: &Tree,
        parts: &Parts,
        collections: impl Iterator<Item = Node>,
        is_telling: impl Fn(Node) -> bool,
    ) -> Result<Entries> {
        let mut seen = NodeSet::new(graph.objects.len())?;
        let (mut pending, mut kinds) = (Vec::new(), FxHashMap::<(Role, u32), Alike>::default());
        let (mut counts, mut paired) = ([0; 3], 0);
        for collection in collections.filter(|&it| parts.of(it) != Part::Content) {
            pending.try_push(collection)?;
            while let Some(holder) = pending.pop() {
                let is_wrapper = parts.of(holder) == Part::Wrapper;
                let is_paired = parts.of(holder) == Part::Array
                    && jdk::PAIRED_MAPS.contains(&graph.class_name(tree.parent(holder)));
                for edge in graph.edges(holder) {
                    let (entry, link) = (graph.targets[edge], graph.links[edge]);
                    let (part, role) = (parts.of(entry), parts.role(holder, link));
                    let role =
                        role.or((is_wrapper && part == Part::Content).then_some(Role::Element));
                    // The collection itself may have a value too, as a set does that is made of a map.
                    if let Some(role) =
                        role.filter(|_| matches!(parts.of(holder), Part::Piece | Part::Array))
                    {
                        *(if is_paired { &mut paired } else { &mut counts[role as usize] }) += 1;
                    }
                    match role.filter(|_| link != Link::ELEMENT || part != Part::Piece) {
                        Some(role) => {
                            let example = Example { collection, holder, link, entry };
                            let alike = Alike { count: 0, telling: 0, example };
                            let alike =
                                kinds.entry((role, graph.kind(entry).name)).or_insert(alike);
                            if is_telling(entry) {
                                alike.example =
                                    if alike.telling == 0 { example } else { alike.example };
                                alike.telling += 1;
                            }
                            alike.count += 1;
                        }
                        None if part != Part::Content
                            && tree.is_child(holder, link, entry)
                            && seen.insert(entry) =>
                        {
                            pending.try_push(entry)?;
                        }
                        None => {}
                    }
                }
            }
        }
        let rank = |&(&(role, name), alike): &(&(Role, u32), &Alike)| {
            let class = graph.class_name(alike.example.entry);
            let is_own = !class.starts_with('[') && !has_prefix(class, jdk::PACKAGES);
            let weight = if is_own { APPLICATION_WEIGHT } else { 1 };
            (alike.telling * weight, alike.count, role, name)
        };
        counts[Role::Element as usize] += paired / 2;
        Ok(Entries {
            count: counts.into_iter().max().unwrap_or(0),
            example: kinds.iter().max_by_key(rank).map(|(_, alike)| alike.example),
        })
    }
}
