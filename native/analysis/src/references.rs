//! A histogram, and the references between its classes.

use crate::{Class, ClassIndex, Counts, Histogram, ReferenceCount, Tally, Visitor};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::sync::Arc;

/// Large applications have some tens of thousands of pairs.
const MAX_PAIRS: usize = 1_000_000;

/// The heap has more pairs of classes than a snapshot may hold.
#[derive(Debug, thiserror::Error)]
#[error(
    "More than {MAX_PAIRS} pairs of classes refer to each other, which is the limit. \
     Take the snapshot without withReferences()."
)]
pub struct TooManyPairs;

/// Counts objects by class, and references by the pair of classes at their ends.
#[derive(Default)]
pub struct References {
    histogram: Histogram,
    pairs: FxHashMap<u64, Tally>,
    overflowed: bool,
}

impl References {
    /// How many objects it was given.
    pub fn instances(&self) -> u64 {
        self.histogram.instances()
    }
    #[inline(always)]
    fn add(&mut self, pair: u64, tally: Tally) {
        match self.pairs.get_mut(&pair) {
            Some(sum) => *sum += tally,
            None => self.insert(pair, tally),
        }
    }

    #[cold]
    fn insert(&mut self, pair: u64, tally: Tally) {
        if self.pairs.len() < MAX_PAIRS && self.pairs.try_reserve(1).is_ok() {
            self.pairs.insert(pair, tally);
        } else {
            self.overflowed = true;
        }
    }
}

impl Visitor for References {
    const WANTS_REFERENCES: bool = true;

    #[inline(always)]
    fn object(&mut self, class: ClassIndex, bytes: u64) {
        self.histogram.object(class, bytes);
    }

    #[inline(always)]
    fn reference(&mut self, from: ClassIndex, to: ClassIndex, target_bytes: u64) {
        self.add(
            u64::from(from.0) << 32 | u64::from(to.0),
            Tally { count: 1, bytes: target_bytes },
        );
    }

    fn merge(&mut self, other: Self) {
        self.histogram.merge(other.histogram);
        self.overflowed |= other.overflowed;
        for (pair, tally) in other.pairs {
            self.add(pair, tally);
        }
    }

    fn finish(self, classes: &[Option<Arc<Class>>]) -> Result<Counts, TooManyPairs> {
        if self.overflowed {
            return Err(TooManyPairs);
        }
        let rows = self.histogram.finish(classes)?.classes;
        let counted: FxHashSet<_> = rows.iter().map(|row| row.class.id).collect();
        let id = |index: u32| {
            Some(classes.get(index as usize)?.as_ref()?.id).filter(|id| counted.contains(id))
        };
        let pairs = self.pairs.into_iter().filter_map(|(pair, tally)| {
            Some(ReferenceCount { from: id((pair >> 32) as u32)?, to: id(pair as u32)?, tally })
        });
        let mut references: Vec<_> = pairs.collect();
        references.sort_unstable_by_key(|row| (Reverse(row.tally.bytes), row.from, row.to));
        Ok(Counts { classes: rows, references: Some(references) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Id;
    use crate::histogram::tests::classes;

    const A: ClassIndex = ClassIndex(0);
    const B: ClassIndex = ClassIndex(1);

    #[test]
    fn pairs_have_a_direction_and_add_up_over_threads() {
        let (mut one, mut two) = (References::default(), References::default());
        one.object(A, 16);
        two.object(B, 24);
        one.reference(A, B, 24);
        two.reference(A, B, 24);
        two.reference(B, A, 16);
        two.reference(B, ClassIndex(2), 99);
        one.merge(two);

        let rows = one.finish(&classes(&["A", "B", "Uncounted"])).unwrap().references.unwrap();
        let rows: Vec<_> =
            rows.iter().map(|row| (row.from, row.to, row.tally.count, row.tally.bytes)).collect();
        assert_eq!(rows, [(Id(0), Id(1), 2, 48), (Id(1), Id(0), 1, 16)]);
    }

    #[test]
    fn too_many_pairs_give_an_error_and_no_partial_result() {
        let mut references = References::default();
        (0..=MAX_PAIRS as u32).for_each(|to| references.reference(A, ClassIndex(to), 16));
        let mut all = References::default();
        all.merge(references);

        assert!(all.finish(&[]).is_err());
    }
}
