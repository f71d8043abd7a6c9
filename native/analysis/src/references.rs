//! A histogram, and the references between its classes.

use crate::{Class, ClassIndex, Counts, Histogram, ReferenceCount, Tally, Visitor};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::sync::Arc;

/// Large applications have some tens of thousands of pairs.
const MAX_PAIRS: usize = 1_000_000;
const RECENT_BITS: u32 = 12;

/// The heap has more pairs of classes than a snapshot may hold.
#[derive(Debug, thiserror::Error)]
#[error(
    "More than {MAX_PAIRS} pairs of classes refer to each other, which is the limit. \
     Take the snapshot without withReferences()."
)]
pub struct TooManyPairs;

/// Counts objects by class, and references by the pair of classes at their ends.
pub struct References {
    histogram: Histogram,
    /// A cache in front of `pairs`. Each slot has the last pair that hashed to it, with the part of
    /// its tally that is not yet in `pairs`.
    recent: Box<[(u64, Tally); 1 << RECENT_BITS]>,
    pairs: FxHashMap<u64, Tally>,
    overflowed: bool,
}

impl Default for References {
    fn default() -> References {
        let recent = vec![Default::default(); 1 << RECENT_BITS].try_into().expect("that length");
        let (histogram, pairs) = Default::default();
        References { histogram, recent, pairs, overflowed: false }
    }
}

impl References {
    fn add(&mut self, (pair, tally): (u64, Tally)) {
        if let Some(sum) = self.pairs.get_mut(&pair) {
            *sum += tally;
        } else if self.pairs.len() < MAX_PAIRS && self.pairs.try_reserve(1).is_ok() {
            self.pairs.insert(pair, tally);
        } else {
            self.overflowed = true;
        }
    }

    #[cold]
    #[inline(never)]
    fn replace(&mut self, slot: usize, pair: u64) {
        let old = std::mem::replace(&mut self.recent[slot], (pair, Tally::default()));
        if old.1.count > 0 {
            self.add(old);
        }
    }

    fn flush(&mut self) {
        (0..self.recent.len()).for_each(|slot| self.replace(slot, 0));
    }
}

impl Visitor for References {
    type Label = ();
    type Output = Counts;

    const WANTS_REFERENCES: bool = true;

    #[inline(always)]
    fn object(&mut self, (): (), class: ClassIndex, bytes: u64) {
        self.histogram.object((), class, bytes);
    }

    #[inline(always)]
    fn reference(&mut self, (): (), from: ClassIndex, to: ClassIndex, target_bytes: u64) {
        let pair = u64::from(from.0) << 32 | u64::from(to.0);
        let slot = (pair.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - RECENT_BITS)) as usize;
        if self.recent[slot].0 != pair {
            self.replace(slot, pair);
        }
        self.recent[slot].1 += Tally { count: 1, bytes: target_bytes };
    }

    fn instances(&self) -> u64 {
        self.histogram.instances()
    }

    fn merge(&mut self, mut other: Self) {
        other.flush();
        self.histogram.merge(other.histogram);
        self.overflowed |= other.overflowed;
        other.pairs.into_iter().for_each(|entry| self.add(entry));
    }

    fn finish(mut self, classes: &[Option<Arc<Class>>]) -> Result<Counts, TooManyPairs> {
        self.flush();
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
        one.object((), A, 16);
        two.object((), B, 24);
        one.reference((), A, B, 24);
        two.reference((), A, B, 24);
        two.reference((), B, A, 16);
        two.reference((), B, ClassIndex(2), 99);
        one.merge(two);

        let rows = one.finish(&classes(&["A", "B", "Uncounted"])).unwrap().references.unwrap();
        let rows: Vec<_> =
            rows.iter().map(|row| (row.from, row.to, row.tally.count, row.tally.bytes)).collect();
        assert_eq!(rows, [(Id(0), Id(1), 2, 48), (Id(1), Id(0), 1, 16)]);
    }

    #[test]
    fn too_many_pairs_give_an_error_and_no_partial_result() {
        let mut references = References::default();
        (0..=MAX_PAIRS as u32).for_each(|to| references.reference((), A, ClassIndex(to), 16));
        let mut all = References::default();
        all.merge(references);

        assert!(all.finish(&[]).is_err());
    }
}
