//! A visitor that labels each reference with the id of its path.

use super::vm::{LEFT, RIGHT};
use crate::heap::link_at;
use heapstats_analysis::graph::{Link, Origin};
use heapstats_analysis::{Class, ClassIndex, TooManyPairs, Visitor};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How many objects and references had each path, in the order of the paths' words.
pub(crate) struct Seen {
    pub(crate) objects: Vec<(String, u64)>,
    pub(crate) references: Vec<(String, u64)>,
}

#[derive(Default)]
pub(crate) struct Paths {
    /// The words of each path, by its id less one. All threads share them.
    words: Arc<Mutex<Vec<String>>>,
    objects: BTreeMap<u32, u64>,
    references: BTreeMap<u32, u64>,
}

impl Paths {
    /// The default label stands for the empty path.
    fn words_of(&self, id: u32) -> String {
        id.checked_sub(1).map_or(String::new(), |index| self.words.lock()[index as usize].clone())
    }

    fn id_of(&self, path: String) -> u32 {
        let mut words = self.words.lock();
        if !words.contains(&path) {
            words.push(path.clone());
        }
        words.iter().position(|known| *known == path).unwrap() as u32 + 1
    }

    fn rows(&self, counts: &BTreeMap<u32, u64>) -> Vec<(String, u64)> {
        let rows = counts.iter().map(|(&id, &count)| (self.words_of(id), count));
        BTreeMap::from_iter(rows).into_iter().collect()
    }
}

impl Visitor for Paths {
    type Label = u32;
    type Output = Seen;

    const WANTS_REFERENCES: bool = true;

    fn fork(&self) -> Paths {
        Paths { words: self.words.clone(), ..Paths::default() }
    }

    fn root(&mut self, origin: &Origin) -> u32 {
        self.id_of(format!("{:?}", origin.kind))
    }

    fn object(&mut self, path: u32, _: ClassIndex, _: u64) -> u32 {
        *self.objects.entry(path).or_default() += 1;
        path
    }

    fn label(&mut self, holder: u32, link: Link) -> u32 {
        let steps = [(link_at(LEFT), ".left"), (link_at(RIGHT), ".right"), (Link::ELEMENT, "[]")];
        let (_, step) = steps.into_iter().find(|step| step.0 == link).unwrap();
        self.id_of(self.words_of(holder) + step)
    }

    fn reference(&mut self, path: u32, _: ClassIndex, _: ClassIndex, _: u64) {
        *self.references.entry(path).or_default() += 1;
    }

    fn instances(&self) -> u64 {
        self.objects.values().sum()
    }

    fn merge(&mut self, other: Paths) {
        for (all, more) in
            [(&mut self.objects, other.objects), (&mut self.references, other.references)]
        {
            more.into_iter().for_each(|(path, count)| *all.entry(path).or_default() += count);
        }
    }

    fn finish(self, _: &[Option<Arc<Class>>]) -> Result<Seen, TooManyPairs> {
        Ok(Seen { objects: self.rows(&self.objects), references: self.rows(&self.references) })
    }
}
