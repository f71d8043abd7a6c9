//! The one walk of the references that are not fields of objects, for every kind of trace.
//!
//! A trace that only counts needs to reach each object, and nothing more. One that is given
//! [`RootNames`] also learns who has each reference: a root gets its thread and method, and what
//! the JVM keeps on behalf of a loader becomes a reference of that loader.

use super::frontier::{Frontier, Listener, Root};
use super::pause::Pause;
use super::root_names::{Namer, RootNames};
use super::witness::Witnesses;
use crate::Failure;
use crate::address::Address;
use crate::heap::{Held, RootSource};
use heapstats_analysis::Visitor;
use heapstats_analysis::graph::{Origin, RootKind};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// It runs on the VM thread, as the JVM's iterators must.
pub(super) struct RootWalk<'s> {
    pause: &'s Pause<'s>,
    witnesses: Witnesses,
    namer: Option<Namer<'s>>,
    /// The sources that have been read, each with what [`RootWalk::stand_ins`] gives for it.
    opened: FxHashMap<RootSource, Rc<[Address]>>,
}

impl<'s> RootWalk<'s> {
    pub(super) fn new(
        pause: &'s Pause<'s>,
        witnesses: Witnesses,
        names: Option<&'s RootNames>,
    ) -> Self {
        let namer = names.map(|names| Namer::new(pause, names));
        RootWalk { pause, witnesses, namer, opened: FxHashMap::default() }
    }

    /// Fails unless the walk has met the two references that it is known to have.
    pub(super) fn check(&self) -> Result<(), Failure> {
        self.witnesses.check()
    }

    /// Queues all that `source` keeps alive, unless that has been done. `label` is that of the
    /// object which has led to the source, if any.
    pub(super) fn open<V: Visitor, L: Listener>(
        &mut self,
        frontier: &mut Frontier<V, L>,
        source: RootSource,
        label: V::Label,
    ) {
        match source {
            RootSource::LoaderData(_) | RootSource::Code(_) => {
                self.stand_ins(frontier, source, label);
            }
            // A chunk comes only once, when it is marked, so it need not be remembered.
            RootSource::StackChunk(chunk) => self.open_chunk(frontier, chunk, label),
            _ if self.opened.insert(source, Rc::default()).is_some() => {}
            RootSource::Globals => self.open_globals(frontier, source, RootKind::Jvm),
            RootSource::JniGlobals => self.open_globals(frontier, source, RootKind::JniGlobal),
            RootSource::Threads => self.open_threads(frontier),
        }
    }

    /// Gives `each` the objects of `source`, and returns the sources that it keeps alive in turn.
    fn read(&mut self, source: RootSource, mut each: impl FnMut(Address)) -> Vec<RootSource> {
        let each = |slot, object| {
            self.witnesses.see(slot);
            each(object);
        };
        // SAFETY: sources come from the roots and from live objects of this pause.
        unsafe { self.pause.open(source, each) }
    }

    fn open_globals<V: Visitor, L: Listener>(
        &mut self,
        frontier: &mut Frontier<V, L>,
        source: RootSource,
        kind: RootKind,
    ) {
        let root = frontier.origin(kind.into());
        // The loaders that are never unloaded have no holder, so what they have counts as roots
        // too.
        for permanent in self.read(source, |object| frontier.root(object, root)) {
            self.read(permanent, |object| frontier.root(object, root));
            self.opened.insert(permanent, Rc::default());
        }
    }

    fn open_chunk<V: Visitor, L: Listener>(
        &mut self,
        frontier: &mut Frontier<V, L>,
        chunk: Address,
        label: V::Label,
    ) {
        let source = RootSource::StackChunk(chunk);
        frontier.resume(chunk);
        let mut methods = self.read(source, |object| frontier.push_for_jvm(object, label));
        methods.dedup();
        let mut constants = Vec::new();
        for code in methods {
            constants.extend_from_slice(&self.stand_ins(frontier, code, label));
        }
        if !constants.is_empty() {
            frontier.push_all(chunk, label, &constants);
        }
    }

    fn open_threads<V: Visitor, L: Listener>(&mut self, frontier: &mut Frontier<V, L>) {
        let Some(threads) = self.namer.as_ref().map(Namer::threads) else {
            // One call for all threads is much quicker than telling their frames apart.
            let root = frontier.origin(RootKind::Frame.into());
            for source in self.read(RootSource::Threads, |object| frontier.root(object, root)) {
                self.root_stand_ins(frontier, source, root);
            }
            return;
        };
        threads.into_iter().for_each(|thread| self.open_named_thread(frontier, thread));
    }

    fn open_named_thread<V: Visitor, L: Listener>(
        &mut self,
        frontier: &mut Frontier<V, L>,
        thread: Address,
    ) {
        let Some(namer) = &mut self.namer else { return };
        // SAFETY: the thread is from the namer's list, in this pause.
        let stack = unsafe { namer.stack(thread, &mut self.witnesses) };
        let origin = |kind, method| Origin { kind, thread: Some(stack.name.clone()), method };
        if let Some(object) = stack.object {
            let root = frontier.origin(origin(RootKind::Thread, None));
            frontier.root(object, root);
        }
        // The oldest frame comes first, as the newer ones mostly have what it has passed to them.
        let mut roots = FxHashMap::default();
        for &(held, method) in stack.held.iter().rev() {
            let root = *roots.entry(method).or_insert_with(|| {
                // SAFETY: the method is that of a frame of this stack.
                let name = method.and_then(|it| unsafe { self.namer.as_mut()?.method_name(it) });
                frontier.origin(origin(stack.kind, name))
            });
            match held {
                Held::Object(_, object) => frontier.root(object, root),
                Held::Code(code) => self.root_stand_ins(frontier, RootSource::Code(code), root),
                Held::LoaderData(data) => {
                    self.root_stand_ins(frontier, RootSource::LoaderData(data), root)
                }
            }
        }
    }

    fn root_stand_ins<V: Visitor, L: Listener>(
        &mut self,
        frontier: &mut Frontier<V, L>,
        source: RootSource,
        root: Root<V::Label>,
    ) {
        let objects = self.stand_ins(frontier, source, root.label);
        objects.iter().for_each(|&object| frontier.root(object, root));
    }

    /// Compiled code and loader data are no objects, so no path can go through them. This gives the
    /// objects that whoever holds such a source holds in its place: the constants of the code, or
    /// the loader of the loader data.
    ///
    /// A trace that only counts gets none. It has queued them the first time, which is enough.
    fn stand_ins<V: Visitor, L: Listener>(
        &mut self,
        frontier: &mut Frontier<V, L>,
        source: RootSource,
        label: V::Label,
    ) -> Rc<[Address]> {
        if let Some(known) = self.opened.get(&source) {
            return known.clone();
        }
        let mut objects = Vec::new();
        self.read(source, |object| objects.push(object));
        let mut queue_all = || objects.iter().for_each(|&it| frontier.follow_for_jvm(it, label));
        let stand_ins = match (&mut self.namer, source) {
            (None, _) => {
                queue_all();
                Vec::new()
            }
            (Some(namer), RootSource::LoaderData(data)) => match namer.owner(data, &objects) {
                Some(owner) => {
                    frontier.push_all(owner, label, &objects);
                    vec![owner]
                }
                None => {
                    queue_all();
                    objects
                }
            },
            (Some(_), _) => objects,
        };
        self.opened.entry(source).or_insert(stand_ins.into()).clone()
    }
}
