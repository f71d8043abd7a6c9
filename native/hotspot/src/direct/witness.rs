//! Two references that every trace must find among the roots. They prove, each time, that it has
//! read the threads and the global references.

use crate::address::{Address, WORD};
use heapstats_jvmti::{Result, Survey};
use jni::objects::{GlobalRef, JObject};

pub(super) struct Witness {
    local: Address,
    global: GlobalRef,
}

/// A JNI reference is the place of a full reference, with its kind in the low bits.
pub(super) fn slot_of(reference: JObject) -> Address {
    Address(Address::of(*reference).0 & !(WORD - 1))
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
