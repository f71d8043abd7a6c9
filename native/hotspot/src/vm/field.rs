//! Where an instance field is, from its JNI id.

use crate::Unsupported;
use heapstats_jvmti::Survey;
use jni::JNIEnv;

/// An instance field's id is its offset, above this many bits of flags.
pub(crate) const INSTANCE_SHIFT: u32 = 2;

/// It initializes `class`, so that must be one that the JVM has initialized at its start.
pub(crate) fn offset(
    jni: JNIEnv,
    (class, name): (&str, &str),
    signature: &str,
) -> Result<usize, Unsupported> {
    let id = heapstats_jvmti::frame(jni, || Ok(jni.get_field_id(class, name, signature)?));
    id.map(|id| id.into_inner().addr() >> INSTANCE_SHIFT).map_err(|_| {
        let _ = jni.exception_clear();
        Unsupported::missing(&format!("field {class}.{name}"))
    })
}

/// As `offset`, for all that the class declares. A static field gives a number beyond any object.
pub(crate) fn all_offsets(survey: &Survey, class: &str) -> Result<Vec<usize>, Unsupported> {
    let ids = || survey.table.jvmti().fields(*survey.jni.find_class(class)?);
    let ids = heapstats_jvmti::frame(survey.jni, ids).map_err(|it| Unsupported(it.to_string()))?;
    Ok(ids.into_iter().map(|id| id.addr() >> INSTANCE_SHIFT).collect())
}
