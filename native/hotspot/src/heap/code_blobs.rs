//! Tells compiled methods from the other code on a stack.
//!
//! Up to JDK 21 the JVM's iterators over a thread show the code of every compiled frame, and so also
//! the stubs in which a thread waits at a safepoint or for a lock. A stub lacks the fields of an
//! `nmethod`, and a function that expects one would read its instructions in their place.

use crate::Unsupported;
use crate::address::Address;
use crate::vm::Vm;
use std::ffi::CStr;

pub(super) struct CodeBlobs {
    name: usize,
}

impl CodeBlobs {
    pub(super) fn probe(vm: &Vm) -> Result<CodeBlobs, Unsupported> {
        Ok(CodeBlobs { name: vm.structs.get(&["CodeBlob::_name"])? })
    }

    /// Whether `blob` is an `nmethod`. The JVM gives them all one name, with "native" before it for
    /// the wrapper of a native method.
    ///
    /// # Safety
    /// `blob` must be a `CodeBlob` that exists.
    pub(super) unsafe fn is_method(&self, blob: Address) -> bool {
        // SAFETY: by this function's contract.
        unsafe { CStr::from_ptr(blob.follow(self.name).pointer()) }.to_bytes().ends_with(b"nmethod")
    }
}
