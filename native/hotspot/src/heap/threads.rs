//! The JVM's list of the threads that run Java code.

use super::Heap;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::{Function, Vm};
use heapstats_jvmti::{Safepoint, decode};
use std::ffi::CStr;
use std::sync::Arc;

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
    /// From JDK 17 on, a concurrent collector corrects a stack only when its frames are needed.
    finish_stack: Option<Function>,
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
        let finish =
            "_ZN17StackWatermarkSet17finish_processingEP10JavaThreadPv18StackWatermarkKind";
        Ok(Threads {
            list,
            finish_stack: vm
                .facts
                .corrects_stacks_lazily()
                .then(|| vm.symbols.function(&[finish]))
                .transpose()?,
        })
    }

    pub(crate) fn all(&self, _: &Safepoint) -> Vec<Address> {
        // SAFETY: the JVM gave these places, and the list does not change at a safepoint.
        unsafe {
            match self.list {
                List::Linked { first, next } => {
                    let next = |thread: &Address| thread.follow(next).non_null();
                    std::iter::successors(first.follow(0).non_null(), next).collect()
                }
                List::Array { current, length, threads } => {
                    let list = current.follow(0);
                    let at = |index| list.follow(threads).follow(index as usize * WORD);
                    (0..list.read::<u32>(length)).map(at).collect()
                }
            }
        }
    }

    /// Has the collector correct every thread's references.
    ///
    /// # Safety
    /// Only the VM thread may call this.
    pub(crate) unsafe fn finish_stacks(&self, safepoint: &Safepoint) {
        if let Some(finish) = self.finish_stack {
            // SAFETY: by this function's contract. Zeros mean no context, and the collector's mark.
            self.all(safepoint).into_iter().for_each(|thread| _ = unsafe { finish.call([thread]) });
        }
    }
}

/// What tells threads apart. Only the naming of roots needs it.
pub(crate) struct ThreadNames {
    object: usize,
    object_is_handle: bool,
    name: Function,
}

impl ThreadNames {
    pub(crate) fn probe(vm: &Vm) -> Result<ThreadNames, Unsupported> {
        Ok(ThreadNames {
            object: vm.structs.get(&["JavaThread::_threadObj"])?,
            object_is_handle: vm.facts.lists_threads_in_an_array(),
            name: vm.symbols.function(&["_ZNK10JavaThread4nameEv"])?,
        })
    }

    /// A thread's name, and its `Thread` object once it has one.
    ///
    /// # Safety
    /// Only the VM thread may call this, with one of [`Threads::all`].
    pub(crate) unsafe fn identify(
        &self,
        heap: &Heap,
        thread: Address,
    ) -> (Arc<str>, Option<Address>) {
        // SAFETY: by this function's contract. The name lasts until the pause ends.
        unsafe {
            let name = CStr::from_ptr(self.name.call([thread]).pointer());
            let object = thread.follow(self.object).non_null();
            let object = match self.object_is_handle {
                false => object,
                true => object.and_then(|slot| heap.encoding.handle(slot)),
            };
            (decode(name.to_bytes()).into(), object)
        }
    }
}
