//! Which primitive arrays have the same elements. That is all that a graph keeps of their contents.

use super::memory::{Array, Result};
use super::{Graph, Key, Node, Stream};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// The hash of an array that has only zeros.
const ZEROS: u64 = 0;

/// In place of an array's node, for one that has only zeros.
const OF_ZEROS: Node = Node::MAX;

fn is_blank(bytes: &[u8]) -> bool {
    // Testing a whole chunk at once lets the compiler use vectors.
    bytes.chunks(64).all(|chunk| chunk.iter().fold(0, |any, byte| any | byte) == 0)
}

/// The hash of the `elements` of an array. With 64 bits, two different arrays among 100 million have
/// the same in one of 4,000 heaps.
#[inline(always)]
pub fn hash_of(elements: &[u8]) -> u64 {
    if is_blank(elements) { ZEROS } else { xxh3_64(elements) }
}

/// As [`hash_of`], for elements that come in parts.
#[derive(Default)]
pub struct PartialHash {
    hasher: Xxh3Default,
    has_any: bool,
}

impl PartialHash {
    /// Takes the next part.
    pub fn add(&mut self, part: &[u8]) {
        self.has_any = self.has_any || !is_blank(part);
        self.hasher.update(part);
    }

    /// The hash of all parts.
    pub fn finish(&self) -> u64 {
        if self.has_any { self.hasher.digest() } else { ZEROS }
    }
}

/// By node, the first of the arrays that are equal to it; 0 if it has no equal.
pub(super) struct Copies(Array<Node>);

impl Copies {
    /// `node` gives the node for a key of the `streams`.
    pub(super) fn of(
        graph: &Graph,
        streams: Vec<Stream>,
        node: impl Fn(Key) -> Option<Node>,
    ) -> Result<Copies> {
        let mut first = Array::<Node>::sparse(graph.objects.len())?;
        let mut all = Array::<[u64; 2]>::dense(streams.iter().map(|it| it.words() / 2).sum())?;
        let mut count = 0;
        for mut words in streams.into_iter().map(Stream::into_words) {
            while let (Some(key), Some(hash)) = (words.next(), words.next()) {
                match (node(key % Stream::MAX_KEYS), hash) {
                    (None, _) => {}
                    (Some(array), ZEROS) => first[array as usize] = OF_ZEROS,
                    (Some(array), _) => {
                        let kind = u64::from(graph.objects.kind(array));
                        all[count] = [hash, kind << Node::BITS | u64::from(array)];
                        count += 1;
                    }
                }
            }
        }
        all[..count].sort_unstable();
        let is_equal =
            |a: &[u64; 2], b: &[u64; 2]| a[0] == b[0] && (a[1] ^ b[1]) >> Node::BITS == 0;
        for equal in all[..count].chunk_by(is_equal).filter(|equal| equal.len() > 1) {
            equal.iter().for_each(|it| first[it[1] as Node as usize] = equal[0][1] as Node);
        }
        Ok(Copies(first))
    }

    pub(super) fn is_zeros(&self, array: Node) -> bool {
        self.0[array as usize] == OF_ZEROS
    }

    /// The first array that is equal to this one, which may be itself.
    pub(super) fn first_equal(&self, array: Node) -> Node {
        Some(self.0[array as usize]).filter(|&it| it != 0 && it != OF_ZEROS).unwrap_or(array)
    }

    /// Writes numbers that serve as hashes, and that say nothing but which arrays are equal.
    pub(super) fn write(&self, stream: &mut Stream) {
        for (array, &first) in (0..).zip(self.0.iter()).filter(|(_, first)| **first != 0) {
            stream.hash(array, if first == OF_ZEROS { ZEROS } else { first.into() });
        }
    }
}

impl Graph {
    /// Whether it knows which arrays are equal.
    pub fn has_compared_arrays(&self) -> bool {
        self.copies.get().is_some()
    }

    /// Learns that from `hashes`, whose keys are this graph's nodes.
    pub fn compare_arrays(&self, hashes: Vec<Stream>) -> Result<()> {
        let copies = Copies::of(self, hashes, |key| Some(key as Node))?;
        self.copies.get_or_init(|| copies);
        Ok(())
    }
}
