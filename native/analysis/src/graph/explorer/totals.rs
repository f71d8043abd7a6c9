//! The whole heap, summed by class, package, loader or thread.

use super::lazily;
use crate::graph::memory::Result;
use crate::graph::{Graph, Node};
use crate::{Class, Id, Loader, Tally};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::hash::Hash;
use std::sync::Arc;

/// What objects are summed by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// The name of their class.
    Class,
    /// The package of their class. A `Class` object counts for the class that it stands for.
    Package,
    /// Likewise the loader of their class. A loader counts for itself.
    Loader,
    /// The thread that alone keeps them alive.
    Thread,
}

impl Grouping {
    pub(super) const ALL: [Grouping; 4] =
        [Grouping::Class, Grouping::Package, Grouping::Loader, Grouping::Thread];
}

/// What one total is of.
#[derive(Clone)]
pub enum Subject {
    /// A class as `Class.getName()` gives it, a package or a thread.
    Name(Arc<str>),
    /// A loader.
    Loader(Arc<Loader>),
}

/// The objects of one group.
pub struct Total {
    /// Whose they are.
    pub subject: Subject,
    /// Their count and their own bytes.
    pub own: Tally,
    /// Their bytes, and those of all that any one of them dominates.
    pub retained: u64,
}

fn package_of(class: &Class) -> &str {
    class.element_name().unwrap_or(&class.name).rsplit_once('.').map_or("", |(package, _)| package)
}

/// Numbers the subjects as they come. The first stands for objects of no known class.
struct Numbers<K> {
    known: FxHashMap<K, u32>,
    subjects: Vec<Subject>,
}

impl<K: Hash + Eq> Numbers<K> {
    fn new() -> Self {
        Numbers { known: FxHashMap::default(), subjects: vec![Subject::Name("(unknown)".into())] }
    }

    fn of(&mut self, key: K, subject: impl FnOnce() -> Subject) -> u32 {
        *self.known.entry(key).or_insert_with(|| {
            self.subjects.push(subject());
            self.subjects.len() as u32 - 1
        })
    }
}

impl Graph {
    /// Most retained first.
    pub fn totals(&self, grouping: Grouping) -> Result<&[Total]> {
        let make = || {
            let mut totals = match grouping {
                Grouping::Class => self.by_name(|class| &class.name, false)?,
                Grouping::Package => self.by_name(package_of, true)?,
                Grouping::Loader => self.by_loader()?,
                Grouping::Thread => {
                    let total = |(name, own): (_, Tally)| Total {
                        subject: Subject::Name(name),
                        own,
                        retained: own.bytes,
                    };
                    self.held_by_threads()?.into_iter().map(total).collect()
                }
            };
            totals.retain(|total| total.own.count > 0);
            totals.sort_by_key(|total| Reverse(total.retained));
            Ok(totals)
        };
        lazily(&self.index.totals[grouping as usize], make).map(Vec::as_slice)
    }

    fn by_name(&self, name: fn(&Class) -> &str, with_mirrors: bool) -> Result<Vec<Total>> {
        let mut numbers = Numbers::new();
        let names = self.types.iter().map(|kind| kind.class.as_deref().map(name));
        let number = |name: Option<_>| {
            name.map_or(0, |it: &str| numbers.of(it, || Subject::Name(it.into())))
        };
        let by_type = Vec::from_iter(names.map(number));
        let mirrors = self.mirrors.iter().filter(|_| with_mirrors);
        let special = mirrors.map(|(&node, &kind)| (node, by_type[kind as usize])).collect();
        self.summed(numbers.subjects, &by_type, &special)
    }

    fn by_loader(&self) -> Result<Vec<Total>> {
        let mut numbers = Numbers::<Id>::new();
        let mut number = |it: &Arc<Loader>| numbers.of(it.id, || Subject::Loader(it.clone()));
        let classes = self.types.iter().map(|kind| kind.class.as_ref());
        let by_type = Vec::from_iter(classes.map(|class| class.map_or(0, |it| number(&it.loader))));
        let mirrors = self.mirrors.iter().map(|(&node, &kind)| (node, by_type[kind as usize]));
        let special =
            mirrors.chain(self.loaders.iter().map(|(&node, it)| (node, number(it)))).collect();
        self.summed(numbers.subjects, &by_type, &special)
    }

    /// An object's group is that of its type, unless it is `special`.
    fn summed(
        &self,
        subjects: Vec<Subject>,
        by_type: &[u32],
        special: &FxHashMap<Node, u32>,
    ) -> Result<Vec<Total>> {
        let mut may_be_special = vec![false; by_type.len()];
        special.keys().for_each(|&node| may_be_special[self.objects.kind(node) as usize] = true);
        let sums = self.dominance()?.sums(self, subjects.len(), |node| {
            let kind = self.objects.kind(node) as usize;
            *may_be_special[kind].then(|| special.get(&node)).flatten().unwrap_or(&by_type[kind])
        })?;
        let pairs = subjects.into_iter().zip(sums);
        Ok(pairs
            .map(|(subject, sum)| Total { subject, own: sum.own, retained: sum.retained })
            .collect())
    }
}
