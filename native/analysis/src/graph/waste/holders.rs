//! The field that a person would change to get rid of an object: the last on its best path that is
//! no mere part of a collection or a wrapper.

use crate::graph::Node;
use crate::graph::memory::{Array, Result};
use crate::graph::parts::Parts;
use crate::graph::search::{Holder, Tree};
use crate::graph::{Field, Graph, Link, has_prefix};
use crate::jdk;
use rustc_hash::FxHashMap;

/// In place of a holder's number, for what the JVM keeps for itself. Nobody can change that.
const OF_THE_JVM: u32 = 0;

/// By node, a number that is the same for the objects of one field, or of one method's frames.
pub(super) struct Holders(Array<u32>);

#[derive(PartialEq, Eq, Hash)]
enum Name<'g> {
    Field(&'g str, &'g str),
    Root(Option<&'g str>),
}

/// Whether a person would name that field.
pub(super) fn is_named(field: &Field, parts: &Parts) -> bool {
    field.is_static || !parts.has_inner_fields(&field.owner)
}

impl Holders {
    pub(super) fn of(graph: &Graph, tree: &Tree, parts: &Parts) -> Result<Holders> {
        let mut numbers = FxHashMap::default();
        let mut number = |name| {
            let next = numbers.len() as u32 + 1;
            *numbers.entry(name).or_insert(next)
        };
        // By type and link, the holder of what an instance field has. `None` if that is its object's.
        let mut known = FxHashMap::<(u32, Link), Option<u32>>::default();
        let mut holders = Array::<u32>::dense(graph.objects.len())?;
        for &node in tree.reached() {
            holders[node as usize] = match tree.holder(node) {
                Some(Holder::Root(origin)) if graph.origin(origin).thread.is_some() => {
                    number(Name::Root(graph.origin(origin).method.as_deref()))
                }
                Some(Holder::Object(parent, link))
                    if link != Link::JVM || !graph.mirrors.contains_key(&parent) =>
                {
                    let mut own = || match graph.field(parent, link)? {
                        field if has_prefix(&field.owner.name, jdk::BOX_CACHE_PREFIXES) => {
                            Some(OF_THE_JVM)
                        }
                        field if !is_named(field, parts) => None,
                        Field { owner, name, .. } => Some(number(Name::Field(&owner.name, name))),
                    };
                    let own = match link.is_static() {
                        true => own(),
                        false => {
                            *known.entry((graph.objects.kind(parent), link)).or_insert_with(own)
                        }
                    };
                    own.unwrap_or(holders[parent as usize])
                }
                _ => OF_THE_JVM,
            };
        }
        Ok(Holders(holders))
    }

    /// `None` for an object that only the JVM can change.
    pub(super) fn at(&self, node: Node) -> Option<u32> {
        Some(self.0[node as usize]).filter(|&holder| holder != OF_THE_JVM)
    }
}
