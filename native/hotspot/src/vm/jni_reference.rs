//! A JNI reference is the place of a full reference, with its kind in the low bits.

use crate::address::{Address, WORD};
use jni::objects::JObject;

/// Generational ZGC gives even null a color, in these bits. No object is that low.
const COLOR_BITS: u32 = 16;

pub(crate) fn slot_of(reference: JObject) -> Address {
    Address(Address::of(*reference).0 & !(WORD - 1))
}

/// Every collector has nulled a dead object's weak references by the end of its cycle.
pub(crate) fn is_cleared(weak: JObject) -> bool {
    // SAFETY: the slot lives until the reference is deleted, and is written in one step.
    unsafe { slot_of(weak).pointer::<usize>().read_volatile() >> COLOR_BITS == 0 }
}
