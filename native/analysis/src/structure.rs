//! Tells the classes that only make up a structure, such as a map and its nodes, from those whose
//! fields a person would name.

use crate::{Class, Id, jdk};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The names of the classes that are maps, collections or entries of a map.
pub(crate) struct Collections<'c>(FxHashSet<&'c str>);

impl<'c> Collections<'c> {
    pub(crate) fn among(classes: impl Iterator<Item = &'c Arc<Class>>) -> Self {
        let mut known = FxHashMap::default();
        classes.for_each(|class| _ = is_collection(class, &mut known));
        Collections(known.into_values().flatten().collect())
    }

    /// Whether the class of that name is a collection, or is nested in one.
    pub(crate) fn has_part(&self, name: &str) -> bool {
        let outer = name.split('$').next().unwrap_or(name);
        [name, outer].iter().any(|name| self.0.contains(name))
    }

    /// Whether the instance fields that this class declares are mere parts of a structure.
    pub(crate) fn has_inner_fields(&self, name: &str) -> bool {
        self.has_part(name) || jdk::WRAPPER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    }
}

fn is_collection<'c>(class: &'c Class, known: &mut FxHashMap<Id, Option<&'c str>>) -> bool {
    if let Some(name) = known.get(&class.id) {
        return name.is_some();
    }
    let mut is_one = [jdk::COLLECTION_TYPES, jdk::ENTRY_TYPES]
        .iter()
        .any(|names| names.iter().any(|name| class.is_bootstrap(name)));
    // Each supertype is asked, as a class may be nested in one that has no instances itself.
    class.supertypes().iter().for_each(|it| is_one |= is_collection(it, known));
    known.insert(class.id, is_one.then_some(&class.name));
    is_one
}

/// A thread's name with N in place of each number, so that the threads of a pool have one name. A
/// word of hexadecimal digits is a number if one of them is decimal.
pub(crate) fn name_of_like_threads(name: &str) -> String {
    let mut like = String::new();
    for word in
        name.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric())
    {
        if word.iter().all(u8::is_ascii_hexdigit) && word.iter().any(u8::is_ascii_digit) {
            like.push('N');
            continue;
        }
        for run in word.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            like +=
                &if run[0].is_ascii_digit() { "N".into() } else { String::from_utf8_lossy(run) };
        }
    }
    like
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threads_of_a_pool_have_one_name() {
        for (name, like) in [
            ("pool-12-thread-3", "pool-N-thread-N"),
            ("worker17", "workerN"),
            ("client 9f3a77c0 feed", "client N feed"),
            ("Empfänger", "Empfänger"),
        ] {
            assert_eq!(name_of_like_threads(name), like);
        }
    }
}
