//! Finds the loaders that have been closed or stopped. It reads their fields, and so runs none of
//! their code.

use super::Survey;
use super::describe::text;
use crate::Result;
use heapstats_analysis::{Id, jdk};
use jni::objects::{JFieldID, JObject};
use jni::signature::{JavaType, Primitive};
use rustc_hash::FxHashSet;

const ENUM_NAME: &[&str] = &["java.lang.Enum.name"];
/// How the signature of a boolean field begins.
const BOOLEAN: char = 'Z';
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
        let path = self.table.reference(self.jni, loader, jdk::CLASS_PATH_FIELDS)?;
        let Some(closed) =
            self.table.field(self.jni, path, jdk::CLASS_PATH_CLOSED_FIELDS, BOOLEAN)?
        else {
            return Ok(false);
        };
        let boolean = JavaType::Primitive(Primitive::Boolean);
        Ok(self.jni.get_field_unchecked(path, JFieldID::from(closed), boolean)?.z()?)
    }

    fn is_stopped(&self, loader: JObject<'a>) -> Result<bool> {
        let state = self.table.reference(self.jni, loader, jdk::LOADER_STATE_FIELDS)?;
        let name = self.table.reference(self.jni, state, ENUM_NAME)?;
        Ok(!name.is_null() && jdk::STOPPED_LOADER_STATES.contains(&&*text(self.jni, name)?))
    }
}
