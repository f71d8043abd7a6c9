//! Reads fields by their names, and so runs none of their owners' code.

use super::ClassTable;
use crate::handles::read;
use crate::{Result, frame, signature};
use jni::JNIEnv;
use jni::objects::JObject;
use jni::sys::jfieldID;

/// How the signature of a reference field begins.
const REFERENCE: char = 'L';

impl ClassTable {
    /// What `object` holds in one of `fields`; null if it has none of them.
    pub(super) fn reference<'a>(
        &self,
        jni: JNIEnv<'a>,
        object: JObject<'a>,
        fields: &[&str],
    ) -> Result<JObject<'a>> {
        read(jni, object, self.field(jni, object, fields, REFERENCE)?)
    }

    /// The one of `fields` that `object` has, if it is an instance field whose signature begins
    /// with `kind`. Reading a field as another kind could crash the JVM.
    pub(super) fn field<'a>(
        &self,
        jni: JNIEnv<'a>,
        object: JObject<'a>,
        fields: &[&str],
        kind: char,
    ) -> Result<Option<jfieldID>> {
        const STATIC: u32 = 8;
        let jvmti = self.jvmti;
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
