//! What each class and each reference is to the structure that it is in.

use crate::graph::{Graph, Link, Node, has_prefix};
use crate::structure::Collections;
use crate::{Class, jdk};

/// What the instances of a class are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// A map or a collection.
    Collection,
    /// A piece of one, such as a node.
    Piece,
    /// An array of references.
    Array,
    /// It only wraps a value, as a soft reference does.
    Wrapper,
    /// Anything else: something that a structure has in it.
    Content,
}

/// What a collection has an object as.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Role {
    Key,
    Value,
    Element,
}

pub(super) struct Parts<'g> {
    graph: &'g Graph,
    collections: Collections<'g>,
    /// By type.
    parts: Vec<Part>,
    /// By type and then by the number of a link.
    roles: Vec<Box<[Option<Role>]>>,
}

impl<'g> Parts<'g> {
    pub(super) fn new(graph: &'g Graph) -> Self {
        let collections = Collections::among(graph.types.iter().filter_map(|it| it.class.as_ref()));
        let part = |class: &Class| {
            if class.is_array() {
                let is_primitive = class.name.len() == 2;
                if is_primitive { Part::Content } else { Part::Array }
            } else if collections.has_part(&class.name) {
                let is_whole = class.is_subtype_of_any(jdk::COLLECTION_TYPES);
                if is_whole { Part::Collection } else { Part::Piece }
            } else if jdk::THREAD_LOCAL_ENTRIES.contains(&&*class.name) {
                Part::Piece
            } else if has_prefix(&class.name, jdk::WRAPPER_PREFIXES) {
                Part::Wrapper
            } else {
                Part::Content
            }
        };
        let parts: Vec<_> =
            graph.types.iter().map(|it| it.class.as_deref().map_or(Part::Content, part)).collect();
        let roles = graph.types.iter().zip(&parts).map(|(kind, part)| {
            let fields = kind.fields.iter().filter(|(_, field)| !field.is_static);
            let fields = fields.take_while(|_| matches!(part, Part::Collection | Part::Piece));
            fields.map(|(_, field)| role_of(&field.name)).collect()
        });
        Parts { graph, roles: roles.collect(), collections, parts }
    }

    #[inline(always)]
    pub(super) fn of(&self, node: Node) -> Part {
        self.parts[self.graph.objects.kind(node) as usize]
    }

    pub(super) fn of_type(&self, position: usize) -> Part {
        self.parts[position]
    }

    /// `None` unless a collection or an array has something in it by that link.
    #[inline(always)]
    pub(super) fn role(&self, holder: Node, link: Link) -> Option<Role> {
        match link.number() {
            Some(number) => *self.roles[self.graph.objects.kind(holder) as usize].get(number)?,
            None => (link == Link::ELEMENT).then_some(Role::Element),
        }
    }

    /// Whether a person would not name the instance fields that this class declares.
    pub(super) fn has_inner_fields(&self, class: &Class) -> bool {
        self.collections.has_inner_fields(&class.name)
    }
}

fn role_of(field: &str) -> Option<Role> {
    let roles = [
        (jdk::KEY_FIELDS, Role::Key),
        (jdk::VALUE_FIELDS, Role::Value),
        (jdk::ELEMENT_FIELDS, Role::Element),
    ];
    roles.into_iter().find(|(names, _)| names.contains(&field)).map(|(_, role)| role)
}
