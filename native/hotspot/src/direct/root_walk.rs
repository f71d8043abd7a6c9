//! The one walk of the references that are not fields of objects, for every kind of trace.
//!
//! A trace that only counts needs to reach each object, and nothing more. One that is given
//! [`RootNames`] also learns who has each reference: a root gets its thread and method, and what
//! the JVM keeps on behalf of a loader becomes a reference of that loader.

use super::pause::Pause;
use super::root_names::{Namer, RootNames};
use super::witness::Witnesses;
use crate::Failure;
use crate::address::Address;
use crate::heap::{Held, RootSource};
use heapstats_analysis::graph::{Origin, RootKind};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Takes what the walk finds.
pub(super) trait RootSink {
    /// What the sink knows an object by that has led to a source.
    type Label: Copy;
    /// What it knows an origin by.
    type Root: Copy;

    /// Announces where some roots will come from.
    fn origin(&mut self, origin: Origin) -> Self::Root;

    fn label_of(root: Self::Root) -> Self::Label;

    fn root(&mut self, object: Address, root: Self::Root);

    /// The references that are `owned` next are those of `owner`.
    fn resume(&mut self, owner: Address);

    /// A reference that the JVM has on behalf of the owner, whose label is `from`.
    fn owned(&mut self, target: Address, from: Self::Label);

    /// A reference of the JVM's whose owner is not known.
    fn unowned(&mut self, target: Address, from: Self::Label);

    fn all_owned(&mut self, owner: Address, from: Self::Label, targets: &[Address]) {
        self.resume(owner);
        targets.iter().for_each(|&target| self.owned(target, from));
    }
}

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
        mut witnesses: Witnesses,
        names: Option<&'s RootNames>,
    ) -> Self {
        pause.safepoint.roots().iter().for_each(|root| witnesses.see_reported(root));
        let namer = names.map(|names| Namer::new(pause, names));
        RootWalk { pause, witnesses, namer, opened: FxHashMap::default() }
    }

    /// Fails unless the walk has met the two references that it is known to have.
    pub(super) fn check(&self) -> Result<(), Failure> {
        self.witnesses.check()
    }

    /// Each loader data that it has read, with its owner if it has one and can be unloaded.
    pub(super) fn owners(&self) -> impl Iterator<Item = (Address, Option<Address>)> {
        self.opened.iter().filter_map(|(source, stand_ins)| match (source, &**stand_ins) {
            (&RootSource::LoaderData(data), &[owner]) => Some((data, Some(owner))),
            (&RootSource::LoaderData(data), _) => Some((data, None)),
            _ => None,
        })
    }

    /// Queues all that `source` keeps alive, unless that has been done. `label` is that of the
    /// object which has led to the source, if any.
    pub(super) fn open<S: RootSink>(&mut self, sink: &mut S, source: RootSource, label: S::Label) {
        match source {
            RootSource::LoaderData(_) | RootSource::Code(_) => {
                self.stand_ins(sink, source, label);
            }
            // A chunk comes only once, when it is marked, so it need not be remembered.
            RootSource::StackChunk(chunk) => self.open_chunk(sink, chunk, label),
            _ if self.opened.insert(source, Rc::default()).is_some() => {}
            RootSource::Globals => self.open_globals(sink, source, RootKind::Jvm),
            RootSource::JniGlobals => self.open_globals(sink, source, RootKind::JniGlobal),
            RootSource::Threads => self.open_threads(sink),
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

    fn open_globals<S: RootSink>(&mut self, sink: &mut S, source: RootSource, kind: RootKind) {
        let root = sink.origin(kind.into());
        // The loaders that are never unloaded have no holder, so what they have counts as roots
        // too.
        for permanent in self.read(source, |object| sink.root(object, root)) {
            self.read(permanent, |object| sink.root(object, root));
            self.opened.insert(permanent, Rc::default());
        }
    }

    fn open_chunk<S: RootSink>(&mut self, sink: &mut S, chunk: Address, label: S::Label) {
        let source = RootSource::StackChunk(chunk);
        sink.resume(chunk);
        let mut methods = self.read(source, |object| sink.owned(object, label));
        methods.dedup();
        let mut constants = Vec::new();
        for code in methods {
            constants.extend_from_slice(&self.stand_ins(sink, code, label));
        }
        if !constants.is_empty() {
            sink.all_owned(chunk, label, &constants);
        }
    }

    fn open_threads<S: RootSink>(&mut self, sink: &mut S) {
        let Some(threads) = self.namer.as_ref().map(Namer::threads) else {
            // One call for all threads is much quicker than telling their frames apart.
            let root = sink.origin(RootKind::Frame.into());
            for source in self.read(RootSource::Threads, |object| sink.root(object, root)) {
                self.root_stand_ins(sink, source, root);
            }
            return;
        };
        threads.into_iter().for_each(|thread| self.open_named_thread(sink, thread));
    }

    fn open_named_thread<S: RootSink>(&mut self, sink: &mut S, thread: Address) {
        let Some(namer) = &mut self.namer else { return };
        // SAFETY: the thread is from the namer's list, in this pause.
        let stack = unsafe { namer.stack(thread, &mut self.witnesses) };
        let origin = |kind, method| Origin { kind, thread: Some(stack.name.clone()), method };
        if let Some(object) = stack.object {
            let root = sink.origin(origin(RootKind::Thread, None));
            sink.root(object, root);
        }
        // The oldest frame comes first, as the newer ones mostly have what it has passed to them.
        let mut roots = FxHashMap::default();
        for &(held, method) in stack.held.iter().rev() {
            let root = *roots.entry(method).or_insert_with(|| {
                // SAFETY: the method is that of a frame of this stack.
                let name = method.and_then(|it| unsafe { self.namer.as_mut()?.method_name(it) });
                sink.origin(origin(stack.kind, name))
            });
            match held {
                Held::Object(_, object) => sink.root(object, root),
                Held::Code(code) => self.root_stand_ins(sink, RootSource::Code(code), root),
                Held::LoaderData(data) => {
                    self.root_stand_ins(sink, RootSource::LoaderData(data), root)
                }
            }
        }
    }

    fn root_stand_ins<S: RootSink>(&mut self, sink: &mut S, source: RootSource, root: S::Root) {
        let objects = self.stand_ins(sink, source, S::label_of(root));
        objects.iter().for_each(|&object| sink.root(object, root));
    }

    /// Compiled code and loader data are no objects, so no path can go through them. This gives the
    /// objects that whoever holds such a source holds in its place: the constants of the code, or
    /// the loader of the loader data.
    ///
    /// A trace that only counts gets none. It has queued them the first time, which is enough.
    fn stand_ins<S: RootSink>(
        &mut self,
        sink: &mut S,
        source: RootSource,
        label: S::Label,
    ) -> Rc<[Address]> {
        if let Some(known) = self.opened.get(&source) {
            return known.clone();
        }
        let mut objects = Vec::new();
        self.read(source, |object| objects.push(object));
        let mut queue_all = || objects.iter().for_each(|&it| sink.unowned(it, label));
        let stand_ins = match (&mut self.namer, source) {
            (None, _) => {
                queue_all();
                Vec::new()
            }
            (Some(namer), RootSource::LoaderData(data)) => match namer.owner(data, &objects) {
                Some(owner) => {
                    sink.all_owned(owner, label, &objects);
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
