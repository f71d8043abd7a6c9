//! The JVM's list of the threads that run Java code.

use super::Heap;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::Vm;
use heapstats_jvmti::Safepoint;
use std::ops::Range;

enum List {
    /// Up to JDK 11.
    Linked {
        first: Address,
        next: usize,
    },
    Array {
        current: Address,
        length: usize,
        threads: usize,
    },
}

pub(crate) struct Threads {
    list: List,
    stack_base: usize,
    stack_size: usize,
    object: usize,
    object_is_handle: bool,
}

impl Threads {
    pub(crate) fn probe(vm: &Vm) -> Result<Threads, Unsupported> {
        let get = |name| vm.structs.get(&[name]);
        let list = match vm.facts.lists_threads_in_an_array() {
            false => List::Linked {
                first: vm.structs.address(&["Threads::_thread_list"])?,
                next: get("JavaThread::_next")?,
            },
            true => List::Array {
                current: vm.structs.address(&["ThreadsSMRSupport::_java_thread_list"])?,
                length: get("ThreadsList::_length")?,
                threads: get("ThreadsList::_threads")?,
            },
        };
        Ok(Threads {
            list,
            stack_base: vm.structs.get(&["Thread::_stack_base", "JavaThread::_stack_base"])?,
            stack_size: vm.structs.get(&["Thread::_stack_size", "JavaThread::_stack_size"])?,
            object: get("JavaThread::_threadObj")?,
            object_is_handle: vm.facts.lists_threads_in_an_array(),
        })
    }

    pub(crate) fn all(&self, _: &Safepoint) -> Vec<Address> {
        // SAFETY: the JVM gave these places, and the list does not change at a safepoint.
        unsafe {
            match self.list {
                List::Linked { first, next } => first.follow(0).list(next).collect(),
                List::Array { current, length, threads } => {
                    let list = current.follow(0);
                    let at = |index| list.follow(threads).follow(index as usize * WORD);
                    (0..list.read::<u32>(length)).map(at).collect()
                }
            }
        }
    }

    /// # Safety
    /// `thread` must be one of `all`, at that safepoint.
    pub(crate) unsafe fn stack(&self, thread: Address) -> Range<Address> {
        // SAFETY: by this function's contract.
        let (base, bytes) =
            unsafe { (thread.follow(self.stack_base), thread.read::<usize>(self.stack_size)) };
        Address(base.0.saturating_sub(bytes))..base
    }

    /// Its `Thread` object, once it has one.
    ///
    /// # Safety
    /// As `stack`, on the VM thread.
    pub(crate) unsafe fn object(&self, heap: &Heap, thread: Address) -> Option<Address> {
        // SAFETY: by this function's contract.
        unsafe {
            let object = thread.follow(self.object).non_null()?;
            if self.object_is_handle { heap.encoding.handle(object) } else { Some(object) }
        }
    }
}
