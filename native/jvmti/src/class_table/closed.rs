//! Finds the loaders that have been closed or stopped. It reads their fields, and so runs none of
//! their code.

use super::Survey;
use super::describe::text;
use crate::handles::read;
use crate::{Result, frame, signature};
use heapstats_analysis::{Id, jdk};
use jni::objects::{JFieldID, JObject};
use jni::signature::{JavaType, Primitive};
use jni::sys::jfieldID;
use rustc_hash::FxHashSet;

const ENUM_NAME: &[&str] = &["java.lang.Enum.name"];
/// How the signatures of a boolean field and of a reference field begin.
const BOOLEAN: char = 'Z';
const REFERENCE: char = 'L';
/// One call looks at no more loaders than this, which bounds its time.
const MAX_LOADERS: usize = 4096;

impl<'a> Survey<'a> {
    /// The `URLClassLoader`s that are closed, and Tomcat's that are stopped, other than `known`.
    /// A concurrent cycle that is under way keeps alive those that it looks at.
    pub fn closed_loaders(&self, known: &FxHashSet<Id>) -> Result<Vec<Id>> {
        let classes = self.table.classes();
        let closable =
            classes.iter().filter(|class| class.is_subtype_of_any(jdk::CLOSABLE_LOADERS));
        let closable: FxHashSet<_> = closable.map(|class| &class.name).collect();
        let loaders = self.table.loaders().into_iter();
        let open =
            loaders.filter(|it| closable.contains(&it.class_name) && !known.contains(&it.id));
        let ids: Vec<_> = open.map(|loader| loader.id).take(MAX_LOADERS).collect();
        let mut closed = Vec::new();
        self.table.each_class_of(self.jni, &ids, |loader| {
            if self.is_closed(loader)? || self.is_stopped(loader)? {
                closed.extend(self.table.id_of(loader)?);
            }
            Ok(())
        })?;
        Ok(closed)
    }

    fn is_closed(&self, loader: JObject<'a>) -> Result<bool> {
        let path = self.reference(loader, jdk::CLASS_PATH_FIELDS)?;
        let Some(closed) = self.field(path, jdk::CLASS_PATH_CLOSED_FIELDS, BOOLEAN)? else {
            return Ok(false);
        };
        let boolean = JavaType::Primitive(Primitive::Boolean);
        Ok(self.jni.get_field_unchecked(path, JFieldID::from(closed), boolean)?.z()?)
    }

    fn is_stopped(&self, loader: JObject<'a>) -> Result<bool> {
        let state = self.reference(loader, jdk::LOADER_STATE_FIELDS)?;
        let name = self.reference(state, ENUM_NAME)?;
        Ok(!name.is_null() && jdk::STOPPED_LOADER_STATES.contains(&&*text(self.jni, name)?))
    }

    /// What `object` holds in one of `fields`; null if it has none of them.
    fn reference(&self, object: JObject<'a>, fields: &[&str]) -> Result<JObject<'a>> {
        read(self.jni, object, self.field(object, fields, REFERENCE)?)
    }

    /// The one of `fields` that `object` has, if it is an instance field whose signature begins
    /// with `kind`. Reading a field as another kind could crash the JVM.
    fn field(&self, object: JObject<'a>, fields: &[&str], kind: char) -> Result<Option<jfieldID>> {
        const STATIC: u32 = 8;
        let (jvmti, jni) = (self.table.jvmti, self.jni);
        if object.is_null() {
            return Ok(None);
        }
        frame(jni, || {
            let mut class = jni.auto_local(jni.get_object_class(object)?);
            loop {
                let class_name = signature::class_name(&jvmti.signature(class.as_obj())?);
                let mut owned = fields.iter().filter_map(|field| field.rsplit_once('.'));
                if let Some((_, name)) = owned.find(|&(owner, _)| owner == class_name) {
                    let Some((_, field)) = jvmti.field(class.as_obj(), name)? else {
                        return Ok(None);
                    };
                    let (_, signature, modifiers) = jvmti.describe(class.as_obj(), field)?;
                    let fits = signature.starts_with(kind) && modifiers & STATIC == 0;
                    return Ok(fits.then_some(field));
                } else if class_name == "java.lang.Object" {
                    return Ok(None);
                }
                class = jni.auto_local(jni.get_superclass(&class)?);
            }
        })
    }
}
