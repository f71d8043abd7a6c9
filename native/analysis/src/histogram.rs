//! Instances and bytes by class.

use crate::{Class, ClassCount, ClassIndex, Counts, Tally, TooManyPairs, Visitor, jdk};
use std::sync::Arc;

/// Counts instances and bytes by class.
#[derive(Default)]
pub struct Histogram {
    tallies: Vec<Tally>,
}

impl Histogram {
    /// The bytes of all objects that it was given.
    pub fn bytes(&self) -> u64 {
        self.tallies.iter().map(|tally| tally.bytes).sum()
    }

    #[inline(always)]
    fn add(&mut self, index: usize, tally: Tally) {
        match self.tallies.get_mut(index) {
            // Without the check the two sums are added as a vector, which takes more instructions.
            Some(sum) => {
                sum.count = sum.count.strict_add(tally.count);
                sum.bytes += tally.bytes;
            }
            None => self.grow_to(index, tally),
        }
    }

    #[cold]
    fn grow_to(&mut self, index: usize, tally: Tally) {
        self.tallies.resize(index, Tally::default());
        self.tallies.push(tally);
    }
}

impl Visitor for Histogram {
    type Label = ();
    type Output = Counts;

    const WANTS_REFERENCES: bool = false;

    #[inline(always)]
    fn object(&mut self, (): (), class: ClassIndex, bytes: u64) {
        self.add(class.0 as usize, Tally { count: 1, bytes });
    }

    fn reference(&mut self, (): (), _: ClassIndex, _: ClassIndex, _: u64) {}

    fn instances(&self) -> u64 {
        self.tallies.iter().map(|tally| tally.count).sum()
    }

    fn merge(&mut self, other: Self) {
        for (index, tally) in other.tallies.into_iter().enumerate() {
            self.add(index, tally);
        }
    }

    fn finish(self, classes: &[Option<Arc<Class>>]) -> Result<Counts, TooManyPairs> {
        let rows = self.tallies.into_iter().zip(classes).filter_map(|(tally, class)| {
            let class = class.as_ref().filter(|class| tally.count > 0 && !is_filler(class))?;
            Some(ClassCount { class: class.clone(), tally })
        });
        let mut classes: Vec<_> = rows.collect();
        classes.sort_unstable_by(|a, b| {
            let by_name = || (&a.class.name, a.class.id).cmp(&(&b.class.name, b.class.id));
            b.tally.bytes.cmp(&a.tally.bytes).then_with(by_name)
        });
        Ok(Counts { classes, references: None })
    }
}

/// From JDK 19 on, the objects that a collector pads gaps with have classes of their own.
fn is_filler(class: &Class) -> bool {
    jdk::FILLERS.iter().any(|name| class.is_bootstrap(name))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::{Id, Loader};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    pub(crate) fn classes(names: &[&str]) -> Vec<Option<Arc<Class>>> {
        let loader = Arc::new(Loader::bootstrap());
        let class =
            |(id, name): (u64, &&str)| Some(Arc::new(Class::new(Id(id), name, loader.clone())));
        (0..).zip(names).map(class).collect()
    }

    #[test]
    fn fillers_and_unnamed_classes_are_left_out() {
        let mut classes = classes(&["A", "[Ljdk.internal.vm.FillerElement;", "B", "Unused"]);
        classes[2] = None;
        let mut histogram = Histogram::default();
        (0..3).for_each(|index| histogram.object((), ClassIndex(index), 16));

        let rows = histogram.finish(&classes).unwrap().classes;
        assert_eq!(rows.iter().map(|row| &*row.class.name).collect::<Vec<_>>(), ["A"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_split_among_threads_gives_the_plain_sums_with_most_bytes_first(
            objects in prop::collection::vec((0..3usize, 0..5u32, 1..1000u64), 0..200)
        ) {
            let mut threads: [Histogram; 3] = Default::default();
            for &(thread, class, bytes) in &objects {
                threads[thread].object((), ClassIndex(class), bytes);
            }
            let mut all = Histogram::default();
            threads.into_iter().for_each(|thread| all.merge(thread));

            let rows = all.finish(&classes(&["A", "B", "C", "D", "E"])).unwrap().classes;
            prop_assert!(rows.is_sorted_by(|a, b| a.tally.bytes >= b.tally.bytes));
            prop_assert_eq!(rows.iter().map(|row| row.tally.count).sum::<u64>(), objects.len() as u64);
            for row in rows {
                let own = objects.iter().filter(|object| u64::from(object.1) == row.class.id.0);
                prop_assert_eq!(row.tally.bytes, own.map(|object| object.2).sum::<u64>());
            }
        }
    }
}
