//! Names the fields on a graph's paths. It asks the JVM only about the classes that a path meets.

use heapstats_analysis::graph::{Field, Link};
use heapstats_analysis::{Class, Engine, Id};
use heapstats_hotspot::Copier;
use heapstats_jvmti::{ClassTable, DeclaredFields, FieldId, portable};
use jni::JNIEnv;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

pub(crate) struct FieldNames<'j> {
    table: &'j ClassTable,
    jni: JNIEnv<'j>,
    /// Each numbers fields in its own way.
    engine: Engine,
    declared: RefCell<HashMap<Id, DeclaredFields>>,
    known: RefCell<HashMap<Id, Arc<[Field]>>>,
}

/// The class and its superclasses, from `Object` down.
fn lineage<'c>(class: &'c Arc<Class>) -> Vec<&'c Arc<Class>> {
    let superclass = |class: &&'c Arc<Class>| {
        class.hierarchy.get().filter(|it| it.interface_fields == 0)?.supertypes.first()
    };
    let mut lineage: Vec<_> = std::iter::successors(Some(class), superclass).collect();
    lineage.reverse();
    lineage
}

impl<'j> FieldNames<'j> {
    pub(crate) fn new(table: &'j ClassTable, jni: JNIEnv<'j>, engine: Engine) -> Self {
        FieldNames { table, jni, engine, declared: RefCell::default(), known: RefCell::default() }
    }

    /// A class that has been unloaded since the pause has none.
    pub(crate) fn of(&self, class: &Arc<Class>) -> Arc<[Field]> {
        self.known.borrow_mut().entry(class.id).or_insert_with(|| self.find(class)).clone()
    }

    fn find(&self, class: &Arc<Class>) -> Arc<[Field]> {
        let (lineage, mut declared) = (lineage(class), self.declared.borrow_mut());
        let new: Vec<_> =
            lineage.iter().map(|it| it.id).filter(|id| !declared.contains_key(id)).collect();
        let link = |field: &FieldId| (self.engine == Engine::Direct).then(|| Copier::link(field));
        match self.table.declared_fields(self.jni, &new, link) {
            Ok(found) => declared.extend(found),
            Err(error) => log::warn!("The fields of {} have no names. {error}", class.name),
        }

        // JVMTI counts the fields of all interfaces first, then goes down from Object.
        let interfaces = class.ancestors().into_iter().filter_map(|it| it.hierarchy.get());
        let mut first: usize = interfaces.map(|it| it.interface_fields as usize).sum();
        let mut fields = Vec::new();
        for owner in lineage {
            let Some(its) = declared.get(&owner.id) else { continue };
            let visible =
                its.references.iter().filter(|field| !field.is_static || owner.id == class.id);
            fields.extend(visible.map(|field| Field {
                link: field.link.unwrap_or(match owner.is_bootstrap("java.lang.Class") {
                    true if !field.is_static => portable::link_in_class(field.position),
                    _ => Link::field(first + field.position),
                }),
                owner: owner.clone(),
                name: field.name.clone(),
                is_static: field.is_static,
                is_final: field.is_final,
            }));
            first += its.count;
        }
        fields.into()
    }
}
