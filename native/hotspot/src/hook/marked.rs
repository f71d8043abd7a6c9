//! One cycle's count, on its way from the collector's thread to a Java thread.

use super::analysis::{Analysis, AnyVisitor};
use super::names::{Element, Name, Registry};
use crate::Failure;
use heapstats_analysis::{Class, Collection, Id};
use heapstats_jvmti::{Error, Survey};
use rustc_hash::FxHashMap;
use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// What a collector marked in one cycle.
pub struct Marked {
    /// Its place in the order in which cycles began, to compare with [`super::Hooks::begun`].
    pub number: u64,
    /// The cycle, as the JVM's log names it.
    pub collection: Collection,
    /// When the count ended.
    pub taken_at: SystemTime,
    /// What counting added to the collector's pause.
    pub added_pause: Duration,
    /// The whole pause of a full collection; zero for a concurrent cycle.
    pub whole_pause: Duration,
    /// What was run on the marked objects.
    pub analysis: Analysis,
    pub(super) unresolved: Option<Unresolved>,
}

/// A visitor whose result has not been taken, with what it takes to name its classes.
pub(super) struct Unresolved {
    pub(super) visitor: Box<dyn AnyVisitor>,
    pub(super) names: Vec<Name>,
    pub(super) registry: Arc<Registry>,
}

/// Array classes, by their loader and their name.
type Arrays = FxHashMap<(Id, Box<str>), Arc<Class>>;

impl Marked {
    /// Joins the visitor's numbers to the class table's records. `None` if its result is no `T`, or
    /// has been taken before.
    pub fn take_result<T: 'static>(&mut self, survey: &Survey) -> Option<Result<T, Failure>> {
        let Unresolved { visitor, names, registry } =
            self.unresolved.take_if(|_| self.analysis.gives::<T>())?;
        let result = Self::join(survey, visitor, &names, &registry);
        Some(result.map(|any| *any.downcast().expect("the analysis gives a T")))
    }

    fn join(
        survey: &Survey,
        visitor: Box<dyn AnyVisitor>,
        names: &[Name],
        registry: &Registry,
    ) -> Result<Box<dyn Any>, Failure> {
        let resolve = |after_sweep| {
            let arrays = survey.table.classes().into_iter().filter(|class| class.is_array());
            let arrays: Arrays =
                arrays.map(|class| ((class.loader.id, class.name.clone()), class)).collect();
            let record = |name| record(name, &arrays, registry, survey, after_sweep);
            names.iter().map(record).collect::<Vec<_>>()
        };
        let mut records = resolve(false);
        if records.iter().any(Option::is_none) {
            let lacking = names.iter().zip(&records).filter(|(_, record)| record.is_none());
            // Only a sweep finds a new array class without initializing its element. The next cycle
            // may be marking by now, so it takes in as few loaders as it can.
            match lacking.map(|(name, _)| listing_loader(name)).collect() {
                Some(loaders) => survey.sweep_loaders(&loaders)?,
                None => survey.sweep()?,
            }
            records = resolve(true);
        }
        let classes: Vec<_> =
            records.into_iter().collect::<Option<_>>().ok_or(Error::Unnamed(1))?;
        survey.link_arrays(classes.iter().flatten());
        Ok(visitor.into_result(&classes).map_err(Error::from)?)
    }
}

/// The loader among whose classes the JVM lists this one, if there is one and it is known.
fn listing_loader(name: &Name) -> Option<Id> {
    match &name.element {
        Element::Known(class) if !class.is_hidden() => Some(class.loader.id),
        Element::Primitive(_) => Some(Id::BOOTSTRAP),
        _ => None,
    }
}

/// `None` if the table lacks the class; `Some(None)` if it is not to be counted.
fn record(
    name: &Name,
    arrays: &Arrays,
    registry: &Registry,
    survey: &Survey,
    after_sweep: bool,
) -> Option<Option<Arc<Class>>> {
    let element = match &name.element {
        Element::Dormant => return Some(None),
        // The collector's filler arrays are primitive but have a class's name.
        Element::Primitive(name) if name.ends_with(';') || name.contains("Filler") => {
            return Some(None);
        }
        Element::Primitive(name) => {
            return arrays.get(&(Id::BOOTSTRAP, name[..].into())).cloned().map(Some);
        }
        Element::Unannounced(klass) => registry.class_at(*klass)?,
        Element::Known(class) => class.clone(),
    };
    if name.dimensions == 0 {
        return Some(Some(element));
    }
    let key = (element.loader.id, element.array_name(name.dimensions).into_boxed_str());
    // What a sweep does not find has been unloaded since, so nothing else will ever name it.
    let unloaded = || {
        let array = Class::new(survey.table.fresh_id(), &key.1, element.loader.clone());
        array.element.get_or_init(|| element.clone());
        Arc::new(array)
    };
    arrays.get(&key).cloned().or_else(|| after_sweep.then(unloaded)).map(Some)
}
