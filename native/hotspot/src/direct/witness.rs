//! Two references that every trace must find among the roots. They prove, each time, that it has
//! read the threads and the global references.

use crate::Failure;
use crate::address::Address;
use crate::vm::jni_reference::slot_of;
use heapstats_jvmti::{Report, ReportedRoot, Result, Survey};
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

    pub(super) fn slots(&self) -> Witnesses {
        Witnesses { local: self.local, global: slot_of(self.global.as_obj()), seen: [false; 2] }
    }
}

/// One trace's search for them.
#[derive(Clone, Copy)]
pub(super) struct Witnesses {
    local: Address,
    global: Address,
    seen: [bool; 2],
}

impl Witnesses {
    #[inline(always)]
    pub(super) fn see(&mut self, slot: Address) {
        self.seen = [self.seen[0] || slot == self.local, self.seen[1] || slot == self.global];
    }

    /// JVMTI shows no slots, so here they are known by their object.
    pub(super) fn see_reported(&mut self, root: &ReportedRoot) {
        let slot = match root.report {
            Report::Frame(_) => self.local,
            Report::JniGlobal => self.global,
            _ => return,
        };
        // SAFETY: the reference outlives the pause.
        if unsafe { slot.follow(0) }.0 == root.object {
            self.see(slot);
        }
    }

    pub(super) fn check(self) -> std::result::Result<(), Failure> {
        let doubt = Failure::Doubt("a known JNI reference is not among the roots.");
        (self.seen == [true; 2]).then_some(()).ok_or(doubt)
    }
}
