//! Memory that could be saved with no loss, by the field that holds it.
//!
//! Each object is looked at once, in the order of the best paths, and counts for at most one kind.

mod collections;
mod holders;
mod values;

use super::memory::{Array, NoMemory, Result};
use super::parts::{Part, Parts};
use super::search::Tree;
use super::trace::Tracer;
use super::{Finding, Graph, Hop, Node, Pile, Via};
use crate::{Layout, Tally, jdk};
use holders::{Holders, is_named};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

const MAX_FINDINGS: usize = 200;

/// Less is not worth a change.
const LEAST_BYTES: u64 = 1 << 10;

/// The public `Waste.Kind` in Java explains each.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WasteKind {
    EmptyCollections,
    TinyCollections,
    OversizedCollections,
    BoxedNumbers,
    ZeroArrays,
    DuplicateStrings,
    DuplicateArrays,
}

/// What is wrong with one object, and the bytes to gain.
struct Waste {
    kind: WasteKind,
    bytes: u64,
}

/// What the instances of a class may waste.
#[derive(Clone, Copy)]
enum Candidate {
    No,
    Collection,
    /// With the size of the number in it.
    Box(u64),
    String,
    Primitives,
    References,
}

/// The objects of one class that one holder wastes in one way.
#[derive(Default)]
struct Sum {
    tally: Tally,
    gain: u64,
    /// The object with the most to gain, after that gain.
    example: (u64, Node),
}

struct Search<'g> {
    graph: &'g Graph,
    tree: &'g Tree,
    parts: Parts<'g>,
    layout: Layout,
    /// By node, the flags of `values`.
    flags: Array<u8>,
    /// The parts of the collection at hand that are still to be looked at.
    pending: Vec<Node>,
}

impl Candidate {
    fn of(name: &str, part: Part) -> Candidate {
        let boxes = [(jdk::BOXES_OF_2, 2), (jdk::BOXES_OF_4, 4), (jdk::BOXES_OF_8, 8)];
        match boxes.into_iter().find(|(names, _)| names.contains(&name)) {
            Some((_, bytes)) => Candidate::Box(bytes),
            None if name == "java.lang.String" => Candidate::String,
            None if jdk::RESIZABLE_COLLECTIONS.contains(&name) => Candidate::Collection,
            None if part == Part::Array => Candidate::References,
            None if name.starts_with('[') => Candidate::Primitives,
            None => Candidate::No,
        }
    }
}

impl Graph {
    /// The 200 largest, most bytes to gain first. A trace has those as its retained bytes,
    /// and the holder as the hop of its pile.
    /// It has duplicates and primitive arrays of zeros
    /// only if it [has compared its arrays](Graph::has_compared_arrays).
    pub fn waste(&self, layout: Layout) -> Result<Vec<Finding>> {
        let (tree, parts) = (self.tree_of_best_paths()?, Parts::new(self));
        let candidates = Vec::from_iter((0..).zip(&self.types).map(|(position, kind)| {
            let name = kind.class.as_ref().map_or("", |class| &class.name);
            Candidate::of(name, parts.of_type(position))
        }));
        let holders = Holders::of(self, tree, &parts)?;
        let flags = Array::sparse(self.objects.len())?;
        let mut search = Search { graph: self, tree, parts, layout, flags, pending: Vec::new() };
        search.note_arrays_of_strings();

        let mut sums = FxHashMap::<_, Sum>::default();
        for &node in tree.reached() {
            let waste = match candidates[self.objects.kind(node) as usize] {
                Candidate::No => None,
                Candidate::Collection => search.collection(node)?,
                Candidate::Box(bytes) => search.boxed(node, bytes),
                Candidate::String => search.string(node),
                Candidate::Primitives => search.primitives(node),
                Candidate::References => search.references(node),
            };
            let Some((Waste { kind, bytes }, holder)) = waste.zip(holders.at(node)) else {
                continue;
            };
            sums.try_reserve(1).map_err(|_| NoMemory)?;
            let sum = sums.entry((kind, holder, self.kind(node).name)).or_default();
            sum.tally += Tally { count: 1, bytes: self.bytes(node) };
            (sum.gain, sum.example) = (sum.gain + bytes, sum.example.max((bytes, node)));
        }
        let mut sums = Vec::from_iter(sums.into_iter().filter(|(_, sum)| sum.gain >= LEAST_BYTES));
        sums.sort_unstable_by_key(|(key, sum)| (Reverse(sum.gain), *key));
        let tracer = Tracer { graph: self, tree };
        let finding = |((kind, ..), sum): ((_, _, _), Sum)| {
            let trace = tracer.to(sum.example.1, sum.tally, sum.gain);
            let is_holder =
                |hop: &Hop| matches!(&hop.via, Via::Field(it) if is_named(it, &search.parts));
            let pile = Pile {
                hop: trace.hops.iter().rposition(is_holder).unwrap_or(0),
                ..Pile::default()
            };
            Finding { waste: Some(kind), pile: Some(pile), ..trace.into() }
        };
        Ok(sums.into_iter().take(MAX_FINDINGS).map(finding).collect())
    }
}
