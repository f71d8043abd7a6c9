//! The names of the fields that a graph knows only by number.

use super::ClassTable;
use crate::Result;
use heapstats_analysis::Id;
use heapstats_analysis::graph::Link;
use jni::JNIEnv;
use jni::sys::jfieldID;
use jvmti_sys::{JVMTI_CLASS_STATUS_ARRAY, JVMTI_CLASS_STATUS_PREPARED};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const STATIC: u32 = 0x8;
const FINAL: u32 = 0x10;

/// A field of a class that stays loaded as long as this lives.
pub struct FieldId {
    /// The JVM's id for it.
    pub raw: jfieldID,
    /// Ids of the two kinds have different forms.
    pub is_static: bool,
}

/// What one class declares.
#[derive(Default)]
pub struct DeclaredFields {
    /// Of all its fields.
    pub count: usize,
    /// Those that hold references.
    pub references: Vec<DeclaredField>,
}

/// A field that holds references.
pub struct DeclaredField {
    /// Its name.
    pub name: Arc<str>,
    /// Among all fields that its class declares.
    pub position: usize,
    /// What the caller made of its id.
    pub link: Option<Link>,
    /// Whether it is in the `Class` object.
    pub is_static: bool,
    /// Whether nobody can assign it.
    pub is_final: bool,
}

impl ClassTable {
    /// The fields of those of these classes that are linked and still loaded. It takes no survey: a
    /// trace asks about many classes, and would wait behind another walk for each.
    pub fn declared_fields(
        &self,
        jni: JNIEnv,
        ids: &[Id],
        link: impl Fn(&FieldId) -> Option<Link>,
    ) -> Result<FxHashMap<Id, DeclaredFields>> {
        let (jvmti, mut found) = (self.jvmti, FxHashMap::default());
        self.each_class_of(jni, ids, |class| {
            let status =
                jvmti.status(class)? & (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY);
            if status != JVMTI_CLASS_STATUS_PREPARED {
                return Ok(());
            }
            let all = jvmti.fields(class)?;
            let mut fields = DeclaredFields { count: all.len(), references: Vec::new() };
            for (position, raw) in all.into_iter().enumerate() {
                let (name, signature, modifiers) = jvmti.describe(class, raw)?;
                let (is_static, is_final) = (modifiers & STATIC != 0, modifiers & FINAL != 0);
                if signature.starts_with(['L', '[']) {
                    let (name, link) = (name.into(), link(&FieldId { raw, is_static }));
                    fields.references.push(DeclaredField {
                        name,
                        position,
                        link,
                        is_static,
                        is_final,
                    });
                }
            }
            found.extend(jvmti.tag(class)?.id().map(|id| (id, fields)));
            Ok(())
        })?;
        Ok(found)
    }
}
