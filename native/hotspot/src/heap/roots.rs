//! The references that are not fields of objects.

use super::{Heap, IteratedRoots, KlassLayout, ReportedRoots};
use crate::address::Address;
use heapstats_jvmti::Safepoint;

/// Something that holds references which only the VM thread may list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RootSource {
    /// The JVM's global references, and the loaders that are never unloaded.
    Globals,
    JniGlobals,
    Threads,
    /// A `ClassLoaderData`: a loader's classes, with their constants.
    LoaderData(Address),
    /// A compiled method on some stack. It is an `nmethod`, and never a stub.
    Code(Address),
    StackChunk(Address),
}

/// The two ways to them.
pub(crate) enum Roots {
    /// It finds them all, and needs the JVM's symbols.
    Iterated(IteratedRoots),
    /// It needs no symbol, and misses a few.
    Reported(ReportedRoots),
}

impl Roots {
    /// Gives `each` every slot of `source` with the object in it, and returns the sources that it
    /// keeps alive in turn. The slot is null where JVMTI has reported the object.
    ///
    /// # Safety
    /// Only the VM thread may call this, with a source that exists.
    pub(crate) unsafe fn open(
        &self,
        context: (&Safepoint, &KlassLayout, &Heap),
        source: RootSource,
        each: impl FnMut(Address, Address),
    ) -> Vec<RootSource> {
        // SAFETY: by this function's contract.
        unsafe {
            match self {
                Roots::Iterated(roots) => roots.open(context, source, each),
                Roots::Reported(roots) => roots.open(context, source, each),
            }
        }
    }

    /// The objects of a `ClassLoaderData`. Any thread may read them, as a concurrent marking does.
    ///
    /// # Safety
    /// The loader data must exist, and its objects must stay where they are.
    pub(crate) unsafe fn objects_of(&self, heap: &Heap, data: Address) -> Vec<Address> {
        // SAFETY: by this function's contract.
        unsafe {
            match self {
                Roots::Iterated(roots) => roots.objects_of(heap, data),
                Roots::Reported(roots) => {
                    let mut objects = Vec::new();
                    roots.loader_data.each_slot(heap, data, |_, object| objects.push(object));
                    objects
                }
            }
        }
    }
}
