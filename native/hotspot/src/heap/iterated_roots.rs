//! The roots as the JVM's own iterators show them, which is how a full collection gets them.

use super::code_blobs::CodeBlobs;
use super::oop_storage::StrongStorages;
use super::{Heap, KlassLayout, RootSource};
use crate::Unsupported;
use crate::address::Address;
use crate::vm::closure::{OopVtable, Shown, with_callback};
use crate::vm::{Function, Vm};
use heapstats_jvmti::Safepoint;
use std::cell::RefCell;

/// Up to JDK 11 each subsystem has an iterator of its own. JNI's must stay the first here. Of each
/// row, the first name that exists is used.
const SUBSYSTEMS: [&[&str]; 6] = [
    &["_ZN10JNIHandles7oops_doEP10OopClosure"],
    &["_ZN8Universe7oops_doEP10OopClosureb"],
    &["_ZN18ObjectSynchronizer7oops_doEP10OopClosure"],
    &["_ZN10Management7oops_doEP10OopClosure"],
    &["_ZN11JvmtiExport7oops_doEP10OopClosure"],
    &[
        "_ZN16SystemDictionary21always_strong_oops_doEP10OopClosure",
        "_ZN16SystemDictionary7oops_doEP10OopClosure",
    ],
];
/// Only some builds have these.
const OPTIONAL_SUBSYSTEMS: [&str; 2] =
    ["_ZN12FlatProfiler7oops_doEP10OopClosure", "_ZN9AOTLoader7oops_doEP10OopClosure"];

enum Globals {
    Subsystems(Vec<Function>),
    Storages(StrongStorages),
}

pub(crate) struct IteratedRoots {
    vtable: OopVtable,
    globals: Globals,
    threads: Function,
    /// The iterator over the loaders that are never unloaded. Under `-Xnoclassgc` none is needed,
    /// as that goes for all loaders.
    strong_loader_data: Option<Function>,
    loader_data: Function,
    blobs: CodeBlobs,
    code: Function,
    code_vtable: Address,
    stack_chunks: Option<(OopVtable, Function)>,
    /// On JDK 8 the iterators take more closures, and every closure has one more field.
    has_metadata_closures: bool,
}

impl IteratedRoots {
    pub(crate) fn probe(vm: &Vm) -> Result<Self, Unsupported> {
        let symbols = &vm.symbols;
        let globals = if !vm.facts.keeps_globals_in_storages() {
            let optional = OPTIONAL_SUBSYSTEMS.iter().map(|name| symbols.function(&[name]));
            let all = SUBSYSTEMS.iter().map(|names| symbols.function(names));
            Globals::Subsystems(
                all.chain(optional.filter(Result::is_ok)).collect::<Result<_, _>>()?,
            )
        } else {
            Globals::Storages(StrongStorages::probe(vm)?)
        };
        let strong =
            || symbols.function(&["_ZN20ClassLoaderDataGraph20always_strong_cld_doEP10CLDClosure"]);
        Ok(IteratedRoots {
            vtable: OopVtable::for_roots(symbols)?,
            globals,
            threads: symbols.function(&[
                "_ZN7Threads7oops_doEP10OopClosureP14NMethodClosure",
                "_ZN7Threads7oops_doEP10OopClosureP15CodeBlobClosure",
                "_ZN7Threads7oops_doEP10OopClosureP10CLDClosureP15CodeBlobClosure",
            ])?,
            strong_loader_data: vm.flags.is_on("ClassUnloading").then(strong).transpose()?,
            loader_data: symbols.function(&[
                "_ZN15ClassLoaderData7oops_doEP10OopClosureib",
                "_ZN15ClassLoaderData7oops_doEP10OopClosurebb",
                "_ZN15ClassLoaderData7oops_doEP10OopClosureP12KlassClosureb",
            ])?,
            blobs: CodeBlobs::probe(vm)?,
            code: symbols.function(&[
                "_ZN19NMethodToOopClosure10do_nmethodEP7nmethod",
                "_ZN20CodeBlobToOopClosure12do_code_blobEP8CodeBlob",
            ])?,
            code_vtable: symbols
                .vtable("NMethodToOopClosure")
                .or_else(|_| symbols.vtable("CodeBlobToOopClosure"))?,
            stack_chunks: vm
                .facts
                .has_stack_chunks()
                .then(|| Self::probe_stack_chunks(vm))
                .transpose()?,
            has_metadata_closures: vm.facts.has_metadata_closures(),
        })
    }

    fn probe_stack_chunks(vm: &Vm) -> Result<(OopVtable, Function), Unsupported> {
        let variant = match vm.flags.is_on("UseCompressedOops") {
            true => "9narrowOopEEvPS0_P7oopDescP5Klass",
            false => "P7oopDescEEvPS0_S6_P5Klass",
        };
        let iterate = format!(
            "_ZN21OopOopIterateDispatchI17OopIterateClosureE5Table15oop_oop_iterate\
             I23InstanceStackChunkKlass{variant}"
        );
        Ok((OopVtable::for_stack_chunks(&vm.symbols)?, vm.symbols.function(&[&iterate])?))
    }

    /// # Safety
    /// As [`super::Roots::open`].
    pub(super) unsafe fn open(
        &self,
        (safepoint, klasses, heap): (&Safepoint, &KlassLayout, &Heap),
        source: RootSource,
        mut each: impl FnMut(Address, Address),
    ) -> Vec<RootSource> {
        let further = RefCell::new(Vec::new());
        let found = |source| further.borrow_mut().push(source);
        // SAFETY: by this function's contract. Each of the JVM's functions gets the closures that
        // its name declares, and shows them slots that exist. Zero means "claim nothing".
        unsafe {
            let mut show = |shown| match shown {
                Shown::Slot(slot) => {
                    let object = match (source, heap.encoding.barrier()) {
                        (RootSource::Threads | RootSource::Code(_), _) => slot.follow(0).non_null(),
                        (RootSource::StackChunk(chunk), Some(barrier)) => {
                            barrier.load_in(chunk, slot)
                        }
                        _ => heap.encoding.handle(slot),
                    };
                    object.into_iter().for_each(|to| each(slot, to))
                }
                Shown::NarrowSlot(slot) => {
                    heap.encoding.expand(slot.read(0)).into_iter().for_each(|to| each(slot, to));
                }
                Shown::Code(code) => found(RootSource::Code(code)),
            };
            let on_loader_data = |data| found(RootSource::LoaderData(data));
            match source {
                RootSource::Globals => {
                    self.open_globals(safepoint, false, &mut show);
                    match self.strong_loader_data {
                        Some(each) => with_callback(on_loader_data, |data| _ = each.call([data])),
                        None => klasses.loader_data(safepoint).for_each(on_loader_data),
                    }
                }
                RootSource::JniGlobals => self.open_globals(safepoint, true, &mut show),
                RootSource::Threads => self.open_threads(&mut show, &found),
                RootSource::LoaderData(data) => self.open_loader_data(heap, data, &mut show),
                RootSource::Code(code) => self.vtable.with(&mut show, |oops| {
                    heap.encoding.barrier().inspect(|barrier| barrier.heal_code(code));
                    let mut closure =
                        [self.code_vtable, Address::NULL, Address::NULL, Address::NULL];
                    closure[1 + usize::from(self.has_metadata_closures)] = oops;
                    self.code.call([Address::of(&raw mut closure), code]);
                }),
                RootSource::StackChunk(chunk) => {
                    let (vtable, iterate) = self.stack_chunks.as_ref().expect("a JDK with chunks");
                    let klass = heap.encoding.klass(heap.encoding.class_key(chunk));
                    vtable.with(&mut show, |oops| _ = iterate.call([oops, chunk, klass]));
                }
            }
        }
        further.into_inner()
    }

    /// # Safety
    /// As [`super::Roots::objects_of`].
    pub(super) unsafe fn objects_of(&self, heap: &Heap, data: Address) -> Vec<Address> {
        let mut objects = Vec::new();
        // SAFETY: by this function's contract. Loader data has only full references.
        unsafe {
            self.open_loader_data(heap, data, &mut |shown| {
                if let Shown::Slot(slot) = shown {
                    objects.extend(heap.encoding.handle(slot));
                }
            });
        }
        objects
    }

    /// # Safety
    /// As `open`.
    unsafe fn open_globals(
        &self,
        safepoint: &Safepoint,
        of_jni: bool,
        show: &mut dyn FnMut(Shown),
    ) {
        match &self.globals {
            Globals::Storages(storages) => {
                storages.each_slot(safepoint, of_jni, |slot| show(Shown::Slot(slot)))
            }
            Globals::Subsystems(subsystems) => self.vtable.with(show, |oops| {
                let subsystems = if of_jni { &subsystems[..1] } else { &subsystems[1..] };
                // SAFETY: each takes an `OopClosure`.
                subsystems.iter().for_each(|subsystem| _ = unsafe { subsystem.call([oops]) });
            }),
        }
    }

    /// # Safety
    /// As `open`.
    unsafe fn open_threads(&self, show: &mut dyn FnMut(Shown), found: &dyn Fn(RootSource)) {
        // Deep stacks repeat a few methods, so most repeats are dropped here.
        fn unless_repeated(mut each: impl FnMut(Address)) -> impl FnMut(Address) {
            let mut recent = [Address::NULL; 61];
            move |address| {
                if std::mem::replace(&mut recent[address.0 % 61], address) != address {
                    each(address);
                }
            }
        }
        let on_code = |blob| {
            // SAFETY: the JVM shows code that is on a stack.
            if unsafe { self.blobs.is_method(blob) } {
                found(RootSource::Code(blob));
            }
        };
        let on_loader_data = |data| found(RootSource::LoaderData(data));
        self.vtable.with(show, |oops| {
            with_callback(unless_repeated(on_code), |code| {
                with_callback(unless_repeated(on_loader_data), |data| {
                    let closures = if self.has_metadata_closures {
                        [oops, data, code]
                    } else {
                        [oops, code, Address::NULL]
                    };
                    // SAFETY: these are the closures that its name declares.
                    unsafe { self.threads.call(closures) };
                });
            });
        });
    }

    /// # Safety
    /// As `open`.
    unsafe fn open_loader_data(&self, heap: &Heap, data: Address, show: &mut dyn FnMut(Shown)) {
        // On JDK 8 a class holds its mirror itself; later its loader data does.
        let mut mirrors = Vec::new();
        let on_klass = |klass| {
            mirrors.extend(heap.klasses.find(klass).and_then(|(klass, _)| klass.mirror_slot()));
        };
        self.vtable.with(show, |oops| {
            with_callback(on_klass, |klasses| {
                let klasses = if self.has_metadata_closures { klasses } else { Address::NULL };
                // SAFETY: these are the closures that its name declares.
                unsafe { self.loader_data.call([data, oops, klasses, Address::NULL]) };
            });
        });
        mirrors.into_iter().map(Shown::Slot).for_each(show);
    }
}
