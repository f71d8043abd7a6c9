//! Keeps the application's caches through a collection that would clear every soft reference.

use super::clock::Clock;
use super::edges::each_edge;
use super::strength::WeakFields;
use crate::handles::read;
use crate::heap_walk::Step;
use crate::{Result, Survey, Tag};
use jni::objects::GlobalRef;

/// Holds the referents of the soft references that a trace from the roots meets.
pub(super) fn hold_referents(survey: &Survey, clock: &mut Clock) -> Result<Vec<GlobalRef>> {
    let (jni, jvmti, weak_fields) = (survey.jni, survey.table.jvmti(), WeakFields::find(survey)?);
    let traced = clock.time(|watch| {
        each_edge(survey, |edge| {
            if weak_fields.hold(&edge) {
                return watch.allow(Step::Skip);
            }
            if *edge.to == Tag::NONE && weak_fields.is_soft(edge.to_class) {
                *edge.to = Tag::STRANGER;
            }
            watch.allow(Step::Follow)
        })
    });
    let field = jvmti.field(*jni.find_class("java/lang/ref/Reference")?, "referent")?;
    let mut held = Vec::new();
    jvmti.tagged(jni, &[Tag::STRANGER])?.each(|reference| {
        jvmti.set_tag(reference, Tag::NONE)?;
        let referent = read(jni, reference, field.map(|(_, field)| field))?;
        held.extend((!referent.is_null()).then(|| jni.new_global_ref(referent)).transpose()?);
        Ok(())
    })?;
    traced.map(|()| held)
}
