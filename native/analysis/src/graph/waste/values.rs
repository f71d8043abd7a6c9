//! Boxes, blank arrays and duplicates.

use super::{Search, Waste, WasteKind};
use crate::graph::Node;

/// A smaller array is not worth making lazily.
const LEAST_BLANK_BYTES: u64 = 64;

/// The flags of an array. It is a string's:
const OF_STRING: u8 = 1;
/// A string that has it has been met:
const IS_MET: u8 = 2;
/// It is the first of its equals, and a string that has one of them has been met:
const TEXT_IS_MET: u8 = 4;
/// It is the first of its equals, and one of them that is no string's has been met:
const EQUAL_IS_MET: u8 = 8;

impl Search<'_> {
    /// Sets a flag, and tells whether it was set before.
    fn had(&mut self, array: Node, flag: u8) -> bool {
        let flags = &mut self.flags[array as usize];
        std::mem::replace(flags, *flags | flag) & flag != 0
    }

    fn array_of(&self, string: Node) -> Option<Node> {
        self.graph.targets[self.graph.edges(string)].first().copied()
    }

    pub(super) fn note_arrays_of_strings(&mut self) {
        for string in self.graph.instances(|class| class.is_bootstrap("java.lang.String")) {
            self.array_of(string).map(|array| self.had(array, OF_STRING));
        }
    }

    /// The number would take the place of the reference to its box.
    pub(super) fn boxed(&self, node: Node, number_bytes: u64) -> Option<Waste> {
        let bytes = (self.graph.bytes(node) + self.layout.reference).checked_sub(number_bytes)?;
        Some(Waste { kind: WasteKind::BoxedNumbers, bytes })
    }

    /// The first string with a text stays. A later one goes, with its array unless that is shared.
    pub(super) fn string(&mut self, string: Node) -> Option<Waste> {
        let (graph, array) = (self.graph, self.array_of(string)?);
        let first = graph.copies.get()?.first_equal(array);
        let own = if self.had(array, IS_MET) { 0 } else { graph.bytes(array) };
        let waste = Waste { kind: WasteKind::DuplicateStrings, bytes: graph.bytes(string) + own };
        self.had(first, TEXT_IS_MET).then_some(waste)
    }

    pub(super) fn primitives(&mut self, array: Node) -> Option<Waste> {
        let (copies, bytes) = (self.graph.copies.get()?, self.graph.bytes(array));
        if self.flags[array as usize] & OF_STRING != 0 {
            None
        } else if copies.is_zeros(array) {
            self.blank(array)
        } else {
            let is_copy = self.had(copies.first_equal(array), EQUAL_IS_MET);
            is_copy.then_some(Waste { kind: WasteKind::DuplicateArrays, bytes })
        }
    }

    /// A collection's table counts with its collection.
    pub(super) fn references(&self, array: Node) -> Option<Waste> {
        (self.graph.edges(array).is_empty() && !self.is_inner(array)).then(|| self.blank(array))?
    }

    fn blank(&self, array: Node) -> Option<Waste> {
        let bytes = self.graph.bytes(array);
        (bytes >= LEAST_BLANK_BYTES).then_some(Waste { kind: WasteKind::ZeroArrays, bytes })
    }
}
