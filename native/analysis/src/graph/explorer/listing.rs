//! Lists of objects, a page at a time.

use super::dominance::Dominance;
use crate::Tally;
use crate::graph::memory::{Array, Result};
use crate::graph::search::Holder;
use crate::graph::trace::Tracer;
use crate::graph::{Graph, Hop, Node, Origin, Target, Trace};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

/// A page that ends before this is picked in one pass. For a later one the whole list is sorted.
const PICKED: usize = 1 << 11;

/// So many sorted lists are kept, for callers who walk several at once.
const KEPT_LISTS: usize = 4;

/// Which objects are wanted.
#[derive(Clone, PartialEq, Eq)]
pub enum Listing {
    /// This object alone.
    One(Node),
    /// Those that it dominates directly, most retained first. Node 0 gives the top of the tree.
    Dominated(Node),
    /// Most retained first.
    Instances(Target),
    /// One for each of its references, in their order.
    References(Node),
    /// One for each reference to it.
    Referrers(Node),
}

/// One object of a list.
pub struct Listed {
    /// The object. In a list of references or referrers, `via` is that reference.
    pub hop: Hop,
    /// Its own size.
    pub bytes: u64,
    /// Its size with all that it dominates.
    pub retained: u64,
    /// How many objects it dominates directly.
    pub dominated: usize,
    /// Set if it is a root.
    pub origin: Option<Origin>,
}

/// A part of a list.
pub struct Page {
    /// The length of the whole list.
    pub length: usize,
    /// The part.
    pub objects: Vec<Listed>,
}

/// The newest comes first.
pub(super) type Sorted = VecDeque<(Listing, Arc<Array<Node>>)>;

fn within(page: &Range<usize>, length: usize) -> Range<usize> {
    page.start.min(length)..page.end.min(length)
}

impl Graph {
    /// The objects at those positions of a list. Each node that it names must be 0 or in the graph.
    pub fn page(&self, listing: &Listing, page: Range<usize>) -> Result<Page> {
        let dominance = self.dominance()?;
        let plain = |(length, nodes): (usize, Vec<Node>)| {
            (length, nodes.into_iter().map(|node| self.hop(None, node)).collect())
        };
        let (length, hops): (usize, Vec<Hop>) = match *listing {
            Listing::One(node) => plain((1, vec![node])),
            Listing::Dominated(node) => {
                let children = dominance.children.at(node).iter().copied();
                plain(self.most_retained(dominance, listing, children, &page)?)
            }
            Listing::Instances(ref target) => {
                plain(self.most_retained(dominance, listing, self.instances_of(target), &page)?)
            }
            Listing::References(node) => {
                let edges = self.edges(node);
                let hop = |edge| {
                    self.hop(Some(Holder::Object(node, self.links[edge])), self.targets[edge])
                };
                (edges.len(), edges.skip(page.start).take(page.len()).map(hop).collect())
            }
            Listing::Referrers(node) => {
                let edges = self.referrers()?.at(node);
                let starts = &self.first[..=self.objects.len()];
                let hop = |&edge: &u32| {
                    let holder = starts.partition_point(|&start| start <= edge) as Node - 1;
                    Hop {
                        via: self.via(holder, self.links[edge as usize]),
                        ..self.hop(None, holder)
                    }
                };
                (edges.len(), edges[within(&page, edges.len())].iter().map(hop).collect())
            }
        };
        let tree = self.tree_of_best_paths()?;
        let listed = |hop: Hop| {
            let (node, texts) = (hop.edge.to, self.texts());
            let (origin, map_key) = match tree.holder(node) {
                Some(Holder::Root(origin)) => (Some(self.origin(origin).clone()), None),
                Some(Holder::Object(entry, link)) => {
                    (None, texts.and_then(|it| it.map_key(entry, link)))
                }
                None => (None, None),
            };
            Listed {
                hop: Hop { map_key: hop.map_key.or(map_key), ..hop },
                bytes: self.bytes(node),
                retained: dominance.retained(node),
                dominated: dominance.children.at(node).len(),
                origin,
            }
        };
        Ok(Page { length, objects: hops.into_iter().map(listed).collect() })
    }

    /// The best path to an object.
    pub fn trace_to(&self, node: Node) -> Result<Trace> {
        let retained = self.dominance()?.retained(node);
        let tracer = Tracer { graph: self, tree: self.tree_of_best_paths()? };
        Ok(tracer.to(node, Tally { count: 1, bytes: self.bytes(node) }, retained))
    }

    /// How many `nodes` there are, and a page of them.
    fn most_retained(
        &self,
        dominance: &Dominance,
        listing: &Listing,
        nodes: impl Iterator<Item = Node> + Clone,
        page: &Range<usize>,
    ) -> Result<(usize, Vec<Node>)> {
        let rank = |node: Node| (Reverse(dominance.retained(node)), node);
        if page.end <= PICKED {
            let (mut best, mut length) = (BinaryHeap::with_capacity(page.end), 0);
            nodes.for_each(|node| {
                length += 1;
                if best.len() < page.end {
                    best.push(rank(node));
                } else if let Some(mut worst) = best.peek_mut().filter(|it| rank(node) < **it) {
                    *worst = rank(node);
                }
            });
            let picked = best.into_sorted_vec().into_iter().skip(page.start);
            return Ok((length, picked.map(|(_, node)| node).collect()));
        }
        let mut kept = self.index.sorted.lock();
        let sorted = match kept
            .iter()
            .position(|(known, _)| known == listing)
            .and_then(|at| kept.remove(at))
        {
            Some((_, sorted)) => sorted,
            None => {
                let mut sorted = Array::dense(nodes.clone().count())?;
                sorted.iter_mut().zip(nodes).for_each(|(place, node)| *place = node);
                sorted.sort_unstable_by_key(|&node| rank(node));
                Arc::new(sorted)
            }
        };
        kept.truncate(KEPT_LISTS - 1);
        kept.push_front((listing.clone(), sorted.clone()));
        Ok((sorted.len(), sorted[within(page, sorted.len())].to_vec()))
    }
}
