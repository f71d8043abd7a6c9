//! The three passes over the streams of a log. Each stream is read by one thread.
//!
//! Objects are numbered in the order in which the engine met them. Each is then near its holder, so
//! the passes, and every search after them, go through memory mostly in order.

use super::fields::Renumbering;
use super::memory::{Array, Result, TryPush};
use super::numbering::{Keys, Numbering};
use super::objects::Objects;
use super::parallel::in_parallel;
use super::stream::Entry;
use super::{FieldSource, Graph, Key, Link, Node, Stream};
use heapstats_platform::{shared_u16, shared_u32};
use std::sync::atomic::{AtomicU16, AtomicU32, Ordering::Relaxed};

/// So many words ahead, a reference's target is looked for in advance.
const AHEAD: usize = 16;

/// One stream.
pub(super) struct Part {
    /// Each with how many of its words are written.
    blocks: Vec<(Array<u64>, usize)>,
    /// The node before that of its first object.
    before: Node,
    /// Its references that do not follow their own object. The first run is of those that come
    /// before any object, which only a damaged file has.
    runs: Vec<Run>,
}

/// Some references of one holder, in a row.
#[derive(Clone, Copy)]
struct Run {
    /// The holder's key at first, and its node once that is known.
    holder: Key,
    /// How many there are at first, and then how many of the holder's references come before them.
    number: u32,
}

/// The references that hold nothing, and so are not among a graph's edges.
#[derive(Default)]
struct Weak {
    referents: Vec<(Node, Node)>,
    finalizable: Vec<Node>,
}

impl Part {
    pub(super) fn all(streams: Vec<Stream>) -> Vec<Part> {
        let mut last = 0;
        let part = |stream: Stream| {
            let before = last;
            last += stream.objects as Node;
            let runs = vec![Run { holder: Stream::MAX_KEYS, number: 0 }];
            Part { blocks: stream.into_blocks().collect(), before, runs }
        };
        streams.into_iter().map(part).collect()
    }

    /// The first pass. It leaves the count of each object's own references in `counts`.
    fn count(
        &mut self,
        set: impl Fn(Node, u32, u32) -> Result<()>,
        add: impl Fn(Key),
        counts: &[AtomicU32],
    ) -> Result<()> {
        let (mut node, mut kind, mut is_resumed, mut count) = (self.before, None, true, 0);
        let end = |runs: &mut [Run], is_resumed, node: Node, count| match runs.last_mut() {
            Some(run) if is_resumed => run.number = count,
            _ => counts[node as usize].store(count, Relaxed),
        };
        for (block, used) in &self.blocks {
            for &word in &block[..*used] {
                match Entry::of(word) {
                    Entry::Object { key, class, words } => {
                        end(&mut self.runs, is_resumed, node, count);
                        (node, kind, is_resumed, count) = (node + 1, Some(class), false, 0);
                        add(key);
                        set(node, class, words)?;
                    }
                    Entry::Size(words) => kind.map_or(Ok(()), |kind| set(node, kind, words))?,
                    Entry::Resumed(holder) => {
                        end(&mut self.runs, is_resumed, node, count);
                        (is_resumed, count) = (true, 0);
                        self.runs.try_push(Run { holder, number: 0 })?;
                    }
                    Entry::Reference(_, Link::WEAK | Link::FINAL) => {}
                    Entry::Reference(..) => count += 1,
                }
            }
        }
        end(&mut self.runs, is_resumed, node, count);
        Ok(())
    }

    /// The second pass.
    fn number(&self, set: impl Fn(Key, Node)) {
        let mut node = self.before;
        for (block, used) in &self.blocks {
            for &word in &block[..*used] {
                if let Entry::Object { key, .. } = Entry::of(word) {
                    node += 1;
                    set(key, node);
                }
            }
        }
    }

    /// The third pass. It frees the blocks as it goes.
    fn write(
        self,
        (objects, first): (&Objects, &[u32]),
        (numbering, renumbering): (&Numbering, &Renumbering),
        (targets, links): (&[AtomicU32], &[AtomicU16]),
    ) -> Result<Weak> {
        let mut runs = self.runs.iter().map(|&Run { holder, number }| {
            (holder as Node, objects.kind(holder as Node), first[holder as usize] + number)
        });
        let (mut node, mut kind, mut edge) = runs.next().unwrap_or_default();
        let (mut last, mut weak) = (self.before, Weak::default());
        for (block, used) in self.blocks {
            let words = &block[..used];
            for (position, &word) in words.iter().enumerate() {
                match Entry::of(word) {
                    Entry::Object { class, .. } => {
                        last += 1;
                        (node, kind, edge) = (last, class, first[last as usize]);
                    }
                    Entry::Resumed(_) => (node, kind, edge) = runs.next().unwrap_or_default(),
                    Entry::Size(_) => {}
                    Entry::Reference(key, link) => match (numbering.node(key), link) {
                        (None, Link::WEAK | Link::FINAL) => {}
                        (Some(target), Link::WEAK) => weak.referents.try_push((node, target))?,
                        (Some(target), Link::FINAL) => weak.finalizable.try_push(target)?,
                        (target, _) => {
                            let link = renumbering.link(node, kind, link);
                            let (target, link) = target.map_or((node, Link::LOST), |it| (it, link));
                            targets[edge as usize].store(target, Relaxed);
                            links[edge as usize].store(bytemuck::cast(link), Relaxed);
                            edge += 1;
                        }
                    },
                }
                if let Some(&far) = words.get(position + 2 * AHEAD) {
                    numbering.prefetch(Entry::key(far), Entry::key(words[position + AHEAD]));
                }
            }
        }
        Ok(weak)
    }
}

/// The first two passes, which number the objects and count the references of each. Afterwards
/// `first[node]` is where the references of `node` are to start, and the last element of `first` is
/// the count of all references.
pub(super) fn read_objects(
    parts: &mut [Part],
    mut keys: Keys,
    objects: &mut Objects,
    first: &mut [u32],
) -> Result<Numbering> {
    let (objects, add, counts) = (objects.setter(), keys.adder(), shared_u32(&mut first[1..]));
    let set = |node, kind, words| objects.set(node, kind, words);
    in_parallel::<_, _, Result<()>>(&mut *parts, |part| part.count(set, add, counts))?;
    let mut numbering = Numbering::new(keys)?;
    let set = numbering.setter();
    in_parallel::<_, _, ()>(&*parts, |part| part.number(set));

    for run in parts.iter_mut().flat_map(|part| &mut part.runs) {
        let node = numbering.node(run.holder).unwrap_or(0);
        let count = &mut first[node as usize + 1];
        (*run, *count) = (Run { holder: node.into(), number: *count }, *count + run.number);
    }
    let mut sum = 0;
    for first in first {
        sum += *first;
        *first = sum;
    }
    Ok(numbering)
}

impl Graph {
    /// Writes the references, and returns the objects that have yet to be finalized.
    pub(super) fn add_references(
        &mut self,
        parts: Vec<Part>,
        numbering: &Numbering,
        fields: &dyn FieldSource,
    ) -> Result<Vec<Node>> {
        let renumbering = Renumbering::new(fields, &self.types, &self.mirrors);
        let links = shared_u16(bytemuck::cast_slice_mut(&mut self.links));
        let (holders, edges) =
            ((&self.objects, &*self.first), (shared_u32(&mut self.targets), links));
        let write = |part: Part| part.write(holders, (numbering, &renumbering), edges);
        let mut finalizable = Vec::new();
        for weak in in_parallel::<_, _, Result<Vec<_>>>(parts, write)? {
            weak.referents.into_iter().try_for_each(|pair| self.referents.try_push(pair))?;
            weak.finalizable.into_iter().try_for_each(|node| finalizable.try_push(node))?;
        }
        self.referents.sort_unstable();
        let tables = renumbering.into_tables();
        self.types.iter_mut().zip(tables).for_each(|(kind, table)| kind.fields = table);
        Ok(finalizable)
    }
}
