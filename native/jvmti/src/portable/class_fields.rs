//! What the fields of `Class` objects hold, such as the values of a `ClassValue`. JVMTI's trace does
//! not follow those fields, so they are read through JNI and held as roots for a further trace.

use crate::handles::read;
use crate::{Result, Survey};
use heapstats_analysis::Id;
use heapstats_analysis::graph::Link;
use jni::objects::{GlobalRef, JObject};

/// Each further trace may reach more classes, whose fields call for yet another. After this many,
/// what the newest classes hold is left out.
pub(super) const FURTHER_TRACES: usize = 4;

const STATIC: u32 = 0x8;

/// The fields of `java.lang.Class` are numbered from here on, as JVMTI uses the lower numbers for
/// the static fields of the class that a `Class` object stands for.
const FIRST_NUMBER: usize = 1 << 15;

/// The link of the field that `java.lang.Class` declares at that position.
pub(crate) fn link_in_class(position: usize) -> Link {
    Link::field(FIRST_NUMBER + position)
}

/// Shows `is_wanted` each object in a field of those classes' `Class` objects, and holds the wanted.
pub(super) fn hold(
    survey: &Survey,
    classes: &[Id],
    mut is_wanted: impl FnMut(Id, Link, JObject) -> Result<bool>,
) -> Result<Vec<GlobalRef>> {
    let (jni, jvmti) = (survey.jni, survey.table.jvmti());
    let (class, mut fields, mut held) = (*jni.find_class("java/lang/Class")?, vec![], vec![]);
    for (position, field) in jvmti.fields(class)?.into_iter().enumerate() {
        let (_, signature, modifiers) = jvmti.describe(class, field)?;
        if signature.starts_with(['L', '[']) && modifiers & STATIC == 0 {
            fields.push((link_in_class(position), field));
        }
    }
    survey.table.each_class_of(jni, classes, |mirror| {
        let Some(id) = survey.table.id_of(mirror)? else { return Ok(()) };
        for &(link, field) in &fields {
            let value = read(jni, mirror, Some(field))?;
            if !value.is_null() {
                if is_wanted(id, link, value)? {
                    held.push(jni.new_global_ref(value)?);
                }
                jni.delete_local_ref(value)?;
            }
        }
        Ok(())
    })?;
    Ok(held)
}
