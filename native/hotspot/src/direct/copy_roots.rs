//! The graph's part in the references that are no fields. Each becomes either a root with its
//! origin, or a reference of the object on whose behalf the JVM has it.

use super::copy::{Copier, Keys, Scribe};
use super::pause::Pause;
use super::tracer::Frontier;
use super::witness::Witnesses;
use crate::Failure;
use crate::address::Address;
use crate::heap::{Held, Kind, Reader, RootSource};
use heapstats_analysis::graph::{GraphLog, Origin, RootKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use std::sync::Arc;

pub(super) struct RootCopy<'s> {
    copier: &'s Copier,
    pause: &'s Pause<'s>,
    reader: Reader<'s>,
    keys: Keys,
    witnesses: Witnesses,
    log: GraphLog,
    /// For code its constants, and for loader data the object that stands for it.
    opened: FxHashMap<RootSource, Rc<[Address]>>,
    method_names: FxHashMap<Address, Arc<str>>,
}

impl<'s> RootCopy<'s> {
    pub(super) fn new(
        copier: &'s Copier,
        pause: &'s Pause,
        keys: Keys,
        witnesses: Witnesses,
    ) -> Self {
        let (reader, (log, opened, method_names)) = (Reader::new(pause.heap), Default::default());
        RootCopy { copier, pause, reader, keys, witnesses, log, opened, method_names }
    }

    pub(super) fn finish(self) -> Result<GraphLog, Failure> {
        self.witnesses.check().map(|()| self.log)
    }

    /// It opens whatever that keeps alive in turn, and so returns none.
    pub(super) fn open(
        &mut self,
        frontier: &mut Frontier<Scribe>,
        holder: RootSource,
    ) -> Vec<RootSource> {
        match holder {
            RootSource::Globals => self.open_globals(frontier, holder, RootKind::Jvm),
            RootSource::JniGlobals => self.open_globals(frontier, holder, RootKind::JniGlobal),
            RootSource::Threads => {
                let threads = self.copier.threads.all(self.pause.safepoint);
                threads.into_iter().for_each(|thread| self.open_thread(frontier, thread));
            }
            RootSource::LoaderData(_) | RootSource::Code(_) => _ = self.stand_ins(frontier, holder),
            RootSource::StackChunk(chunk) => {
                let (mut objects, mut code) = self.contents(holder);
                code.dedup();
                code.into_iter().for_each(|code| objects.extend(&*self.stand_ins(frontier, code)));
                frontier.push_all(chunk, &objects);
            }
        }
        Vec::new()
    }

    fn contents(&mut self, holder: RootSource) -> (Vec<Address>, Vec<RootSource>) {
        let mut objects = Vec::new();
        let each = |slot, object| {
            self.witnesses.see(slot);
            objects.push(object);
        };
        // SAFETY: holders come from the roots and from live objects of this pause.
        let further = unsafe { self.pause.open(holder, each) };
        (objects, further)
    }

    fn root(&mut self, frontier: &mut Frontier<Scribe>, object: Address, origin: u32) {
        frontier.follow(object, None);
        self.log.roots.push((self.keys.of(object), origin));
    }

    fn open_globals(
        &mut self,
        frontier: &mut Frontier<Scribe>,
        holder: RootSource,
        kind: RootKind,
    ) {
        let (mut objects, permanent) = self.contents(holder);
        for data in permanent {
            objects.extend(self.contents(data).0);
            self.opened.insert(data, Rc::default());
        }
        let origin = self.log.origin(kind.into());
        objects.into_iter().for_each(|object| self.root(frontier, object, origin));
    }

    /// The objects that a holder of `holder` holds in its place.
    fn stand_ins(&mut self, frontier: &mut Frontier<Scribe>, holder: RootSource) -> Rc<[Address]> {
        if let Some(known) = self.opened.get(&holder) {
            return known.clone();
        }
        let mut objects = self.contents(holder).0;
        if let RootSource::LoaderData(data) = holder {
            match self.owner(data, &objects) {
                Some(owner) => {
                    frontier.push_all(owner, &std::mem::replace(&mut objects, vec![owner]))
                }
                None => objects.iter().for_each(|&object| _ = frontier.follow(object, None)),
            }
        }
        self.opened.entry(holder).or_insert(objects.into()).clone()
    }

    /// The loader of that loader data, or else the hidden class that has it for itself.
    fn owner(&mut self, data: Address, objects: &[Address]) -> Option<Address> {
        let heap = self.pause.heap;
        let objects = objects.iter().filter_map(|&address| self.reader.checked_object(address));
        let owners = objects.filter(|object| heap.loader_data_held_by(object) == Some(data));
        let is_array =
            |object| heap.mirrored(&object).is_some_and(|klass| klass.layout_helper() < 0);
        let owner = owners.min_by_key(|&it| (it.shape.kind != Kind::Loader, is_array(it)));
        owner.map(|object| object.address)
    }

    fn open_thread(&mut self, frontier: &mut Frontier<Scribe>, thread: Address) {
        let (mut found, mut seen, mut kind) = (Vec::new(), FxHashSet::default(), RootKind::Frame);
        let mut each = |held, method| {
            let address = match held {
                Held::Object(slot, object) => {
                    self.witnesses.see(slot);
                    kind = if slot == self.witnesses.local { RootKind::Caller } else { kind };
                    object
                }
                Held::Code(address) | Held::LoaderData(address) => address,
            };
            found.extend(seen.insert((address, method)).then_some((held, method)));
        };
        // SAFETY: a pause is on the VM thread, and the thread is from its list.
        let (name, object) = unsafe {
            self.copier.frames.each_held(&mut self.reader, thread, &mut each);
            self.copier.threads.identify(self.pause.heap, thread)
        };
        let origin = |kind, method| Origin { kind, thread: Some(name.clone()), method };
        if let Some(object) = object {
            let origin = self.log.origin(origin(RootKind::Thread, None));
            self.root(frontier, object, origin);
        }
        // The oldest frame first: the newer ones mostly have what it has passed to them.
        let mut origins = FxHashMap::default();
        for (held, method) in found.into_iter().rev() {
            let origin = *origins.entry(method).or_insert_with(|| {
                let method = method.map(|method| self.method_name(method));
                self.log.origin(origin(kind, method))
            });
            let objects = match held {
                Held::Object(_, object) => Rc::from([object]),
                Held::Code(code) => self.stand_ins(frontier, RootSource::Code(code)),
                Held::LoaderData(data) => self.stand_ins(frontier, RootSource::LoaderData(data)),
            };
            objects.iter().for_each(|&object| self.root(frontier, object, origin));
        }
    }

    fn method_name(&mut self, method: Address) -> Arc<str> {
        // SAFETY: a pause is on the VM thread, and the method is one of a frame.
        let name = || unsafe { self.copier.frames.name(method) };
        self.method_names.entry(method).or_insert_with(name).clone()
    }
}
