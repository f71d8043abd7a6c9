//! Single objects that are watched without being held.

use crate::error::INVALID_OBJECT;
use crate::handles::read;
use crate::{Result, Survey, Tag, Weak, frame};
use heapstats_analysis::Id;
use jni::objects::JObject;
use std::time::Duration;

/// One watched object. It needs [`Survey::untrack`].
pub struct Tracked {
    /// Tells the portable engine's walk that it met the object.
    pub(crate) id: Id,
    /// Tells whether it was freed, and tells the direct engine where it is.
    pub weak: Weak,
}

/// What one trace from the roots found.
pub struct Reachability {
    /// For each object asked about, whether the trace reached it.
    pub reached: Vec<bool>,
    /// How many other objects it reached.
    pub others: u64,
    /// How long the application stood still for it.
    pub pause: Duration,
}

impl<'a> Survey<'a> {
    /// Begins to watch `object`.
    pub fn track(&self, object: JObject<'a>) -> Result<Tracked> {
        let id = match self.lasting_id(object)? {
            Some(id) => id,
            None => {
                let id = self.table.claim(object, "")?;
                *self.tracked().borrow_mut().entry(id).or_default() += 1;
                id
            }
        };
        Ok(Tracked { id, weak: Weak::new(self.jni, object)? })
    }

    /// Begins to watch what `weak` refers to, if anything.
    pub fn track_weak(&self, weak: &Weak) -> Result<Option<Tracked>> {
        frame(self.jni, || {
            let object = self.jni.new_local_ref::<JObject>(JObject::from(*weak.handle()))?;
            (!object.is_null()).then(|| self.track(object)).transpose()
        })
    }

    /// Begins to watch what `reference` refers to, if anything. Unlike `get()`, it works on a
    /// phantom reference, and leaves the object in no frame.
    pub fn track_referent(&self, reference: JObject<'a>) -> Result<Option<Tracked>> {
        frame(self.jni, || {
            let class = *self.jni.find_class("java/lang/ref/Reference")?;
            let field = self.table.jvmti().field(class, "referent")?;
            let referent = read(self.jni, reference, field.map(|(_, field)| field))?;
            (!referent.is_null()).then(|| self.track(referent)).transpose()
        })
    }

    /// A class or loader has one tag for life, which is the class table's.
    fn lasting_id(&self, object: JObject<'a>) -> Result<Option<Id>> {
        if self.jni.is_instance_of(object, "java/lang/ClassLoader")? {
            Ok(Some(self.table.loader(self.jni, object)?.id))
        } else if self.jni.is_instance_of(object, "java/lang/Class")?
            && self.table.jvmti().status(object)? != jvmti_sys::JVMTI_CLASS_STATUS_PRIMITIVE
        {
            Ok(Some(self.class(object)?.id))
        } else {
            Ok(None)
        }
    }

    /// Ends the watch, and removes the tag if nothing else needs it.
    pub fn untrack(&self, object: Tracked) -> Result<()> {
        let mut counts = self.tracked().borrow_mut();
        let mut untagged = Ok(());
        if let Some(count) = counts.get_mut(&object.id) {
            *count -= 1;
            if *count == 0 {
                counts.remove(&object.id);
                untagged = self.table.jvmti().set_tag(object.weak.handle(), Tag::NONE);
            }
        }
        object.weak.delete(self.jni);
        untagged.or_else(|error| if error.is_jvmti(INVALID_OBJECT) { Ok(()) } else { Err(error) })
    }
}
