//! A copy of the object graph, and what is computed from it. Nothing here recurses.
//!
//! | step | module |
//! |---|---|
//! | an engine writes down what it meets, in any order | `log`, `stream` |
//! | that becomes arrays, indexed by object | `build`, `passes`, `numbering`, `objects`, `fields`, `pathless` |
//! | they are in memory, or on disk if that is short, and threads share the work | `memory`, `space`, `parallel` |
//! | a log on its way to a file | `unbuild`, `packing` |
//! | the little that is known of what is in the objects | `copies`, `contents` |
//! | what only these objects keep alive | `retained`, `counts`, `soft`, `pending`, `dominators`, `weights`, `groups` |
//! | the best path to each object, and which paths are alike | `search`, `shapes` |
//! | which objects are collections, and which are their pieces | `parts` |
//! | the answers | `holders`, `cuts`, `merged`, `suspects`, `growth`, `waste`, each as a `trace` |
//! | single objects, and totals, each within a moment | `explorer` |
//! | the questions, in the terms of a caller | `queries`, `profile` |

mod build;
mod contents;
mod copies;
mod counts;
mod cuts;
mod dominators;
mod explorer;
mod fields;
#[cfg(test)]
mod fixture;
mod groups;
mod growth;
mod holders;
mod log;
mod memory;
mod merged;
mod numbering;
mod objects;
mod packing;
mod parallel;
mod parts;
mod passes;
mod pathless;
mod pending;
mod profile;
mod queries;
mod retained;
mod search;
mod shapes;
mod soft;
mod space;
mod stream;
mod suspects;
mod trace;
mod unbuild;
mod waste;
mod weights;

pub use contents::{Contents, EXCERPT_BYTES, LoggedExcerpts, NUMBER_FIELDS, NumberField, Texts};
pub use copies::{PartialHash, hash_of};
pub use cuts::Edge;
pub use explorer::{Grouping, Listed, Listing, Page, Subject, Total};
pub use fields::{Field, FieldSource};
pub use groups::Group;
pub use growth::Footprint;
pub use log::{GraphLog, LoggedClass, Origin, RootKind};
pub use memory::NoMemory;
pub use packing::{Packer, unpack};
pub use parallel::in_parallel;
pub use pathless::Kept;
pub use queries::{Finding, Target};
pub use search::Ignored;
pub use space::Space;
pub use stream::{Key, Link, Reserve, Stream};
pub use suspects::Pile;
pub use trace::{Hop, Trace, Via, WeakKey};
pub use waste::WasteKind;

use crate::{Class, Id, Loader, Tally};
use fields::FieldTable;
use memory::Array;
use objects::Objects;
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// An object's number in one graph. 0 is no object, and stands for all roots together.
pub type Node = u32;

/// Sizes are kept in words of this many bytes, as every object is aligned to that.
const WORD: u64 = 8;

/// The objects that were reachable at one moment, with the names of their classes and fields. It
/// needs no JVM.
pub struct Graph {
    objects: Objects,
    /// By node, where its references start in `targets` and `links`.
    first: Array<u32>,
    targets: Array<Node>,
    links: Array<Link>,
    /// Each weak reference with its referent, sorted by the reference.
    referents: Vec<(Node, Node)>,
    /// Each root with a position in `origins`. The kinds that are easiest to break come first.
    roots: Vec<(Node, u32)>,
    origins: Vec<Origin>,
    types: Vec<Type>,
    /// For each `Class` object, a position in `types`.
    mirrors: FxHashMap<Node, u32>,
    loaders: FxHashMap<Node, Arc<Loader>>,
    /// The objects that the caller asked about, where they were reached.
    wanted: Vec<Option<Node>>,
    total: OnceLock<Tally>,
    copies: OnceLock<copies::Copies>,
    /// Only a graph that shows keys has them.
    contents: Option<Arc<dyn Contents>>,
    index: explorer::Index,
}

/// Whether `name` begins with one of `prefixes`.
fn has_prefix(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// A class, as the graph knows it.
struct Type {
    class: Option<Arc<Class>>,
    fields: FieldTable,
    /// A number that is the same for all classes of one name, whichever their loader.
    name: u32,
    mirror: Node,
    /// The `Class` object that each instance keeps alive; 0 if that is a root anyway.
    held: Node,
}

impl Graph {
    /// The most native memory that a graph of this size takes, with any analysis.
    pub fn bytes_for(objects: u64, references: u64) -> u64 {
        40 * objects + 14 * references
    }

    /// The native memory that it takes before any analysis.
    pub fn own_bytes(&self) -> usize {
        8 * self.objects.len() + 6 * self.targets.len()
    }

    /// All its objects.
    pub fn total(&self) -> Tally {
        *self.total.get_or_init(|| self.tally(self.nodes()))
    }

    /// The count and the own bytes of `nodes`.
    pub fn tally(&self, nodes: impl Iterator<Item = Node>) -> Tally {
        let mut tally = Tally::default();
        nodes.for_each(|node| tally += Tally { count: 1, bytes: self.bytes(node) });
        tally
    }

    /// The names of the threads that are roots.
    pub fn threads(&self) -> impl Iterator<Item = &str> {
        let threads = self.origins.iter().filter(|origin| origin.kind == RootKind::Thread);
        threads.filter_map(|origin| origin.thread.as_deref())
    }

    /// The object of the loader with that id, if it was reached.
    pub fn loader(&self, id: Id) -> Option<Node> {
        self.loaders.iter().find(|(_, loader)| loader.id == id).map(|(&node, _)| node)
    }

    /// The instances of the classes that pass `test`.
    pub fn instances(&self, test: impl Fn(&Class) -> bool) -> impl Iterator<Item = Node> + Clone {
        self.of_types(self.types.iter().map(|it| it.class.as_deref().is_some_and(&test)).collect())
    }

    fn of_types(&self, passed: Arc<[bool]>) -> impl Iterator<Item = Node> + Clone {
        self.nodes().filter(move |&node| passed[self.objects.kind(node) as usize])
    }

    fn nodes(&self) -> std::ops::Range<Node> {
        1..self.objects.len() as Node
    }

    #[inline(always)]
    fn bytes(&self, node: Node) -> u64 {
        self.objects.bytes(node)
    }

    #[inline(always)]
    fn kind(&self, node: Node) -> &Type {
        &self.types[self.objects.kind(node) as usize]
    }

    fn class_name(&self, node: Node) -> &str {
        self.kind(node).class.as_ref().map_or("", |class| &class.name)
    }

    /// The class that `node` is the `Class` object of.
    fn mirrored(&self, node: Node) -> Option<&Arc<Class>> {
        self.types[*self.mirrors.get(&node)? as usize].class.as_ref()
    }

    fn referent(&self, reference: Node) -> Option<Node> {
        let found = self.referents.binary_search_by_key(&reference, |&(node, _)| node);
        found.ok().map(|position| self.referents[position].1)
    }

    fn origin(&self, position: u32) -> &Origin {
        &self.origins[position as usize]
    }

    #[inline(always)]
    fn edges(&self, node: Node) -> std::ops::Range<usize> {
        self.first[node as usize] as usize..self.first[node as usize + 1] as usize
    }

    /// Readies the cache for [`Graph::held`] of the `upcoming` nodes. Each of its two steps needs
    /// what the one before has fetched, so it is taken some nodes later.
    #[inline(always)]
    fn prefetch_held(&self, upcoming: &[Node]) {
        const AHEAD: usize = 12;
        if let Some(&far) = upcoming.get(2 * AHEAD) {
            self.first.prefetch(far as usize);
            self.objects.prefetch(far);
            let edge = self.first[upcoming[AHEAD] as usize] as usize;
            self.targets.prefetch(edge);
            self.links.prefetch(edge);
        }
    }

    /// All that `node` keeps alive, its class last.
    #[inline(always)]
    fn held(&self, node: Node) -> impl Iterator<Item = (Node, Link)> {
        let (edges, mirror) = (self.edges(node), self.kind(node).held);
        let (targets, links) = (&self.targets[edges.clone()], &self.links[edges]);
        let class = (mirror != 0).then_some((mirror, Link::CLASS));
        targets.iter().copied().zip(links.iter().copied()).chain(class)
    }
}
