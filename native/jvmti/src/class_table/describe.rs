//! Makes the record of a class or loader from its object, once.

use super::{CLAIMS, ClassTable};
use crate::handles::read;
use crate::{Jvmti, Result, Tag, frame, signature};
use heapstats_analysis::{Class, Hierarchy, Id, Loader, jdk};
use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::jfieldID;
use jvmti_sys::{JVMTI_CLASS_STATUS_ARRAY, JVMTI_CLASS_STATUS_PREPARED};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

const INTERFACE: u32 = 0x200;
const ABSTRACT: u32 = 0x400;

/// Fields of `ClassLoader`. Its getters could run the application's code.
pub(super) struct LoaderFields {
    parent: Option<jfieldID>,
    name: Option<jfieldID>,
}

// SAFETY: a field id is valid on every thread, as long as its class is loaded.
unsafe impl Send for LoaderFields {}
// SAFETY: as above.
unsafe impl Sync for LoaderFields {}

impl LoaderFields {
    pub(super) fn find(jvmti: Jvmti, jni: JNIEnv) -> Result<Self> {
        let class = jni.find_class("java/lang/ClassLoader")?;
        let field = |name| Ok::<_, crate::Error>(jvmti.field(*class, name)?.map(|found| found.1));
        Ok(LoaderFields { parent: field("parent")?, name: field("name")? })
    }
}

pub(super) fn text(jni: JNIEnv, string: JObject) -> Result<String> {
    Ok(signature::decode(jni.get_string(string.into())?.to_bytes()).into_owned())
}

impl ClassTable {
    /// The record of `class`, made if there is none.
    pub(crate) fn class<'j>(&self, jni: JNIEnv<'j>, class: JObject<'j>) -> Result<Arc<Class>> {
        if let Some(known) = self.id_of(class)?.and_then(|id| self.records.lock().class(id)) {
            return Ok(known);
        }
        let name = self.name(jni, class)?;
        let loader = self.loader(jni, self.jvmti.loader(class)?)?;
        let watches_all = self.watches_all.load(SeqCst);
        let id = self.claim_as(class, &name, || match watches_all && name.starts_with('[') {
            true => self.records.lock().array_id(loader.id, &name, || self.fresh_id()),
            false => self.fresh_id(),
        })?;
        let record = self.records.lock().add_class(id, &name, loader);
        self.observer.get().inspect(|observer| observer(jni, class, &record));
        if record.is_hidden() || watches_all {
            self.watch(jni, id, class)?;
        }
        self.flush_if_due(jni);
        Ok(record)
    }

    /// Makes the record of an array class that has just got its id, with no call into the JVM. An
    /// array of primitives or of a hidden class is left to `class`, as the latter needs a watch.
    pub fn add_array(&self, id: Id, element: Id, dimensions: usize) {
        let mut records = self.records.lock();
        if let Some(element) = records.class(element).filter(|it| !it.is_array() && !it.is_hidden())
        {
            let name = element.array_name(dimensions);
            records.add_class(id, &name, element.loader.clone()).element.get_or_init(|| element);
        }
    }

    /// As `add_array`, for an array class that cannot be tagged now. It gives the id, which the class
    /// keeps when it is tagged.
    pub fn untagged_array(&self, element: Id, dimensions: usize) -> Option<Id> {
        let mut records = self.records.lock();
        let element = records.class(element).filter(|it| !it.is_array() && !it.is_hidden())?;
        let name = element.array_name(dimensions);
        let id = records.array_id(element.loader.id, &name, || self.fresh_id());
        drop(records);
        self.add_array(id, element.id, dimensions);
        Some(id)
    }

    /// As `untagged_array`, for an array of primitives with a name such as `[[I`.
    pub fn untagged_primitive_array(&self, name: &str) -> Id {
        let mut records = self.records.lock();
        let id = records.array_id(Id::BOOTSTRAP, name, || self.fresh_id());
        records.add_class(id, name, self.bootstrap.clone()).id
    }

    /// The id of a class if it has one, also if it is that of `untagged_array`.
    pub fn id_of_class<'j>(&self, jni: JNIEnv<'j>, class: JObject<'j>) -> Result<Option<Id>> {
        let tagged = self.id_of(class)?;
        if tagged.is_some() || self.jvmti.status(class)? & JVMTI_CLASS_STATUS_ARRAY == 0 {
            return Ok(tagged);
        }
        let (name, loader) =
            (self.name(jni, class)?, self.known_loader(self.jvmti.loader(class)?)?);
        Ok(loader.and_then(|loader| self.records.lock().known_array(loader.id, &name)))
    }

    /// As `class`, with its supertypes if it is linked.
    pub(crate) fn linked_class<'j>(
        &self,
        jni: JNIEnv<'j>,
        class: JObject<'j>,
    ) -> Result<Arc<Class>> {
        let status = self.jvmti.status(class)?;
        if status & (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY)
            == JVMTI_CLASS_STATUS_PREPARED
        {
            self.prepared_class(jni, class)
        } else {
            self.class(jni, class)
        }
    }

    /// The supertypes get their own supertypes from their own events, or from the first sweep.
    pub(super) fn prepared_class<'j>(
        &self,
        jni: JNIEnv<'j>,
        class: JObject<'j>,
    ) -> Result<Arc<Class>> {
        let record = self.class(jni, class)?;
        if record.hierarchy.get().is_some() {
            return Ok(record);
        }
        let superclass =
            Some(*jni.get_superclass(JClass::from(class))?).filter(|class| !class.is_null());
        let supertypes = superclass.into_iter().chain(self.jvmti.interfaces(jni, class)?);
        let supertypes =
            supertypes.map(|supertype| self.class(jni, supertype)).collect::<Result<_>>()?;
        let modifiers = self.jvmti.modifiers(class)?;
        let fields = if modifiers & INTERFACE == 0 { 0 } else { self.jvmti.fields(class)?.len() };
        record.hierarchy.get_or_init(|| Hierarchy {
            supertypes,
            concrete: modifiers & (INTERFACE | ABSTRACT) == 0,
            interface_fields: fields as u32,
        });
        Ok(record)
    }

    fn name<'j>(&self, jni: JNIEnv<'j>, class: JObject<'j>) -> Result<String> {
        let signature = self.jvmti.signature(class)?;
        if signature::may_be_anonymous(&signature) {
            // The one call into Java: it runs no code of the application's, and loads nothing.
            match jni.call_method(class, "getName", "()Ljava/lang/String;", &[]) {
                Ok(name) => return text(jni, name.l()?),
                // A full heap or stack must not fail the class's loading.
                Err(_) => jni.exception_clear()?,
            }
        }
        Ok(signature::class_name(&signature))
    }

    /// The record of `loader`, made if there is none. Null is the bootstrap loader.
    pub fn loader<'j>(&self, jni: JNIEnv<'j>, loader: JObject<'j>) -> Result<Arc<Loader>> {
        if let Some(known) = self.known_loader(loader)? {
            return Ok(known);
        }
        let (record, mut next) = self.add_loader(jni, loader)?;
        while self.known_loader(next)?.is_none() {
            let parent = self.add_loader(jni, next)?.1;
            jni.delete_local_ref(std::mem::replace(&mut next, parent))?;
        }
        Ok(record)
    }

    fn known_loader(&self, loader: JObject) -> Result<Option<Arc<Loader>>> {
        if loader.is_null() {
            return Ok(Some(self.bootstrap.clone()));
        }
        Ok(self.id_of(loader)?.and_then(|id| self.records.lock().loader(id)))
    }

    /// Returns the record and the parent.
    fn add_loader<'j>(
        &self,
        jni: JNIEnv<'j>,
        loader: JObject<'j>,
    ) -> Result<(Arc<Loader>, JObject<'j>)> {
        let parent = read(jni, loader, self.loader_fields.parent)?;
        let identify = |loader| {
            let class_name = self.name(jni, *jni.get_object_class(loader)?)?;
            Ok::<_, crate::Error>((self.claim(loader, &class_name)?, class_name))
        };
        let record = frame(jni, || {
            let parent = if parent.is_null() { Id::BOOTSTRAP } else { identify(parent)?.0 };
            let (id, class_name) = identify(loader)?;
            let name = read(jni, loader, self.loader_fields.name)?;
            let name =
                if name.is_null() { self.context_of(jni, loader)? } else { text(jni, name)? };
            Ok(Loader::new(id, &class_name, &name, Some(parent)))
        })?;
        let record = self.records.lock().add_loader(record);
        self.watch(jni, record.id, loader)?;
        Ok((record, parent))
    }

    /// The name of the web application whose loader this is; empty if it is none's. A server
    /// clears these fields when it stops the application, so they are read at first sight.
    fn context_of<'j>(&self, jni: JNIEnv<'j>, loader: JObject<'j>) -> Result<String> {
        let follow = |object, field: &&str| self.reference(jni, object, &[*field]);
        let name = jdk::CONTEXT_NAME_PATH.iter().try_fold(loader, follow)?;
        if name.is_null() {
            return Ok(String::new());
        }
        Ok(format!("webapp /{}", text(jni, name)?.trim_start_matches('/')))
    }

    /// The id of `object`, given now if it has none. All who ask about one object give one `key`.
    /// The caller's reference keeps the object alive until its record is in place.
    pub(crate) fn claim(&self, object: JObject, key: &str) -> Result<Id> {
        self.claim_as(object, key, || self.fresh_id())
    }

    fn claim_as(&self, object: JObject, key: &str, id: impl FnOnce() -> Id) -> Result<Id> {
        let _claim = self.claims[FxBuildHasher.hash_one(key) as usize % CLAIMS].lock();
        if let Some(id) = self.id_of(object)? {
            return Ok(id);
        }
        let id = id();
        self.jvmti.set_tag(object, Tag::of(id)).map(|()| id)
    }
}
