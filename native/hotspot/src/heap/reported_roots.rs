//! The roots of a JVM that has no symbols. JVMTI reports those of the stacks, and the rest is read
//! from the JVM's own records.
//!
//! What the collector sees and this does not: the arguments of native methods, the object of a
//! synchronized method that makes no more use of it, the handles of the JVM's own threads, the frames
//! of a virtual thread that has stopped since the last collection, and up to JDK 11 a few objects that
//! the JVM keeps in reserve, such as its errors for a full heap.

use super::loader_data::LoaderData;
use super::methods::Methods;
use super::oop_storage::StrongStorages;
use super::shape::ChunkSize;
use super::{Heap, Held, KlassLayout, RootSource, Threads};
use crate::Unsupported;
use crate::address::Address;
use crate::vm::Vm;
use heapstats_jvmti::{Report, ReportedRoot, Safepoint};
use jni::JNIEnv;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct ReportedRoots {
    /// Up to JDK 11 there are none, and JVMTI reports the global references too.
    storages: Option<StrongStorages>,
    pub(super) loader_data: LoaderData,
    unloads_classes: bool,
    threads: Threads,
    /// Without it a frame has no name, and does not keep its class alive.
    pub(crate) methods: Option<Methods>,
}

/// The roots of the stacks, and those that come after them.
fn split(safepoint: &Safepoint) -> (&[ReportedRoot], &[ReportedRoot]) {
    let roots = safepoint.roots();
    roots
        .split_at(roots.iter().position(|it| it.report == Report::JniGlobal).unwrap_or(roots.len()))
}

impl ReportedRoots {
    pub(crate) fn probe(vm: &Vm, jni: JNIEnv, klasses: &KlassLayout) -> Result<Self, Unsupported> {
        let storages = vm.facts.keeps_globals_in_storages().then(|| StrongStorages::probe(vm));
        Ok(ReportedRoots {
            storages: storages.transpose()?,
            loader_data: LoaderData::probe(vm, klasses)?,
            unloads_classes: vm.flags.is_on("ClassUnloading"),
            threads: Threads::probe(vm)?,
            methods: Methods::probe(vm, jni),
        })
    }

    /// The first kind of root that JVMTI need not report.
    pub(crate) fn end(&self) -> Report {
        if self.storages.is_some() { Report::JniGlobal } else { Report::SystemClass }
    }

    /// Whether what has been derived, and no canary shows, holds at this safepoint.
    pub(crate) fn holds(&self, context: (&Safepoint, &KlassLayout, &Heap)) -> bool {
        self.loader_data.is_in_its_loaders(context)
    }

    /// By the object of each thread, what JVMTI has reported of it and of the virtual thread that it
    /// carries.
    pub(crate) fn stacks(safepoint: &Safepoint) -> FxHashMap<Address, Vec<ReportedRoot>> {
        let (mut stacks, mut of_virtual) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for part in split(safepoint).0.chunk_by(|_, next| matches!(next.report, Report::Frame(_))) {
            match part[0].report {
                Report::Thread => {
                    of_virtual.extend(&part[1..]);
                    stacks.insert(Address(part[0].object), std::mem::take(&mut of_virtual));
                }
                _ => of_virtual.extend(part),
            }
        }
        stacks
    }

    /// Gives `each` what these roots of stacks keep alive, with the id of the method if there is one.
    ///
    /// # Safety
    /// The roots must be of this safepoint.
    pub(crate) unsafe fn each_held(
        &self,
        heap: &Heap,
        roots: &[ReportedRoot],
        mut each: impl FnMut(Held, Option<Address>),
    ) {
        for frame in roots.chunk_by(|one, next| one.report == next.report) {
            let method = match frame[0].report {
                Report::Frame(id) => Address(id).non_null(),
                _ => None,
            };
            frame
                .iter()
                .for_each(|it| each(Held::Object(Address::NULL, Address(it.object)), method));
            // SAFETY: by this function's contract.
            let klass = |id| unsafe { self.methods.as_ref()?.klass(heap, id) };
            if let Some(data) = method.and_then(klass).and_then(|klass| klass.loader_data()) {
                each(Held::LoaderData(data), method);
            }
        }
    }

    /// # Safety
    /// As [`super::Roots::open`].
    pub(super) unsafe fn open(
        &self,
        (safepoint, klasses, heap): (&Safepoint, &KlassLayout, &Heap),
        source: RootSource,
        mut each: impl FnMut(Address, Address),
    ) -> Vec<RootSource> {
        let mut further = FxHashSet::default();
        // SAFETY: by this function's contract.
        unsafe {
            match source {
                RootSource::Globals => {
                    self.open_globals((safepoint, heap), false, each);
                    match self.unloads_classes {
                        true => further.extend([self.loader_data.bootstrap]),
                        false => further.extend(klasses.loader_data(safepoint)),
                    }
                }
                RootSource::JniGlobals => self.open_globals((safepoint, heap), true, each),
                RootSource::Threads => {
                    self.each_held(heap, split(safepoint).0, |held, _| match held {
                        Held::Object(slot, object) => each(slot, object),
                        Held::LoaderData(data) => _ = further.insert(data),
                        Held::Code(_) => {}
                    });
                    // JVMTI hides some threads, such as the compilers'.
                    let all = self.threads.all(safepoint).into_iter();
                    all.filter_map(|it| self.threads.object(heap, it))
                        .for_each(|it| each(Address::NULL, it));
                }
                RootSource::LoaderData(data) => self.loader_data.each_slot(heap, data, each),
                RootSource::StackChunk(chunk) => {
                    let klass =
                        heap.klasses.found(heap.encoding.klass(heap.encoding.class_key(chunk)));
                    if let Some(ChunkSize::Own(chunks)) = &heap.layout.chunks {
                        chunks.each_slot(&heap.encoding, (klass, chunk), each);
                    }
                }
                // JVMTI reports the constants of compiled code with the frames.
                RootSource::Code(_) => {}
            }
        }
        further.into_iter().map(RootSource::LoaderData).collect()
    }

    fn open_globals(
        &self,
        (safepoint, heap): (&Safepoint, &Heap),
        of_jni: bool,
        mut each: impl FnMut(Address, Address),
    ) {
        let reported = split(safepoint).1.iter();
        let reported = reported.filter(|root| (root.report == Report::JniGlobal) == of_jni);
        reported.for_each(|root| each(Address::NULL, Address(root.object)));
        if let Some(storages) = &self.storages {
            storages.each_slot(safepoint, of_jni, |slot| {
                // SAFETY: it is the slot of a global reference.
                unsafe { heap.encoding.handle(slot) }.inspect(|&it| each(slot, it));
            });
        }
    }
}
