//! A graph's objects by class: all, or those that stay when every soft reference is cleared.

use super::memory::{NodeSet, Result};
use super::pending::Pending;
use super::{Graph, Link, Node};
use crate::{ClassIndex, Counts, Histogram, Visitor};

impl Graph {
    /// All its objects, by class.
    pub fn counts(&self) -> Counts {
        let mut histogram = Histogram::default();
        for node in self.nodes() {
            histogram.object((), ClassIndex(self.objects.kind(node)), self.bytes(node));
        }
        self.named(histogram)
    }

    fn named(&self, histogram: Histogram) -> Counts {
        histogram.finish(&self.classes()).expect("a histogram has no pairs")
    }

    /// The objects that the roots lead to through no soft reference, by class.
    pub fn strongly_held(&self) -> Result<Counts> {
        let mut reached = NodeSet::new(self.objects.len())?;
        let mut reach = |pending: &mut Pending, node: Node| {
            if reached.insert(node) {
                pending.add(node);
            }
        };
        let (pending, mut histogram) =
            (&mut Pending::new(self.objects.len())?, Histogram::default());
        self.roots.iter().for_each(|&(root, _)| reach(pending, root));
        pending.drain(|pending, node| {
            histogram.object((), ClassIndex(self.objects.kind(node)), self.bytes(node));
            let strong = self.held(node).filter(|&(held, link)| held != 0 && link != Link::SOFT);
            strong.for_each(|(held, _)| reach(pending, held));
        });
        Ok(self.named(histogram))
    }
}
