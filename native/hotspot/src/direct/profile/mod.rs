//! The profile: a trace that counts objects by path, in a pause or beside the application.

mod found;
mod paused;
mod running;
mod source;
mod sweeper;

pub use running::TraceCanary;

use crate::address::Address;
use crate::vm::jni_reference::slot_of;
use heapstats_analysis::Id;
use heapstats_analysis::graph::Key;
use heapstats_analysis::profile::{Traced, Wanted};
use heapstats_jvmti::Weak;

/// The paths of a trace, and the ids of their classes by `ClassIndex`.
pub type Paths = (Traced, Vec<Option<Id>>);

/// An object's key is its address.
fn key(object: Address) -> Key {
    object.0 as Key
}

fn address(object: Key) -> Address {
    Address(object as usize)
}

/// The objects whose paths the caller wants to know, by the slots of their weak references.
struct WantedSlots(Vec<Address>);

impl WantedSlots {
    fn of(wanted: &[&Weak]) -> WantedSlots {
        WantedSlots(wanted.iter().map(|object| slot_of(object.handle())).collect())
    }

    fn read(&self, pause: &super::Pause) -> Wanted {
        // SAFETY: these are the slots of weak references.
        let referents = self.0.iter().map(|&slot| unsafe { pause.referent(slot) }.map(key));
        Wanted::new(&Vec::from_iter(referents))
    }
}
