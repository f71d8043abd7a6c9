//! The heap of one pause, as the source of a profile. An object's key is its address.

use super::frontier::{Listener, OUTSIDE};
use super::marks::Marks;
use super::pause::Pause;
use super::root_names::RootNames;
use super::root_walk::{RootSink, RootWalk};
use super::trace::{ROOTS, each_unmarked_permanent, follow_unmarked, new_marks};
use super::tracer::{NO_CLASS, Tracer};
use super::witness::Witnesses;
use crate::Failure;
use crate::address::Address;
use crate::heap::{Kind, Object, Reader, RootSource};
use crate::walk::Team;
use heapstats_analysis::graph::{Key, Link, Origin};
use heapstats_analysis::profile::{
    ClassTraits, Counter, Label, Role, Seen, Source, Swept, Wanted, is_named, is_named_like,
};
use heapstats_analysis::{ClassIndex, jdk};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The walk asks whether to go on after so many objects.
const READS_PER_LOOK: u32 = 1 << 12;
/// Stands for the count of references of an object that is neither plain nor an array.
const SOME_SLOTS: usize = 4;

fn key(object: Address) -> Key {
    object.0 as Key
}

fn address(object: Key) -> Address {
    Address(object as usize)
}

/// What the walk of the roots has found, until the profile gets to it.
#[derive(Default)]
struct Found {
    roots: Vec<(Origin, Vec<Key>)>,
    owner: Key,
    /// By their owner, the references that the JVM has on behalf of an object.
    owned: FxHashMap<Key, Vec<Key>>,
    unowned: Vec<Key>,
}

impl RootSink for Found {
    type Label = ();
    type Root = usize;

    fn origin(&mut self, origin: Origin) -> usize {
        self.roots.push((origin, Vec::new()));
        self.roots.len() - 1
    }

    fn label_of(_: usize) {}

    fn root(&mut self, object: Address, root: usize) {
        self.roots[root].1.push(key(object));
    }

    fn resume(&mut self, owner: Address) {
        self.owner = key(owner);
    }

    fn owned(&mut self, target: Address, (): ()) {
        self.owned.entry(self.owner).or_default().push(key(target));
    }

    fn unowned(&mut self, target: Address, (): ()) {
        self.unowned.push(key(target));
    }
}

/// Keeps from one thread of a sweep what only the walk on the VM thread can place.
struct Sweeper<'s> {
    swept: Swept,
    wanted: &'s Wanted,
    /// How many referents all threads have put off, and may.
    put_off: &'s AtomicUsize,
    room: usize,
}

impl Listener<Label> for Sweeper<'_> {
    fn puts_off(&mut self, _: &Team, referent: Address, link: Link, from: Label) -> bool {
        let has_room = self.put_off.load(Relaxed) < self.room
            && self.put_off.fetch_add(1, Relaxed) < self.room;
        self.swept.put_off.extend(has_room.then(|| (key(referent), from.by(link))));
        has_room
    }

    fn takes_over(&mut self, object: &Object, label: Label) -> bool {
        let is_special = matches!(object.shape.kind, Kind::Mirror | Kind::Loader);
        self.swept.special.extend(is_special.then_some((key(object.address), label)));
        is_special
    }

    #[inline(always)]
    fn object(&mut self, _: usize, object: &Object, label: Label) {
        if let Some(position) = self.wanted.position(key(object.address)) {
            self.swept.found.push((position, label));
        }
    }
}

/// What the name of a class says about its instances.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Special {
    No,
    ThreadLocal,
    Entry,
    /// One of the JDK's own loaders, whose classes are as good as roots.
    PermanentLoader,
}

pub(super) struct Profiled<'s> {
    pause: &'s Pause<'s>,
    reader: Reader<'s>,
    marks: Marks,
    roots: RootWalk<'s>,
    found: Found,
    /// By class, once one of its instances has been read.
    specials: Vec<Option<Special>>,
    reads: u32,
}

impl<'s> Profiled<'s> {
    pub(super) fn new(
        pause: &'s Pause<'s>,
        witnesses: Witnesses,
        names: &'s RootNames,
    ) -> Result<Self, Failure> {
        Ok(Profiled {
            pause,
            reader: Reader::new(pause.heap),
            marks: new_marks(pause)?,
            roots: RootWalk::new(pause, witnesses, Some(names)),
            found: Found::default(),
            specials: vec![None; pause.heap.klasses.len() + 1],
            reads: 0,
        })
    }

    /// Fails if the walk has, or if it has missed the known roots.
    pub(super) fn check(&self) -> Result<(), Failure> {
        self.pause.team.check().and_then(|()| self.roots.check())
    }

    #[inline(always)]
    fn object(&mut self, object: Key) -> Option<Object> {
        self.reader.checked_object(address(object)).filter(|it| self.pause.heap.holds(it))
    }

    #[inline(always)]
    fn special(&mut self, object: &Object) -> Special {
        *self.specials[object.shape.index().0 as usize].get_or_insert_with(|| {
            let klass = self.pause.heap.klass_of(object);
            let is = |names| klass.lineage().any(|klass| is_named(klass.name(), names));
            match () {
                () if is(jdk::THREAD_LOCALS) => Special::ThreadLocal,
                () if is(jdk::THREAD_LOCAL_ENTRIES) => Special::Entry,
                () if is_named_like(klass.name(), jdk::PERMANENT_LOADER_PREFIXES) => {
                    Special::PermanentLoader
                }
                () => Special::No,
            }
        })
    }

    /// The loader or hidden class that owns the loader data of `object`, unless it stays for ever. The first call for each
    /// finds what that owner holds.
    fn owner(&mut self, object: &Object) -> Option<Key> {
        let data = RootSource::LoaderData(self.pause.heap.loader_data_held_by(object)?);
        let &[owner] = &*self.roots.stand_ins(&mut self.found, data, ()) else { return None };
        let object = self.object(key(owner))?;
        let can_go = self.special(&object) != Special::PermanentLoader;
        (can_go && matches!(object.shape.kind, Kind::Loader | Kind::Mirror)).then_some(key(owner))
    }
}

impl Source for Profiled<'_> {
    type Error = Failure;

    fn classes(&self) -> Vec<ClassTraits> {
        let klasses = &self.pause.heap.klasses;
        let indices = (0..=klasses.len() as u32).map(ClassIndex);
        indices.map(|index| ClassTraits::of(klasses.at(index).map(|it| it.name()))).collect()
    }

    fn first_static(&self) -> usize {
        self.pause.heap.layout.first_static().number().unwrap_or_default()
    }

    fn roots(&mut self) -> Vec<(Origin, Vec<Key>)> {
        ROOTS.into_iter().rev().for_each(|source| self.roots.open(&mut self.found, source, ()));
        std::mem::take(&mut self.found.roots)
    }

    fn late_roots(&mut self) -> Vec<Key> {
        std::mem::take(&mut self.found.unowned)
    }

    #[inline(always)]
    fn claim(&mut self, object: Key) -> bool {
        let used = &self.pause.heap.used;
        let is_new = self.marks.bits().mark((object as usize).wrapping_sub(used.start.0), used);
        is_new.unwrap_or_else(|| {
            self.pause.team.fail(Failure::Doubt(OUTSIDE));
            false
        })
    }

    fn is_claimed(&self, object: Key) -> bool {
        self.marks.contains(address(object))
    }

    fn prefetch(&self, object: Key) {
        address(object).prefetch();
    }

    #[inline(always)]
    fn read(&mut self, object: Key) -> Result<Seen, Failure> {
        let (heap, team) = (self.pause.heap, self.pause.team);
        self.reads += 1;
        if self.reads.is_multiple_of(READS_PER_LOOK) && !team.goes_on() {
            team.check()?;
        }
        let object = self.object(object).ok_or(Failure::Doubt(NO_CLASS))?;
        let role = match (object.shape.kind, self.special(&object)) {
            (Kind::Mirror, _) => {
                let mirrored = heap.mirrored(&object).and_then(|it| heap.klasses.find(it.address));
                Role::Mirror(mirrored.map(|(_, index)| index))
            }
            (Kind::Loader, _) => Role::Loader,
            (_, Special::ThreadLocal) => Role::ThreadLocal,
            (_, Special::Entry) => {
                heap.weak_referent(&object).map_or(Role::Plain, |it| Role::Entry(key(it)))
            }
            _ => Role::Plain,
        };
        let slots = match object.shape.kind {
            Kind::Plain => object.shape.references.count_ones() as usize,
            Kind::ObjectArray => heap.length(&object),
            _ => SOME_SLOTS,
        };
        Ok(Seen { class: object.shape.index(), bytes: object.bytes as u64, slots, role })
    }

    fn references(&mut self, holder: Key, all: &mut Vec<(Key, Link)>) {
        let Some(object) = self.object(holder) else { return };
        self.pause.heap.each_reference(&object, |target, link| all.push((key(target), link)));
        match object.shape.kind {
            Kind::Mirror | Kind::Loader => _ = self.owner(&object),
            Kind::StackChunk => {
                self.roots.open(&mut self.found, RootSource::StackChunk(object.address), ());
            }
            _ => return,
        }
        let owned = self.found.owned.remove(&holder).unwrap_or_default();
        all.extend(owned.into_iter().map(|target| (target, Link::JVM)));
    }

    fn mirror(&self, class: ClassIndex) -> Option<Key> {
        let heap = self.pause.heap;
        heap.mirror(heap.klasses.at(class)?).map(key)
    }

    fn keeper(&mut self, mirror: Key) -> Option<Key> {
        self.object(mirror).and_then(|object| self.owner(&object))
    }

    fn sweep(
        &mut self,
        holders: &[(Key, Label)],
        counter: Counter,
        wanted: &Wanted,
        room: usize,
    ) -> Result<Swept, Failure> {
        let put_off = &AtomicUsize::new(0);
        let sweeper = || Sweeper { swept: Swept::default(), wanted, put_off, room };
        let open = |tracer: &mut Tracer<Counter, Sweeper>, source, label| match source {
            // The roots have been read, so the holders take the turn of the first.
            RootSource::Globals => {
                holders.iter().for_each(|&(it, label)| tracer.follow_visited(address(it), label));
            }
            RootSource::StackChunk(_) => self.roots.open(&mut tracer.frontier, source, label),
            // The walk gets to the loaders afterwards, from the classes of what has been counted.
            _ => {}
        };
        let (heap, team) = (self.pause.heap, self.pause.team);
        let (_, sweepers) = follow_unmarked(heap, team, &self.marks, counter, sweeper, open)?;
        let mut all = Swept::default();
        for Sweeper { swept, .. } in sweepers {
            all.special.extend(swept.special);
            all.put_off.extend(swept.put_off);
            all.found.extend(swept.found);
        }
        Ok(all)
    }

    fn count_pathless(&mut self, each: &mut dyn FnMut(ClassIndex, u64)) -> Result<(), Failure> {
        each_unmarked_permanent(self.pause, &self.marks, each)
    }
}
