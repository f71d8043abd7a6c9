//! Finds out who has a root: which thread and method, or which loader.

use super::pause::Pause;
use super::witness::Witnesses;
use crate::Unsupported;
use crate::address::Address;
use crate::heap::{Frames, Held, Kind, Reader, ReportedRoots, Roots, ThreadNames, Threads};
use crate::vm::Vm;
use heapstats_analysis::graph::RootKind;
use heapstats_jvmti::ReportedRoot;
use jni::JNIEnv;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The parts of the JVM that only the naming of roots needs. Counts run without them.
pub(super) struct RootNames {
    threads: Threads,
    stacks: Stacks,
}

/// Who tells the frames of a stack apart.
enum Stacks {
    Iterated(Frames),
    Reported(ThreadNames),
}

impl RootNames {
    /// `frames` must be there unless JVMTI reports the roots.
    pub(super) fn probe(
        vm: &Vm,
        jni: JNIEnv,
        frames: Option<Frames>,
    ) -> Result<RootNames, Unsupported> {
        let reported = || ThreadNames::probe(jni).map(Stacks::Reported);
        let stacks = frames.map_or_else(reported, |frames| Ok(Stacks::Iterated(frames)))?;
        Ok(RootNames { threads: Threads::probe(vm)?, stacks })
    }
}

/// What one thread holds.
pub(super) struct ThreadRoots {
    pub(super) name: Arc<str>,
    /// Its `Thread` object, once it has one.
    pub(super) object: Option<Address>,
    /// `Caller` for the thread that has asked for the trace, and otherwise `Frame`.
    pub(super) kind: RootKind,
    /// From the newest frame to the oldest, each with the method of its frame if it has one.
    pub(super) held: Vec<(Held, Option<Address>)>,
}

/// Names the roots of one pause.
pub(super) struct Namer<'s> {
    pause: &'s Pause<'s>,
    names: &'s RootNames,
    reader: Reader<'s>,
    method_names: FxHashMap<Address, Option<Arc<str>>>,
    /// What JVMTI has reported, by the object of each thread.
    reported: FxHashMap<Address, Vec<ReportedRoot>>,
}

impl<'s> Namer<'s> {
    pub(super) fn new(pause: &'s Pause<'s>, names: &'s RootNames) -> Self {
        let (reader, reported) = (Reader::new(pause.heap), ReportedRoots::stacks(pause.safepoint));
        Namer { pause, names, reader, method_names: FxHashMap::default(), reported }
    }

    pub(super) fn threads(&self) -> Vec<Address> {
        self.names.threads.all(self.pause.safepoint)
    }

    /// Reads a thread's stack, and shows `witnesses` each slot.
    ///
    /// # Safety
    /// `thread` must be one of `threads`.
    pub(super) unsafe fn stack(
        &mut self,
        thread: Address,
        witnesses: &mut Witnesses,
    ) -> ThreadRoots {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut each = |held, method| {
            let address = match held {
                Held::Object(slot, object) => {
                    witnesses.see(slot);
                    object
                }
                Held::Code(address) | Held::LoaderData(address) => address,
            };
            // A deep recursion holds the same few things in every frame.
            found.extend(seen.insert((address, method)).then_some((held, method)));
        };
        // SAFETY: whoever has a pause is on the VM thread; the rest is this function's contract.
        unsafe {
            let (heap, threads) = (self.pause.heap, &self.names.threads);
            let (stack, object) = (threads.stack(thread), threads.object(heap, thread));
            let kind =
                if stack.contains(&self.pause.caller) { RootKind::Caller } else { RootKind::Frame };
            let name = match (&self.names.stacks, &self.pause.direct.roots) {
                (Stacks::Iterated(frames), _) => {
                    frames.each_held(&mut self.reader, (thread, stack), &mut each);
                    frames.thread_name(thread)
                }
                (Stacks::Reported(names), Roots::Reported(roots)) => {
                    let reported = object.and_then(|it| self.reported.remove(&it));
                    roots.each_held(heap, &reported.unwrap_or_default(), each);
                    object.and_then(|it| names.of(&mut self.reader, it)).unwrap_or_default()
                }
                (Stacks::Reported(_), Roots::Iterated(_)) => {
                    unreachable!("they are probed together")
                }
            };
            ThreadRoots { name, object, kind, held: found }
        }
    }

    /// `None` on a JVM that has no way to name a method.
    ///
    /// # Safety
    /// `method` must be from `stack`.
    pub(super) unsafe fn method_name(&mut self, method: Address) -> Option<Arc<str>> {
        // SAFETY: whoever has a pause is on the VM thread; the rest is this function's contract.
        let name = || unsafe {
            match (&self.names.stacks, &self.pause.direct.roots) {
                (Stacks::Iterated(frames), _) => frames.name(method),
                (_, Roots::Reported(roots)) => {
                    roots.methods.as_ref()?.name(self.pause.heap, method)
                }
                (_, Roots::Iterated(_)) => None,
            }
        };
        self.method_names.entry(method).or_insert_with(name).clone()
    }

    pub(super) fn owner(&mut self, data: Address, objects: &[Address]) -> Option<Address> {
        owner_among(&mut self.reader, data, objects)
    }
}

/// Among the `objects` of some loader data its loader, or else the hidden class that has the
/// loader data for itself.
pub(super) fn owner_among(
    reader: &mut Reader,
    data: Address,
    objects: &[Address],
) -> Option<Address> {
    let heap = reader.heap;
    let objects = objects.iter().filter_map(|&address| reader.checked_object(address));
    let owners = objects.filter(|object| heap.loader_data_held_by(object) == Some(data));
    let is_array = |object| heap.mirrored(&object).is_some_and(|klass| klass.layout_helper() < 0);
    let owner = owners.min_by_key(|&it| (it.shape.kind != Kind::Loader, is_array(it)));
    owner.map(|object| object.address)
}
