//! Which loaders say that they are done with. It reads fields, and so runs none of their code.

use super::Survey;
use super::describe::text;
use crate::handles::read;
use crate::{Result, frame};
use heapstats_analysis::Id;
use jni::objects::{JFieldID, JObject};
use jni::signature::{JavaType, Primitive};
use jni::sys::jfieldID;
use rustc_hash::FxHashSet;

const URL_LOADER: &str = "java.net.URLClassLoader";
const TOMCAT_LOADER: &str = "Lorg/apache/catalina/loader/WebappClassLoaderBase;";
const MAX_LOADERS: usize = 4096;

impl<'a> Survey<'a> {
    /// The `URLClassLoader`s that are closed, and Tomcat's that are stopped, other than `known`.
    /// A concurrent cycle that is under way keeps alive those that it looks at.
    pub fn closed_loaders(&self, known: &FxHashSet<Id>) -> Result<Vec<Id>> {
        let classes = self.table.classes();
        let closable = classes.iter().filter(|class| class.is_subtype_of(URL_LOADER));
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
        let path = read(self.jni, loader, self.field(loader, "Ljava/net/URLClassLoader;", "ucp")?)?;
        let Some(closed) = self.field(path, "/URLClassPath;", "closed")? else { return Ok(false) };
        let boolean = JavaType::Primitive(Primitive::Boolean);
        Ok(self.jni.get_field_unchecked(path, JFieldID::from(closed), boolean)?.z()?)
    }

    fn is_stopped(&self, loader: JObject<'a>) -> Result<bool> {
        let state = read(self.jni, loader, self.field(loader, TOMCAT_LOADER, "state")?)?;
        let name = read(self.jni, state, self.field(state, "Ljava/lang/Enum;", "name")?)?;
        Ok(!name.is_null() && ["STOPPED", "DESTROYED"].contains(&&*text(self.jni, name)?))
    }

    /// A field that `object` has from the class whose signature ends in `owner`. It is a boolean if
    /// it is `closed`, and otherwise a reference.
    fn field(&self, object: JObject<'a>, owner: &str, name: &str) -> Result<Option<jfieldID>> {
        const STATIC: u32 = 8;
        let (jvmti, jni) = (self.table.jvmti, self.jni);
        if object.is_null() {
            return Ok(None);
        }
        frame(jni, || {
            let mut class = jni.auto_local(jni.get_object_class(object)?);
            loop {
                let signature = jvmti.signature(class.as_obj())?;
                if signature.ends_with(owner) {
                    let Some((_, field)) = jvmti.field(class.as_obj(), name)? else {
                        return Ok(None);
                    };
                    let (_, kind, modifiers) = jvmti.describe(class.as_obj(), field)?;
                    let fits = kind.starts_with(if name == "closed" { 'Z' } else { 'L' });
                    return Ok((fits && modifiers & STATIC == 0).then_some(field));
                } else if signature == "Ljava/lang/Object;" {
                    return Ok(None);
                }
                class = jni.auto_local(jni.get_superclass(&class)?);
            }
        })
    }
}
