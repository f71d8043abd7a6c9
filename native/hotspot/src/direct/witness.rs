//! Two references that every trace must find among the roots. They prove, each time, that it has
//! read the threads and the global references.

use crate::address::Address;
use crate::vm::jni_reference::slot_of;
use heapstats_jvmti::{Result, Survey};
use jni::objects::GlobalRef;

pub(super) struct Witness {
    local: Address,
    global: GlobalRef,
}

impl Witness {
    pub(super) fn new(survey: &Survey) -> Result<Witness> {
        // An object that is alive anyway, so that they change no count.
        let object = *survey.jni.find_class("java/lang/Object")?;
        Ok(Witness { local: slot_of(object), global: survey.jni.new_global_ref(object)? })
    }

    pub(super) fn slots(&self) -> [Address; 2] {
        [self.local, slot_of(self.global.as_obj())]
    }
}
