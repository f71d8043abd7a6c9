//! The class table's answers, in the form that Java takes.

use crate::boundary::{self, Error, Result};
use crate::calls::FailureKind;
use crate::runtime::Runtime;
use heapstats_analysis::{Class, Id};
use heapstats_format::encode_classes;
use heapstats_jvmti::UnloadQueue;
use jni::JNIEnv;
use jni::objects::JObject;
use std::sync::Arc;

impl Runtime {
    /// An open queue that has every unload so far.
    pub(crate) fn flushed_queue(&self, jni: JNIEnv, id: Id) -> Option<Arc<UnloadQueue>> {
        self.table.flush(jni);
        self.table.queue(id)
    }

    pub(crate) fn unloaded_subclass_count(
        &self,
        jni: JNIEnv,
        queue: Id,
        name: &str,
    ) -> Result<u64> {
        let Some(queue) = self.flushed_queue(jni, queue) else { return Ok(0) };
        queue.subclass_count(name).ok_or_else(|| {
            Error::Stated(
                FailureKind::LIMIT,
                "Classes with more than 16,384 different supertypes were unloaded, which is the \
                 limit. Call ClassTracker.stop() and start() to count anew."
                    .into(),
            )
        })
    }

    pub(crate) fn loaded<'j>(&self, jni: JNIEnv<'j>) -> Result<JObject<'j>> {
        self.table.flush(jni);
        // Only a sweep finds new array classes, but it can delay unloads, so it is run only if due.
        let known = self.table.classes().iter().filter(|class| class.is_array()).count();
        if self.identity.as_ref().and_then(|identity| identity.array_class_count()) != Some(known) {
            self.table.survey(jni).sweep()?;
        }
        boundary::bytes(&jni, &encode_classes(&self.table.classes(), &[]))
    }

    /// A `Class[]` that ends in nulls if some turned out not to be initialized.
    pub(crate) fn subclasses<'j>(
        &self,
        jni: JNIEnv<'j>,
        is_base: impl Fn(&Class) -> bool,
    ) -> Result<JObject<'j>> {
        let ids = self.table.subclasses(is_base);
        let array = jni.new_object_array(ids.len() as i32, "java/lang/Class", JObject::null())?;
        let mut positions = 0..;
        self.table.survey(jni).each_initialized(&ids, |class| {
            Ok(jni.set_object_array_element(array, positions.next().expect("endless"), class)?)
        })?;
        Ok(array.into())
    }
}

/// Empties `queue` into a `byte[]`. If Java has no room for that, nothing is lost.
pub(crate) fn drain<'j>(jni: &JNIEnv<'j>, queue: Option<Arc<UnloadQueue>>) -> Result<JObject<'j>> {
    let Some(queue) = queue else { return boundary::bytes(jni, &encode_classes(&[], &[])) };
    let classes = queue.take();
    boundary::bytes(jni, &encode_classes(&classes, &[])).inspect_err(|_| queue.put_back(classes))
}
