//! The class and the name of a method, from its JNI id.

use super::{Heap, Klass};
use crate::address::{Address, WORD};
use crate::vm::{Memory, Vm};
use heapstats_jvmti::decode;
use jni::JNIEnv;
use std::sync::Arc;

pub(crate) struct Methods {
    constant_part: usize,
    pool: usize,
    holder: usize,
    name_index: usize,
    first_constant: usize,
}

impl Methods {
    /// `None` unless the id of a known method points at a pointer to that method.
    pub(super) fn probe(vm: &Vm, jni: JNIEnv) -> Option<Methods> {
        let get = |name| vm.structs.get(&[name]).ok();
        let methods = Methods {
            constant_part: get("Method::_constMethod")?,
            pool: get("ConstMethod::_constants")?,
            holder: get("ConstantPool::_pool_holder")?,
            name_index: get("ConstMethod::_name_index")?,
            first_constant: get("sizeof ConstantPool")?,
        };
        let known = || Ok(jni.get_method_id("java/lang/Object", "hashCode", "()I")?.into_inner());
        let (id, memory) = (heapstats_jvmti::frame(jni, known).ok()?, Memory::open().ok()?);
        let mut way = [0, methods.constant_part, methods.pool, methods.holder].into_iter();
        let holder = way.try_fold(Address::of(id), |at, offset| memory.follow(at, offset))?;
        (holder == vm.structs.object_klass().ok()?).then_some(methods)
    }

    /// The constant part of a method, and the constants of its class.
    ///
    /// # Safety
    /// `id` must be that of a method on some stack, at this safepoint.
    unsafe fn parts(&self, id: Address) -> Option<[Address; 2]> {
        // SAFETY: by this function's contract.
        unsafe {
            let constant_part = id.follow(0).non_null()?.follow(self.constant_part);
            Some([constant_part, constant_part.follow(self.pool)])
        }
    }

    /// # Safety
    /// As `parts`.
    pub(super) unsafe fn klass<'s>(&self, heap: &Heap<'s>, id: Address) -> Option<Klass<'s>> {
        // SAFETY: by this function's contract.
        Some(heap.klasses.find(unsafe { self.parts(id)?[1].follow(self.holder) })?.0)
    }

    /// As `java.lang.Thread.run`.
    ///
    /// # Safety
    /// As `parts`.
    pub(crate) unsafe fn name(&self, heap: &Heap, id: Address) -> Option<Arc<str>> {
        // SAFETY: by this function's contract. A method's name is one of its class's constants.
        let (klass, name) = unsafe {
            let (klass, [constant_part, pool]) = (self.klass(heap, id)?, self.parts(id)?);
            let index = usize::from(constant_part.read::<u16>(self.name_index));
            (klass, klass.text(pool.follow(self.first_constant + index * WORD)))
        };
        Some(format!("{}.{}", decode(klass.name()).replace('/', "."), decode(name)).into())
    }
}
