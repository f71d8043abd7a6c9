//! The heap as the source of a profile.

use super::found::Found;
use super::{address, key};
use crate::Failure;
use crate::address::Address;
use crate::collector::Area;
use crate::direct::frontier::OUTSIDE;
use crate::direct::marks::Marks;
use crate::direct::root_names::owner_among;
use crate::direct::root_walk::RootSink;
use crate::direct::trace::{each_unmarked_permanent, new_marks};
use crate::direct::tracer::NO_CLASS;
use crate::heap::{Heap, Kind, Object, Reader, Roots};
use crate::walk::Team;
use crate::window::Moves;
use heapstats_analysis::graph::{Key, Link, Origin};
use heapstats_analysis::profile::{
    Backlog, ClassTraits, Counter, Label, Role, Seen, Source, Swept, is_named, is_named_like,
};
use heapstats_analysis::{ClassIndex, jdk};
use std::sync::Arc;

/// The walk asks whether to go on after so many objects.
const READS_PER_LOOK: u32 = 1 << 12;
/// Stands for the count of references of an object that is neither plain nor an array.
const SOME_SLOTS: usize = 4;
/// More references than the walk ever follows outside a sweep.
const TOO_MANY_SLOTS: usize = 1 << 20;
/// What a shorter array can hide is too little to matter.
const TABLE_ELEMENTS: usize = 1 << 10;

/// What differs between a heap that stands still and one that is in use.
pub(super) trait World {
    const IS_RUNNING: bool;

    /// See [`Source::expected`].
    #[inline(always)]
    fn expected(&self) -> Option<u64> {
        None
    }

    /// Gives `found` what the frames of a stack chunk hold.
    fn open_chunk(&mut self, found: &mut Found, chunk: Address);

    /// See [`Source::rest`].
    #[inline(always)]
    fn rest(&mut self, _: &mut Reached, _: &mut Backlog) -> Result<(), Failure> {
        Ok(())
    }

    /// See [`Source::sweep`].
    fn sweep(
        &mut self,
        reached: &mut Reached,
        work: (&[(Key, Label)], Counter),
        backlog: &mut Backlog,
        room: usize,
    ) -> Result<Swept, Failure>;
}

/// The addresses that the source itself holds.
pub(super) struct Reached<'s> {
    pub(super) heap: &'s Heap<'s>,
    pub(super) team: &'s Team,
    pub(super) marks: Arc<Marks>,
    found: Found,
    /// Whether a collection has moved objects that could not be followed.
    has_lost_any: bool,
}

impl<'s> Reached<'s> {
    pub(super) fn new(heap: &'s Heap<'s>, team: &'s Team, found: Found) -> Result<Self, Failure> {
        let marks = Arc::new(new_marks(heap, team)?);
        Ok(Reached { heap, team, marks, found, has_lost_any: false })
    }

    pub(super) fn relocate(&mut self, moves: &Moves) {
        self.marks.relocate(moves, &self.heap.used);
        self.found.relocate(&|it| moves.of_key(it));
        self.has_lost_any |= moves.has_lost_any();
    }

    /// Fails unless the one element of the array in that slot has its mark.
    ///
    /// # Safety
    /// It must be the slot of a global reference, at a safepoint.
    pub(super) unsafe fn check_canary(&self, slot: Address) -> Result<(), Failure> {
        // SAFETY: by this function's contract.
        let outer = unsafe { self.heap.encoding.handle(slot) };
        let mut marked = 0;
        if let Some(outer) = outer.and_then(|it| Reader::new(self.heap).checked_object(it)) {
            self.heap
                .each_reference(&outer, |it, _| marked += usize::from(self.marks.contains(it)));
        }
        (marked == 1 || self.has_lost_any)
            .then_some(())
            .ok_or(Failure::Doubt("the trace has lost its canary."))
    }
}

/// By [`ClassIndex`]. It reads every class, which only a pause may do.
pub(super) fn traits(heap: &Heap) -> Vec<ClassTraits> {
    let indices = (0..=heap.klasses.len() as u32).map(ClassIndex);
    indices.map(|index| ClassTraits::of(heap.klasses.at(index).map(|it| it.name()))).collect()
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

pub(super) struct Profiled<'s, W> {
    pub(super) reached: Reached<'s>,
    world: W,
    reader: Reader<'s>,
    roots: &'s Roots,
    areas: &'s [Area],
    traits: Vec<ClassTraits>,
    /// By class, once one of its instances has been read.
    specials: Vec<Option<Special>>,
    reads: u32,
}

impl<'s, W: World> Profiled<'s, W> {
    pub(super) fn new(
        reached: Reached<'s>,
        roots: &'s Roots,
        areas: &'s [Area],
        traits: Vec<ClassTraits>,
        world: W,
    ) -> Self {
        let (reader, specials) = (Reader::new(reached.heap), vec![None; traits.len()]);
        Profiled { reached, world, reader, roots, areas, traits, specials, reads: 0 }
    }

    #[inline(always)]
    fn object(&mut self, object: Key) -> Option<Object> {
        self.reader.checked_object(address(object)).filter(|it| self.reached.heap.holds(it))
    }

    #[inline(always)]
    fn special(&mut self, object: &Object) -> Special {
        *self.specials[object.shape.index().0 as usize].get_or_insert_with(|| {
            let klass = self.reached.heap.klass_of(object);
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

    /// The loader or hidden class that owns the loader data of `object`, unless it stays for ever.
    /// The first call for each finds what that owner holds.
    fn owner(&mut self, object: &Object) -> Option<Key> {
        let (heap, found) = (self.reached.heap, &mut self.reached.found);
        let data = heap.loader_data_held_by(object)?;
        if !found.owners.contains_key(&data) {
            // SAFETY: it is the loader data of a live object.
            let objects = unsafe { self.roots.objects_of(heap, data) };
            let owner = owner_among(&mut self.reader, data, &objects);
            match owner {
                Some(owner) => found.all_owned(owner, (), &objects),
                None => found.unowned.extend(objects.into_iter().map(key)),
            }
            found.owners.insert(data, owner.map(key));
        }
        let owner = found.owners[&data]?;
        let object = self.object(owner)?;
        let can_go = self.special(&object) != Special::PermanentLoader;
        (can_go && matches!(object.shape.kind, Kind::Loader | Kind::Mirror)).then_some(owner)
    }
}

impl<W: World> Source for Profiled<'_, W> {
    type Error = Failure;

    fn classes(&self) -> Vec<ClassTraits> {
        self.traits.clone()
    }

    fn first_static(&self) -> usize {
        self.reached.heap.layout.first_static().number().unwrap_or_default()
    }

    fn roots(&mut self) -> Vec<(Origin, Vec<Key>)> {
        std::mem::take(&mut self.reached.found.roots)
    }

    fn late_roots(&mut self) -> Vec<Key> {
        std::mem::take(&mut self.reached.found.unowned)
    }

    #[inline(always)]
    fn claim(&mut self, object: Key) -> bool {
        let used = &self.reached.heap.used;
        let is_new =
            self.reached.marks.bits().mark((object as usize).wrapping_sub(used.start.0), used);
        is_new.unwrap_or_else(|| {
            self.reached.team.fail(Failure::Doubt(OUTSIDE));
            false
        })
    }

    fn is_claimed(&self, object: Key) -> bool {
        self.reached.marks.contains(address(object))
    }

    fn prefetch(&self, object: Key) {
        address(object).prefetch();
    }

    #[inline(always)]
    fn read(&mut self, object: Key) -> Result<Seen, Failure> {
        let (heap, team) = (self.reached.heap, self.reached.team);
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
            Kind::StackChunk if W::IS_RUNNING => TOO_MANY_SLOTS,
            _ => SOME_SLOTS,
        };
        Ok(Seen { class: object.shape.index(), bytes: object.bytes as u64, slots, role })
    }

    fn references(&mut self, holder: Key, all: &mut Vec<(Key, Link)>) {
        let Some(object) = self.object(holder) else { return };
        self.reached.heap.each_reference(&object, |target, link| all.push((key(target), link)));
        match object.shape.kind {
            Kind::Mirror | Kind::Loader => _ = self.owner(&object),
            Kind::StackChunk => self.world.open_chunk(&mut self.reached.found, object.address),
            _ => return,
        }
        let owned = self.reached.found.owned.remove(&holder).unwrap_or_default();
        all.extend(owned.into_iter().map(|target| (target, Link::JVM)));
    }

    fn mirror(&self, class: ClassIndex) -> Option<Key> {
        let heap = self.reached.heap;
        heap.mirror(heap.klasses.at(class)?).map(key)
    }

    fn keeper(&mut self, mirror: Key) -> Option<Key> {
        self.object(mirror).and_then(|object| self.owner(&object))
    }

    #[inline(always)]
    fn rest(&mut self, backlog: &mut Backlog) -> Result<(), Failure> {
        self.world.rest(&mut self.reached, backlog)
    }

    #[inline(always)]
    fn expected(&self) -> Option<u64> {
        self.world.expected()
    }

    #[inline(always)]
    fn table(&mut self, object: Key) -> Option<(ClassIndex, u64)> {
        let array = W::IS_RUNNING.then(|| self.object(object))??;
        let is_table = array.shape.kind == Kind::ObjectArray
            && self.reached.heap.length(&array) >= TABLE_ELEMENTS;
        is_table.then_some((array.shape.index(), array.bytes as u64))
    }

    fn sweep(
        &mut self,
        holders: &[(Key, Label)],
        counter: Counter,
        backlog: &mut Backlog,
        room: usize,
    ) -> Result<Swept, Failure> {
        self.world.sweep(&mut self.reached, (holders, counter), backlog, room)
    }

    fn count_pathless(&mut self, each: &mut dyn FnMut(ClassIndex, u64)) -> Result<(), Failure> {
        let Reached { heap, team, marks, .. } = &self.reached;
        each_unmarked_permanent((heap, team), self.areas, marks, each)
    }
}
