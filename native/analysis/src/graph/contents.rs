//! Reads the names of objects and the keys of maps, for the few who ask for them.

use super::memory::{Array, Result};
use super::stream::KEY_BITS;
use super::{Graph, Key, Link, Node, RootKind, Stream};
use crate::jdk;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A longer key or name is cut.
const SHOWN_CHARS: usize = 64;

/// So many bytes of an array are enough to show a key, and to tell whether it is cut.
pub const EXCERPT_BYTES: usize = 2 * (SHOWN_CHARS + 1);

/// A field with a number that the text of a key depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NumberField {
    /// The class of the bootstrap loader that declares it.
    pub class: &'static str,
    /// Its name.
    pub name: &'static str,
    /// Its size.
    pub bytes: usize,
}

impl NumberField {
    /// The number whose `bytes` these are, the highest first.
    pub fn value_of(self, bytes: impl Iterator<Item = u8>) -> i64 {
        let unused = 64 - 8 * self.bytes;
        bytes.fold(0, |sum, byte| sum << 8 | i64::from(byte)) << unused >> unused
    }
}

const STRING: &str = "java.lang.String";
const UUID: &str = "java.util.UUID";

/// It is 1 if a string has two bytes for each character. JDK 8 has no such field.
const CODER: NumberField = NumberField { class: STRING, name: "coder", bytes: 1 };
const UUID_HIGH: NumberField = NumberField { class: UUID, name: "mostSigBits", bytes: 8 };
const UUID_LOW: NumberField = NumberField { class: UUID, name: "leastSigBits", bytes: 8 };

/// All that [`Contents::number`] is asked for.
pub const NUMBER_FIELDS: [NumberField; 6] = [
    CODER,
    UUID_HIGH,
    UUID_LOW,
    NumberField { class: "java.lang.Long", name: "value", bytes: 8 },
    NumberField { class: "java.lang.Integer", name: "value", bytes: 4 },
    NumberField { class: "java.lang.Short", name: "value", bytes: 2 },
];

/// What is in the objects of a graph. Each method gives `None` for what it cannot read.
pub trait Contents: Send + Sync {
    /// At least the first [`EXCERPT_BYTES`] of a `byte[]` or `char[]`, in little-endian order.
    fn elements(&self, array: Node) -> Option<Vec<u8>>;

    /// The value of a field in an instance of its class.
    fn number(&self, object: Node, field: NumberField) -> Option<i64>;
}

/// What an engine has copied of the arrays and the objects that keys may be made of.
pub struct LoggedExcerpts {
    /// They have only [`Stream::excerpt`]s: of an array its elements, and else the whole object.
    pub streams: Vec<Stream>,
    /// Where each field is in its object.
    pub offsets: Vec<(NumberField, usize)>,
}

pub(super) struct Excerpts {
    /// Each excerpt is its length, and then its bytes. The first word belongs to none.
    words: Array<u64>,
    /// By node, a position in `words`.
    starts: Array<u64>,
    offsets: Vec<(NumberField, usize)>,
}

impl Excerpts {
    pub(super) fn new(
        LoggedExcerpts { streams, offsets }: LoggedExcerpts,
        nodes: usize,
        node: impl Fn(Key) -> Option<Node>,
    ) -> Result<Excerpts> {
        let mut words = Array::<u64>::dense(1 + streams.iter().map(Stream::words).sum::<usize>())?;
        let logged = streams.into_iter().flat_map(Stream::into_words);
        words[1..].iter_mut().zip(logged).for_each(|(to, word)| *to = word);
        let (mut starts, mut at) = (Array::sparse(nodes)?, 1);
        while let Some(&head) = words.get(at) {
            node(head % Stream::MAX_KEYS).inspect(|&node| starts[node as usize] = at as u64);
            at += 1 + ((head >> KEY_BITS) as usize).div_ceil(size_of::<u64>());
        }
        Ok(Excerpts { words, starts, offsets })
    }

    fn of(&self, node: Node) -> Option<&[u8]> {
        let start = Some(self.starts[node as usize] as usize).filter(|&start| start != 0)?;
        bytemuck::cast_slice(&self.words[start + 1..])
            .get(..(self.words[start] >> KEY_BITS) as usize)
    }
}

impl Contents for Excerpts {
    fn elements(&self, array: Node) -> Option<Vec<u8>> {
        self.of(array).map(Vec::from)
    }

    fn number(&self, object: Node, field: NumberField) -> Option<i64> {
        let (_, offset) = self.offsets.iter().find(|(known, _)| *known == field)?;
        Some(
            field.value_of(
                self.of(object)?.get(*offset..offset + field.bytes)?.iter().rev().copied(),
            ),
        )
    }
}

fn cut(text: String) -> Box<str> {
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

/// A graph with the contents of its objects.
#[derive(Clone, Copy)]
pub struct Texts<'g> {
    graph: &'g Graph,
    contents: &'g dyn Contents,
}

impl<'g> Texts<'g> {
    /// `contents` must be those of `graph`.
    pub fn new(graph: &'g Graph, contents: &'g dyn Contents) -> Self {
        Texts { graph, contents }
    }

    /// What `holder` has in the first of its fields that has one of those names.
    fn follow(self, holder: Node, names: &[&str], is_static: bool) -> Option<Node> {
        let graph = self.graph;
        let is_named = |&edge: &usize| {
            let field = graph.field(holder, graph.links[edge]);
            field.is_some_and(|it| it.is_static == is_static && names.contains(&&*it.name))
        };
        let is_array = graph.class_name(holder).starts_with('[');
        graph.edges(holder).take_while(|_| !is_array).find(is_named).map(|edge| graph.targets[edge])
    }

    /// The text of a string, or of the `char[]` that older JDKs have for a thread's name.
    fn text(self, node: Node) -> Option<String> {
        let (array, coder) = match self.graph.class_name(node) {
            STRING => (self.follow(node, &["value"], false)?, self.contents.number(node, CODER)),
            "[C" => (node, None),
            _ => return None,
        };
        let bytes = self.contents.elements(array)?;
        if coder == Some(0) {
            return Some(bytes.into_iter().map(char::from).collect());
        }
        let units = bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit));
        Some(String::from_utf16_lossy(&Vec::from_iter(units)))
    }

    fn whole_name(self, node: Node) -> Option<String> {
        self.text(self.follow(node, &["name"], false)?)
    }

    /// What the object has in a field `name`.
    pub(super) fn name(self, node: Node) -> Option<Box<str>> {
        self.whole_name(node).filter(|_| !self.graph.mirrors.contains_key(&node)).map(cut)
    }

    /// The key of a map's entry, if `link` leads to that or to its value.
    pub(super) fn map_key(self, entry: Node, link: Link) -> Option<Box<str>> {
        let field = self.graph.field(entry, link).filter(|field| !field.is_static)?;
        [jdk::KEY_FIELDS, jdk::VALUE_FIELDS]
            .iter()
            .any(|it| it.contains(&&*field.name))
            .then_some(())?;
        let key = self.follow(entry, jdk::KEY_FIELDS, false);
        self.words_for(key.or_else(|| self.graph.referent(entry))?)
    }

    /// Likewise for a map that has each key in an array, just before its value.
    pub(super) fn paired_key(self, array: Node, value: Node) -> Option<Box<str>> {
        let (pairs, _) = self.graph.targets[self.graph.edges(array)].as_chunks::<2>();
        self.words_for(pairs.iter().find(|[_, its]| *its == value)?[0])
    }

    /// A string, a number, or else the object's name.
    pub(super) fn words_for(self, key: Node) -> Option<Box<str>> {
        let number = |field| self.contents.number(key, field);
        let words = match self.graph.class_name(key) {
            STRING => self.text(key)?,
            UUID => {
                let hex = format!("{:016x}{:016x}", number(UUID_HIGH)?, number(UUID_LOW)?);
                [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
            }
            class => {
                match (NUMBER_FIELDS.iter().find(|it| it.class == class), self.graph.mirrored(key))
                {
                    (Some(&field), _) => number(field)?.to_string(),
                    (_, Some(class)) => class.name.to_string(),
                    _ => self.whole_name(key)?,
                }
            }
        };
        Some(cut(words))
    }

    /// The string in the first of these static fields that has one. Each is `its.Class.name`.
    pub fn static_text(self, fields: &[&str]) -> Option<String> {
        fields.iter().filter_map(|field| field.rsplit_once('.')).find_map(|(class, name)| {
            let mut types = self.graph.types.iter();
            let kind =
                types.find(|it| it.class.as_ref().is_some_and(|it| it.is_bootstrap(class)))?;
            self.text(self.follow(kind.mirror, &[name], true)?)
        })
    }

    fn loader_name(self, loader: Node) -> Option<String> {
        let follow = |node, field: &&str| self.follow(node, &[field.rsplit_once('.')?.1], false);
        let context = || self.text(jdk::CONTEXT_NAME_PATH.iter().try_fold(loader, follow)?);
        self.whole_name(loader)
            .or_else(|| Some(format!("webapp /{}", context()?.trim_start_matches('/'))))
    }
}

impl Graph {
    /// Gives the loaders and the threads the names that their objects have. Until then each thread
    /// must have a name that no other has.
    pub fn read_names(&mut self, contents: &dyn Contents) {
        let texts = Texts::new(self, contents);
        for (&node, loader) in &self.loaders {
            texts.loader_name(node).inspect(|name| loader.label(name));
        }
        let threads = self.roots.iter().filter(|root| self.origin(root.1).kind == RootKind::Thread);
        let renamed = |&(node, origin): &(Node, u32)| {
            Some((self.origin(origin).thread.clone()?, Arc::from(texts.whole_name(node)?)))
        };
        let names: FxHashMap<Arc<str>, Arc<str>> = threads.filter_map(renamed).collect();
        for name in self.origins.iter_mut().filter_map(|origin| origin.thread.as_mut()) {
            *name = names.get(name).unwrap_or(name).clone();
        }
    }

    /// From now on its traces and its objects show keys and names.
    pub fn show_keys(&mut self, contents: Arc<dyn Contents>) {
        self.contents = Some(contents);
    }

    /// `None` unless it shows keys.
    pub(super) fn texts(&self) -> Option<Texts<'_>> {
        Some(Texts::new(self, self.contents.as_deref()?))
    }
}
