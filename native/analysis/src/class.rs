//! Descriptions of classes and loaders. They hold no JVM object, so they outlive an unload.

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

/// Names one class, loader or other object for the life of a JVM; never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u64);

impl Id {
    /// The bootstrap loader, which has no object.
    pub const BOOTSTRAP: Id = Id(0);
}

/// One class loader instance.
#[derive(Debug)]
pub struct Loader {
    /// Its id.
    pub id: Id,
    /// The name of the loader's own class; empty for the bootstrap loader.
    pub class_name: Box<str>,
    /// The loader that it delegates to; `None` for the bootstrap loader alone.
    pub parent: Option<Id>,
    /// When the class table learned of it.
    pub first_seen: SystemTime,
    name: Mutex<Arc<str>>,
    loaded: AtomicU64,
    unloaded: AtomicU64,
}

impl Loader {
    /// A loader first seen now, with no classes yet.
    pub fn new(id: Id, class_name: &str, name: &str, parent: Option<Id>) -> Self {
        Loader {
            id,
            class_name: class_name.into(),
            parent,
            first_seen: SystemTime::now(),
            name: Mutex::new(name.into()),
            loaded: AtomicU64::new(0),
            unloaded: AtomicU64::new(0),
        }
    }

    /// The record that stands for the bootstrap loader.
    pub fn bootstrap() -> Self {
        Loader::new(Id::BOOTSTRAP, "", "bootstrap", None)
    }

    /// As it was once, with so many classes that were loaded and so many that had been unloaded.
    pub fn as_of(self, first_seen: SystemTime, [loaded, unloaded]: [u64; 2]) -> Self {
        Loader { first_seen, loaded: loaded.into(), unloaded: unloaded.into(), ..self }
    }

    /// Its label if it has one, else the name that it was created with, else nothing.
    pub fn name(&self) -> Arc<str> {
        self.name.lock().clone()
    }

    /// Replaces the name.
    pub fn label(&self, label: &str) {
        *self.name.lock() = label.into();
    }

    /// How many of its classes are loaded now. Array classes do not count.
    pub fn class_count(&self) -> u64 {
        self.loaded.load(Relaxed)
    }

    /// How many of its classes were unloaded. Array classes do not count.
    pub fn unloaded_class_count(&self) -> u64 {
        self.unloaded.load(Relaxed)
    }
}

/// One class of one loader.
#[derive(Debug)]
pub struct Class {
    /// Its id.
    pub id: Id,
    /// As `Class.getName()` gives it.
    pub name: Box<str>,
    /// The loader that defined it.
    pub loader: Arc<Loader>,
    /// Known from the moment that the class is linked. Array classes have none.
    pub hierarchy: OnceLock<Hierarchy>,
    /// For an array of references, the class at the bottom of its dimensions.
    pub element: OnceLock<Arc<Class>>,
}

/// A linked class's place among the types.
#[derive(Debug)]
pub struct Hierarchy {
    /// The superclass, if any, then the interfaces that it declares.
    pub supertypes: Box<[Arc<Class>]>,
    /// Neither abstract nor an interface.
    pub concrete: bool,
    /// The number of fields that it declares if it is an interface, else 0.
    pub interface_fields: u32,
}

impl Class {
    /// A class that is not linked yet.
    pub fn new(id: Id, name: &str, loader: Arc<Loader>) -> Self {
        Class {
            id,
            name: name.into(),
            loader,
            hierarchy: OnceLock::new(),
            element: OnceLock::new(),
        }
    }

    /// Counts this class among its loader's.
    pub fn count_load(&self) {
        if !self.is_array() {
            self.loader.loaded.fetch_add(1, Relaxed);
        }
    }

    /// Moves this class to its loader's unloaded ones.
    pub fn count_unload(&self) {
        if !self.is_array() {
            self.loader.loaded.fetch_sub(1, Relaxed);
            self.loader.unloaded.fetch_add(1, Relaxed);
        }
    }

    /// Whether this is an array class.
    pub fn is_array(&self) -> bool {
        self.name.starts_with('[')
    }

    /// Whether this is a hidden class or an array of one, which can be unloaded before its loader.
    pub fn is_hidden(&self) -> bool {
        self.name.contains('/')
    }

    /// Whether it is linked, and neither abstract nor an interface.
    pub fn is_concrete(&self) -> bool {
        self.hierarchy.get().is_some_and(|hierarchy| hierarchy.concrete)
    }

    /// Whether this is the bootstrap loader's class of that name.
    pub fn is_bootstrap(&self, name: &str) -> bool {
        self.loader.id == Id::BOOTSTRAP && &*self.name == name
    }

    /// Whether it is or extends the bootstrap loader's class of one of these names.
    pub fn is_subtype_of_any(&self, names: &[&str]) -> bool {
        let is_named = |class: &Class| names.iter().any(|name| class.is_bootstrap(name));
        is_named(self) || self.ancestors().into_iter().any(|class| is_named(class))
    }

    /// For an array of references, the name of the class at the bottom of its dimensions.
    pub fn element_name(&self) -> Option<&str> {
        self.name.strip_prefix('[')?.trim_start_matches('[').strip_prefix('L')?.strip_suffix(';')
    }

    /// The name of an array of this class, which must be no array itself.
    pub fn array_name(&self, dimensions: usize) -> String {
        format!("{}L{};", "[".repeat(dimensions), self.name)
    }

    /// The direct supertypes; none until the class is linked.
    pub fn supertypes(&self) -> &[Arc<Class>] {
        self.hierarchy.get().map_or(&[], |hierarchy| &hierarchy.supertypes)
    }

    /// Every supertype at any depth, each once.
    pub fn ancestors(&self) -> Vec<&Arc<Class>> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        let mut pending: Vec<_> = self.supertypes().iter().collect();
        while let Some(class) = pending.pop() {
            if seen.insert(class.id) {
                found.push(class);
                pending.extend(class.supertypes());
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class(id: u64, name: &str, supertypes: &[&Arc<Class>]) -> Arc<Class> {
        let class = Class::new(Id(id), name, Arc::new(Loader::bootstrap()));
        let supertypes = supertypes.iter().copied().cloned().collect();
        class.hierarchy.set(Hierarchy { supertypes, concrete: true, interface_fields: 0 }).unwrap();
        Arc::new(class)
    }

    #[test]
    fn a_diamond_gives_each_ancestor_once() {
        let top = class(1, "Top", &[]);
        let (left, right) = (class(2, "Left", &[&top]), class(3, "Right", &[&top]));
        let bottom = class(4, "Bottom", &[&left, &right]);

        let mut ids: Vec<_> = bottom.ancestors().iter().map(|class| class.id.0).collect();
        ids.sort_unstable();
        assert_eq!(ids, [1, 2, 3]);
    }

    #[test]
    fn only_arrays_of_references_have_an_element_name() {
        assert_eq!(class(1, "[[La.List;", &[]).element_name(), Some("a.List"));
        assert_eq!(class(1, "[[I", &[]).element_name(), None);
        assert_eq!(class(1, "List", &[]).element_name(), None);
    }
}
