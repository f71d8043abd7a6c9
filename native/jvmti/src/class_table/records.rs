//! What the table knows, by id. Nothing here calls the JVM.

use super::UnloadQueue;
use super::watches::Watch;
use heapstats_analysis::{Class, Id, Loader};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Records {
    classes: FxHashMap<Id, Arc<Class>>,
    /// Each with the classes that are unloaded when it is, and no sooner.
    loaders: FxHashMap<Id, (Arc<Loader>, Vec<Id>)>,
    /// By loader and name. A pause that cannot set tags leaves the id of a new array class here.
    arrays: FxHashMap<(Id, Box<str>), Id>,
    pub(super) new_watches: Vec<Watch>,
    /// By the id of the object that each lives as long as.
    pub(super) queues: FxHashMap<Id, Arc<UnloadQueue>>,
    /// During a survey, the classes unloaded since it began: its walk may have counted them.
    pub(super) lingering: Option<FxHashMap<Id, Arc<Class>>>,
}

impl Records {
    pub(super) fn class(&self, id: Id) -> Option<Arc<Class>> {
        self.classes.get(&id).or_else(|| self.lingering.as_ref()?.get(&id)).cloned()
    }

    pub(super) fn loader(&self, id: Id) -> Option<Arc<Loader>> {
        self.loaders.get(&id).map(|(loader, _)| loader.clone())
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = &Arc<Class>> {
        self.classes.values()
    }

    pub(super) fn loaders(&self) -> impl Iterator<Item = &Arc<Loader>> {
        self.loaders.values().map(|(loader, _)| loader)
    }

    /// Returns the record that `id` has from now on: the earlier one, if there is one.
    pub(super) fn add_class(&mut self, id: Id, name: &str, loader: Arc<Loader>) -> Arc<Class> {
        let create = || {
            let class = Class::new(id, name, loader);
            class.count_load();
            if let Some((_, classes)) =
                self.loaders.get_mut(&class.loader.id).filter(|_| !class.is_hidden())
            {
                classes.push(id);
            }
            Arc::new(class)
        };
        self.classes.entry(id).or_insert_with(create).clone()
    }

    /// The id that an array class has or is to get.
    pub(super) fn array_id(&mut self, loader: Id, name: &str, fresh: impl FnOnce() -> Id) -> Id {
        *self.arrays.entry((loader, name.into())).or_insert_with(fresh)
    }

    /// As `array_id`, for one that has been asked for before.
    pub(super) fn known_array(&self, loader: Id, name: &str) -> Option<Id> {
        self.arrays.get(&(loader, name.into())).copied()
    }

    /// As `add_class`.
    pub(super) fn add_loader(&mut self, loader: Loader) -> Arc<Loader> {
        self.loaders.entry(loader.id).or_insert_with(|| (Arc::new(loader), Vec::new())).0.clone()
    }

    /// The collector has freed the object with this id. Hearing so again does nothing.
    pub(super) fn freed(&mut self, id: Id) {
        if let Some(class) = self.classes.remove(&id) {
            class.count_unload();
            if class.is_array() {
                self.arrays.remove(&(class.loader.id, (*class.name).into()));
            }
            self.queues.values().for_each(|queue| queue.push(&class));
            if let Some(lingering) = &mut self.lingering {
                lingering.insert(id, class);
            }
        } else if let Some(queue) = self.queues.remove(&id) {
            queue.close();
        } else if let Some((_, classes)) = self.loaders.remove(&id) {
            classes.into_iter().for_each(|class| self.freed(class));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loader_takes_its_classes_along_and_each_is_reported_once() {
        let mut records = Records::default();
        let queue = Arc::new(UnloadQueue::default());
        records.queues.insert(Id(1), queue.clone());
        let loader = records.add_loader(Loader::new(Id(2), "Loader", "", Some(Id::BOOTSTRAP)));
        (3..6).for_each(|id| _ = records.add_class(Id(id), "Class", loader.clone()));
        [4, 2, 3, 2].into_iter().for_each(|id| records.freed(Id(id)));

        assert_eq!(queue.take().iter().map(|class| class.id.0).collect::<Vec<_>>(), [4, 3, 5]);
    }

    #[test]
    fn a_class_freed_during_a_survey_keeps_its_name_but_is_no_longer_listed() {
        let mut records = Records::default();
        let loader = Arc::new(Loader::bootstrap());
        records.add_class(Id(1), "Early", loader.clone());
        records.add_class(Id(2), "Late", loader.clone());
        records.freed(Id(1));
        records.lingering = Some(FxHashMap::default());
        records.freed(Id(2));

        assert!(records.class(Id(1)).is_none());
        assert_eq!(&*records.class(Id(2)).unwrap().name, "Late");
        assert_eq!(records.classes().count(), 0);
        assert_eq!((loader.class_count(), loader.unloaded_class_count()), (0, 2));
    }
}
