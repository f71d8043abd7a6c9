//! Collections that take far more than their entries need.

use super::{Search, Waste, WasteKind};
use crate::graph::memory::{Result, TryPush};
use crate::graph::parts::Part;
use crate::graph::search::Holder;
use crate::graph::{Link, Node};
use crate::jdk;

const MOST_IN_A_TINY_ONE: u64 = 2;

/// A table is oversized if it has more slots than by default, and this many for each entry. One that
/// has only ever grown has at most 2.7.
const SLOTS_PER_ENTRY: u64 = 4;
const DEFAULT_SLOTS: u64 = 16;

/// A collection with its nodes and tables.
#[derive(Default)]
struct Structure {
    bytes: u64,
    entries: u64,
    /// The size of its largest array.
    table: u64,
}

impl Search<'_> {
    /// Whether the object is a piece of a collection, as the map in a `HashSet` is.
    pub(super) fn is_inner(&self, node: Node) -> bool {
        matches!(self.tree.holder(node), Some(Holder::Object(parent, link))
            if matches!(self.parts.of(parent), Part::Collection | Part::Piece)
                && self.parts.role(parent, link).is_none())
    }

    pub(super) fn collection(&mut self, node: Node) -> Result<Option<Waste>> {
        if self.is_inner(node) {
            return Ok(None);
        }
        let (name, layout) = (self.graph.class_name(node), self.layout);
        let is_map = name.ends_with("Map") || name.ends_with("Hashtable");
        let is_paired = jdk::PAIRED_MAPS.contains(&name);
        let is_hashed = (is_map || name.ends_with("Set")) && !is_paired;
        let Some(Structure { bytes, entries, table }) = self.structure(node, is_hashed)? else {
            return Ok(None);
        };
        // Such a map has two slots for each entry.
        let (used, entries) = (entries, if is_paired { entries.div_ceil(2) } else { entries });
        // The graph has only the table's size, so this is the fewest slots that round up to that.
        let slots = (table + 1)
            .saturating_sub(layout.array_header + layout.alignment)
            .div_ceil(layout.reference);
        let (kind, left) = if entries == 0 {
            (WasteKind::EmptyCollections, 0)
        } else if slots > DEFAULT_SLOTS && slots > SLOTS_PER_ENTRY * used {
            let needed = if is_hashed || is_paired {
                (used * 4).div_ceil(3).next_power_of_two()
            } else {
                used
            };
            (
                WasteKind::OversizedCollections,
                bytes - table + layout.array(needed, layout.reference),
            )
        } else if entries <= MOST_IN_A_TINY_ONE {
            // `List.of` and `Set.of` have two fields for so few. `Map.of` has four, and for two
            // entries a table of eight slots.
            let fields = layout.reference * if is_map { 4 } else { 2 };
            let table = if is_map && entries > 1 { layout.array(8, layout.reference) } else { 0 };
            (WasteKind::TinyCollections, layout.aligned(layout.header + fields) + table)
        } else {
            return Ok(None);
        };
        Ok((bytes > left).then(|| Waste { kind, bytes: bytes - left }))
    }

    /// Follows the pieces whose best paths lead through `collection`. `None` if a piece has a better
    /// path from elsewhere, such as from an iterator, as the entries in it are then unknown.
    fn structure(
        &mut self,
        collection: Node,
        has_nodes_in_table: bool,
    ) -> Result<Option<Structure>> {
        let (graph, mut found) = (self.graph, Structure::default());
        self.pending.clear();
        self.pending.push(collection);
        while let Some(piece) = self.pending.pop() {
            let mut has_entry = false;
            for edge in graph.edges(piece) {
                let (held, link) = (graph.targets[edge], graph.links[edge]);
                if link == Link::ELEMENT && !has_nodes_in_table {
                    found.entries += 1;
                } else if link != Link::ELEMENT && self.parts.role(piece, link).is_some() {
                    has_entry = true;
                } else if matches!(self.parts.of(held), Part::Content | Part::Wrapper) {
                    continue;
                } else if self.tree.is_child(piece, link, held) {
                    self.pending.try_push(held)?;
                } else if (link == Link::ELEMENT || piece == collection)
                    && self.has_entries(held)
                    && !self.is_piece_of(held, collection)
                {
                    return Ok(None);
                }
            }
            found.bytes += graph.bytes(piece);
            found.entries += u64::from(has_entry);
            if self.parts.of(piece) == Part::Array {
                found.table = found.table.max(graph.bytes(piece));
            }
        }
        Ok(Some(found))
    }

    /// False for the empty table that all new lists share.
    fn has_entries(&self, piece: Node) -> bool {
        !self.graph.edges(piece).is_empty()
    }

    /// Whether its best path has come through `collection` within the last few steps. A linked map
    /// reaches its first and last nodes by fields of their own, and from those a few more.
    fn is_piece_of(&self, piece: Node, collection: Node) -> bool {
        let above = |&node: &Node| Some(self.tree.parent(node)).filter(|&it| it != 0);
        std::iter::successors(Some(piece), above).take(6).any(|node| node == collection)
    }
}
