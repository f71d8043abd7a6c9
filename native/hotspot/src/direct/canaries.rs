//! Objects of every kind, which an engine must read back right. They are of the JDK's own classes,
//! so that a native agent, which has no classes, can make them too.

use heapstats_jvmti::{FailPoint, Result, Survey};
use jni::objects::{JObject, JValue};

const ENTRY: &str = "java/util/LinkedHashMap$Entry";
const NEW_ENTRY: &str = "(ILjava/lang/Object;Ljava/lang/Object;Ljava/util/HashMap$Node;)V";
const LOCAL_REFERENCES: i32 = 64;

/// One object, and how many of its fields or elements keep `target` alive.
pub(super) struct Canary<'j> {
    pub(super) object: JObject<'j>,
    pub(super) target: JObject<'j>,
    pub(super) holds: usize,
}

/// The canaries of one self-check. They are local references of the calling thread.
pub struct Canaries<'j>(pub(super) Vec<Canary<'j>>);

impl<'j> Canaries<'j> {
    /// Makes them on the Java heap, which must have a little room.
    pub fn make(survey: &Survey<'j>) -> Result<Canaries<'j>> {
        let (jni, null) = (survey.jni, JObject::null());
        jni.ensure_local_capacity(LOCAL_REFERENCES)?;
        let entry = |key: JObject, next: JObject| {
            jni.new_object(
                ENTRY,
                NEW_ENTRY,
                &[JValue::Int(7), key.into(), null.into(), next.into()],
            )
        };
        // An entry inherits `key` and `next`, and declares `after`.
        let target = entry(null, null)?;
        let derived = entry(target, target)?;
        jni.set_field(derived, "after", format!("L{ENTRY};"), target.into())?;

        let array = jni.new_object_array(5, "java/lang/Object", target)?;
        jni.set_object_array_element(array, 1, null)?;
        jni.set_object_array_element(array, 2, derived)?;

        let reference = |kind: &str| {
            let class = format!("java/lang/ref/{kind}Reference");
            let signature = "(Ljava/lang/Object;Ljava/lang/ref/ReferenceQueue;)V";
            jni.new_object(class, signature, &[target.into(), null.into()])
        };
        let boolean = jni.find_class("java/lang/Boolean")?;
        let constant = |name, signature| jni.get_static_field(boolean, name, signature)?.l();
        let holding = [
            (derived, 3 + usize::from(FailPoint::SelfCheck.is_injected())),
            (array.into(), 3),
            (reference("Soft")?, 1),
            (reference("Weak")?, 0),
            (reference("Phantom")?, 0),
            (target, 0),
            (jni.new_byte_array(3)?.into(), 0),
            (jni.new_char_array(9)?.into(), 0),
            (jni.new_int_array(0)?.into(), 0),
            (jni.new_long_array(5)?.into(), 0),
            (constant("TYPE", "Ljava/lang/Class;")?, 0),
            (survey.table.jvmti().current_thread(jni)?, 0),
        ];
        let mut all = Vec::from(holding.map(|(object, holds)| Canary { object, target, holds }));
        let target = constant("TRUE", "Ljava/lang/Boolean;")?;
        all.push(Canary { object: *boolean, target, holds: 1 });
        Ok(Canaries(all))
    }
}
