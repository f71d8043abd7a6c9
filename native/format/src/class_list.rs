//! Lays out classes and loaders as rows that refer to each other by position.

use crate::schema::{ClassList, ClassListArgs, ClassRow, ClassRowArgs, LoaderRow, LoaderRowArgs};
use flatbuffers::{FlatBufferBuilder, WIPOffset};
use heapstats_analysis::{Class, Id, Loader, Tally};
use rustc_hash::FxHashMap;
use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Default)]
pub(crate) struct Rows<'a> {
    loaders: Vec<&'a Loader>,
    classes: Vec<(&'a Class, Tally)>,
    positions: FxHashMap<Id, i32>,
    with_hierarchy: bool,
}

impl<'a> Rows<'a> {
    pub(crate) fn add_loader(&mut self, loader: &'a Loader) {
        self.positions.entry(loader.id).or_insert_with(|| {
            self.loaders.push(loader);
            self.loaders.len() as i32 - 1
        });
    }

    pub(crate) fn add_class(&mut self, class: &'a Class, tally: Tally) {
        self.add_loader(&class.loader);
        self.positions.entry(class.id).or_insert_with(|| {
            self.classes.push((class, tally));
            self.classes.len() as i32 - 1
        });
    }

    /// Appends the supertypes and elements of the classes so far, and theirs in turn.
    pub(crate) fn add_hierarchy(&mut self) {
        self.with_hierarchy = true;
        let mut next = 0;
        while let Some(&(class, _)) = self.classes.get(next) {
            for related in class.supertypes().iter().chain(class.element.get()) {
                self.add_class(related, Tally::default());
            }
            next += 1;
        }
    }

    /// The row of a class or loader that was added.
    pub(crate) fn position(&self, id: Id) -> i32 {
        self.positions[&id]
    }

    pub(crate) fn write<'b>(&self, out: &mut FlatBufferBuilder<'b>) -> WIPOffset<ClassList<'b>> {
        let loaders: Vec<_> = self.loaders.iter().map(|loader| write_loader(out, loader)).collect();
        let classes: Vec<_> = self
            .classes
            .iter()
            .map(|&(class, tally)| self.write_class(out, class, tally))
            .collect();
        let args = ClassListArgs {
            loaders: Some(out.create_vector(&loaders)),
            classes: Some(out.create_vector(&classes)),
        };
        ClassList::create(out, &args)
    }

    fn write_class<'b>(
        &self,
        out: &mut FlatBufferBuilder<'b>,
        class: &Class,
        tally: Tally,
    ) -> WIPOffset<ClassRow<'b>> {
        let mut args = ClassRowArgs {
            id: class.id.0 as i64,
            name: Some(out.create_string(&class.name)),
            loader: self.position(class.loader.id),
            instances: tally.count as i64,
            bytes: tally.bytes as i64,
            ..Default::default()
        };
        if self.with_hierarchy {
            // Another thread may have completed the record since `add_hierarchy` read it.
            let position =
                |related: &std::sync::Arc<Class>| self.positions.get(&related.id).copied();
            let supertypes: Vec<_> = class.supertypes().iter().filter_map(position).collect();
            args.supertypes = Some(out.create_vector(&supertypes));
            args.element = class.element.get().and_then(position).unwrap_or(-1);
        }
        ClassRow::create(out, &args)
    }
}

fn write_loader<'b>(out: &mut FlatBufferBuilder<'b>, loader: &Loader) -> WIPOffset<LoaderRow<'b>> {
    let args = LoaderRowArgs {
        id: loader.id.0 as i64,
        class_name: Some(out.create_string(&loader.class_name)),
        name: Some(out.create_string(&loader.name())),
        parent: loader.parent.map_or(-1, |parent| parent.0 as i64),
        first_seen_millis: epoch_millis(loader.first_seen),
        class_count: loader.class_count() as i64,
        unloaded_class_count: loader.unloaded_class_count() as i64,
    };
    LoaderRow::create(out, &args)
}

pub(crate) fn epoch_millis(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64
}
