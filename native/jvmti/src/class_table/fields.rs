//! Reads the names of fields for a graph, right after its pause, so that the graph keeps them
//! whatever is unloaded later.

use super::Survey;
use crate::Result;
use crate::portable::link_in_class;
use heapstats_analysis::graph::{Field, FieldSource, Link};
use heapstats_analysis::{Class, Id};
use jni::objects::JObject;
use jni::sys::jfieldID;
use jvmti_sys::{JVMTI_CLASS_STATUS_ARRAY, JVMTI_CLASS_STATUS_PREPARED};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

const STATIC: u32 = 0x8;
const FINAL: u32 = 0x10;

/// A field of a class that stays loaded as long as this lives.
pub struct FieldId {
    /// The JVM's id for it.
    pub raw: jfieldID,
    /// Whether it is static. Ids of the two kinds have different forms.
    pub is_static: bool,
}

/// How an engine numbers the fields in its log.
#[derive(Clone, Copy)]
pub enum FieldNumbering {
    /// By the index that JVMTI's walks report.
    ByIndex,
    /// By what this function makes of a field's id.
    ById(fn(&FieldId) -> Link),
}

/// What one class declares.
struct Declared {
    /// How many fields, of any type.
    count: usize,
    references: Box<[DeclaredField]>,
}

/// A field that holds references.
struct DeclaredField {
    name: Arc<str>,
    /// Its place among all fields that its class declares.
    position: u16,
    /// Its link under [`FieldNumbering::ById`].
    link: Option<Link>,
    is_static: bool,
    is_final: bool,
}

/// The fields of the classes of one graph. It needs no JVM.
#[derive(Clone, Default)]
pub struct FieldCatalog {
    declared: Arc<FxHashMap<Id, Arc<Declared>>>,
    is_by_id: bool,
}

/// The class and its superclasses, up to `Object`.
fn lineage(class: &Arc<Class>) -> impl Iterator<Item = &Arc<Class>> {
    std::iter::successors(Some(class), |class| {
        class.hierarchy.get().filter(|it| it.interface_fields == 0)?.supertypes.first()
    })
}

impl Survey<'_> {
    /// The fields of `classes` and their superclasses.
    ///
    /// A class's fields never change, so the JVM is asked only about the classes that the last
    /// catalog lacked. That one is then dropped, and with it what it knew of unloaded classes.
    pub fn field_catalog(
        &self,
        classes: &[Option<Arc<Class>>],
        numbering: FieldNumbering,
    ) -> FieldCatalog {
        let is_by_id = matches!(numbering, FieldNumbering::ById(_));
        let last = Some(self.last_catalog().take()).filter(|last| last.is_by_id == is_by_id);
        let (mut seen, mut declared, mut new) =
            (FxHashSet::default(), FxHashMap::default(), vec![]);
        seen.reserve(classes.len());
        declared.reserve(classes.len());
        for class in classes.iter().flatten() {
            for class in lineage(class).take_while(|class| seen.insert(class.id)) {
                match last.as_ref().and_then(|last| last.declared.get(&class.id)) {
                    Some(known) => _ = declared.insert(class.id, known.clone()),
                    // JVMTI lists the fields only of a class that is linked.
                    None => new.extend(class.hierarchy.get().map(|_| class.id)),
                }
            }
        }
        let read = self.table.each_class_of(self.jni, &new, |class| {
            let fields = self.read_fields(class, numbering)?;
            declared.extend(self.table.id_of(class)?.zip(fields.map(Arc::new)));
            Ok(())
        });
        if let Err(error) = read {
            log::warn!("The fields of some classes have no names. {error}");
        }
        let catalog = FieldCatalog { declared: Arc::new(declared), is_by_id };
        self.last_catalog().replace(catalog.clone());
        catalog
    }

    /// `None` for an array class, or one that is not linked.
    fn read_fields(&self, class: JObject, numbering: FieldNumbering) -> Result<Option<Declared>> {
        let jvmti = self.table.jvmti;
        let status =
            jvmti.status(class)? & (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY);
        if status != JVMTI_CLASS_STATUS_PREPARED {
            return Ok(None);
        }
        let (all, mut references) = (jvmti.fields(class)?, Vec::new());
        for (position, &raw) in (0..=u16::MAX).zip(&all) {
            let (name, signature, modifiers) = jvmti.describe(class, raw)?;
            if signature.starts_with(['L', '[']) {
                let (is_static, is_final) = (modifiers & STATIC != 0, modifiers & FINAL != 0);
                let link = match numbering {
                    FieldNumbering::ById(link) => Some(link(&FieldId { raw, is_static })),
                    FieldNumbering::ByIndex => None,
                };
                references.push(DeclaredField {
                    name: name.into(),
                    position,
                    link,
                    is_static,
                    is_final,
                });
            }
        }
        Ok(Some(Declared { count: all.len(), references: references.into() }))
    }
}

impl FieldSource for FieldCatalog {
    fn fields(&self, class: &Arc<Class>) -> Vec<(Link, Field)> {
        // JVMTI's index counts the fields of all interfaces first, then goes down from Object.
        let ancestors = if self.is_by_id { Vec::new() } else { class.ancestors() };
        let hierarchies = ancestors.into_iter().filter_map(|it| it.hierarchy.get());
        let mut first: usize = hierarchies.map(|it| it.interface_fields as usize).sum();
        let known = lineage(class).filter_map(|owner| Some((owner, self.declared.get(&owner.id)?)));
        let known = Vec::from_iter(known);
        let mut fields = Vec::with_capacity(known.iter().map(|it| it.1.references.len()).sum());
        for (owner, declared) in known.into_iter().rev() {
            let visible =
                declared.references.iter().filter(|it| !it.is_static || owner.id == class.id);
            for &DeclaredField { ref name, position, link, is_static, is_final } in visible {
                let by_index = || match !is_static && owner.is_bootstrap("java.lang.Class") {
                    true => link_in_class(position.into()),
                    false => Link::field(first + usize::from(position)),
                };
                let field = Field { owner: owner.clone(), name: name.clone(), is_static, is_final };
                fields.push((link.unwrap_or_else(by_index), field));
            }
            first += declared.count;
        }
        fields
    }
}
