//! HotSpot's own record of a class, the `Klass`, and the set of those that exist.

use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::{Function, Memory, Vm};
use heapstats_analysis::ClassIndex;
use heapstats_jvmti::Safepoint;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::Range;

/// The top bits of the layout helper of an array of references.
const OBJECT_ARRAY_TAG: i32 = -2;

/// Offsets in `Klass`, `InstanceKlass`, `Symbol` and `ClassLoaderData`.
pub(crate) struct KlassLayout {
    layout_helper: usize,
    name: usize,
    superclass: usize,
    super_check: usize,
    secondary_cache: usize,
    mirror: usize,
    /// From JDK 11 on, the field is a handle to the mirror.
    mirror_is_handle: bool,
    loader_data: usize,
    init_state: usize,
    linked: u8,
    instance_klass_size: usize,
    vtable_length: usize,
    itable_length: usize,
    oop_map_count: usize,
    bottom: usize,
    symbol_length: usize,
    symbol_body: usize,
    first_loader_data: Address,
    next_loader_data: usize,
    listing: Listing,
    /// The CDS archive, whose objects may be of classes that were never loaded.
    archive: Range<Address>,
}

enum Listing {
    /// The JVM's own iterator would keep dead classes alive during concurrent marking.
    Links { first: usize, next: usize },
    /// JDK 8 does not publish the links, and its iterator has no such effect.
    Iterator(Function),
}

/// A class that exists at this safepoint.
#[derive(Clone, Copy)]
pub(crate) struct Klass<'s> {
    pub(crate) address: Address,
    layout: &'s KlassLayout,
}

/// All classes at one safepoint. A freed `Klass`'s address is soon another's, so no such map may
/// outlive its pause, or the window that this pause falls into.
pub(crate) struct Klasses<'s> {
    layout: &'s KlassLayout,
    indices: FxHashMap<Address, ClassIndex>,
    addresses: Vec<Address>,
    /// Inside a collection the classes cannot be listed, and this is asked about each.
    unlisted: Option<&'s (dyn Fn(Address) -> Option<ClassIndex> + Sync)>,
    /// Where classes may have been loaded since the list was made, the way to recognize them.
    later: Option<Memory>,
}

/// The offsets of a loader data's first class, and of a class's next one.
pub(super) fn class_links(vm: &Vm, loader_data: usize) -> Result<[usize; 2], Unsupported> {
    /// More than the bootstrap loader has.
    const MOST_CLASSES: usize = 1 << 20;
    let get = |name| vm.structs.get(&[name]);
    if let Ok(next) = get("Klass::_next_link") {
        return Ok([get("ClassLoaderData::_klasses")?, next]);
    }
    // JDK 8 publishes only neighbours of the two. They are right if they lead to `Object`.
    let [first, next] = [get("ClassLoaderData::_next")? - 4 * WORD, loader_data - WORD];
    let (memory, object) = (Memory::open()?, vm.structs.object_klass()?);
    let newest = memory.follow(object, loader_data).and_then(|data| memory.follow(data, first));
    let all = std::iter::successors(newest, |&klass| memory.follow(klass, next));
    let is_right = all.take(MOST_CLASSES).any(|klass| klass == object);
    is_right.then_some([first, next]).ok_or_else(|| Unsupported::missing("known list of classes"))
}

/// The part of the CDS archive that can be read. From JDK 25 on it starts with protected pages.
fn archive(vm: &Vm) -> Option<Range<Address>> {
    let bound = |field: &str| {
        let symbol = format!("_ZN12MetaspaceObj{}{field}E", field.len());
        let published = vm.structs.address(&[&format!("MetaspaceObj::{field}")]);
        // SAFETY: these are static words, set at start-up.
        published.or_else(|_| vm.symbols.data(&[&symbol])).ok().map(|at| unsafe { at.follow(0) })
    };
    let first_region = || {
        let get = |name| vm.structs.get(&[name]).ok();
        let mapped = get("FileMapHeader::_regions[0]")? + get("CDSFileMapRegion::_mapped_base")?;
        let info = vm.structs.pointer(&["FileMapInfo::_current_info"]).ok()?.non_null()?;
        let header = get("FileMapInfo::_header")?;
        // SAFETY: the JVM gave these offsets, of records that are never freed.
        Some(unsafe { info.follow(header).non_null()?.follow(mapped) })
    };
    let start = bound("_shared_metaspace_base")?.max(first_region().unwrap_or_default());
    Some(start..bound("_shared_metaspace_top")?)
}

impl KlassLayout {
    pub(crate) fn probe(vm: &Vm) -> Result<Self, Unsupported> {
        let get = |name| vm.structs.get(&[name]);
        let moved_up = |field| {
            vm.structs.get(&[&format!("Klass::{field}"), &format!("InstanceKlass::{field}")])
        };
        let loader_data = moved_up("_class_loader_data")?;
        let iterator =
            || vm.symbols.function(&["_ZN20ClassLoaderDataGraph10classes_doEPFvP5KlassE"]);
        let links =
            || class_links(vm, loader_data).map(|[first, next]| Listing::Links { first, next });
        let listing = match get("Klass::_next_link") {
            Ok(_) => links()?,
            Err(_) => iterator().map(Listing::Iterator).or_else(|_| links())?,
        };
        Ok(KlassLayout {
            layout_helper: get("Klass::_layout_helper")?,
            name: get("Klass::_name")?,
            superclass: get("Klass::_super")?,
            super_check: get("Klass::_super_check_offset")?,
            secondary_cache: get("Klass::_secondary_super_cache")?,
            mirror: get("Klass::_java_mirror")?,
            mirror_is_handle: vm.facts.has_mirror_handles(),
            loader_data,
            init_state: get("InstanceKlass::_init_state")?,
            linked: get("InstanceKlass::linked")? as u8,
            instance_klass_size: get("sizeof InstanceKlass")?,
            vtable_length: moved_up("_vtable_len")?,
            itable_length: get("InstanceKlass::_itable_len")?,
            oop_map_count: get("InstanceKlass::_nonstatic_oop_map_size")?,
            bottom: get("ObjArrayKlass::_bottom_klass")?,
            symbol_length: get("Symbol::_length")?,
            symbol_body: get("Symbol::_body")?,
            first_loader_data: vm.structs.address(&["ClassLoaderDataGraph::_head"])?,
            next_loader_data: get("ClassLoaderData::_next")?,
            listing,
            archive: archive(vm).unwrap_or_default(),
        })
    }

    /// Every `ClassLoaderData` that has not been unloaded.
    pub(crate) fn loader_data(&self, _: &Safepoint) -> impl Iterator<Item = Address> {
        // SAFETY: the list does not change at a safepoint.
        unsafe { self.first_loader_data.follow(0).list(self.next_loader_data) }
    }

    /// The offset of a class's loader data.
    pub(super) fn loader_data_offset(&self) -> usize {
        self.loader_data
    }

    /// # Safety
    /// `symbol` must be a `Symbol` that lives as long as the result.
    unsafe fn text<'s>(&self, symbol: Address) -> &'s [u8] {
        // SAFETY: by this function's contract.
        unsafe {
            let length = symbol.read::<u16>(self.symbol_length).into();
            std::slice::from_raw_parts(symbol.plus(self.symbol_body).pointer(), length)
        }
    }

    pub(crate) fn klasses<'s>(&'s self, safepoint: &'s Safepoint) -> Klasses<'s> {
        let addresses: Vec<_> = match self.listing {
            Listing::Links { first, next } => {
                // SAFETY: the lists do not change at a safepoint.
                let klasses = |data: Address| unsafe { data.follow(first).list(next) };
                self.loader_data(safepoint).flat_map(klasses).collect()
            }
            Listing::Iterator(classes_do) => {
                thread_local!(static FOUND: RefCell<Vec<Address>> = RefCell::default());
                extern "C" fn found(klass: Address) {
                    FOUND.with_borrow_mut(|found| found.push(klass));
                }
                // SAFETY: it takes such a function, and runs at a safepoint.
                unsafe { classes_do.call([Address::of(found as *const ())]) };
                FOUND.take()
            }
        };
        let indices = addresses.iter().copied().zip((0..).map(ClassIndex)).collect();
        Klasses { layout: self, indices, addresses, unlisted: None, later: None }
    }

    /// The same classes, for use after their pause.
    ///
    /// # Safety
    /// No class that has instances may be unloaded as long as the result is used.
    pub(crate) unsafe fn outlasting(&self, listed: &Klasses, memory: Memory) -> Klasses<'_> {
        let (indices, addresses) = (listed.indices.clone(), listed.addresses.clone());
        Klasses { layout: self, indices, addresses, unlisted: None, later: Some(memory) }
    }

    /// `index` must give one only for the address of a class that exists.
    pub(crate) fn klasses_by<'s>(
        &'s self,
        index: &'s (dyn Fn(Address) -> Option<ClassIndex> + Sync),
    ) -> Klasses<'s> {
        Klasses {
            layout: self,
            indices: FxHashMap::default(),
            addresses: Vec::new(),
            unlisted: Some(index),
            later: None,
        }
    }

    /// Whether `address` has a vtable and a name where a class does, and its own address where it
    /// says that subtype checks look. All reads go through `word`, to which memory that is merely
    /// reserved looks like zeros.
    pub(crate) fn looks_like_klass(
        &self,
        address: Address,
        word: impl Fn(Address) -> Option<Address>,
    ) -> bool {
        let leads_on = |offset| word(address.plus(offset)).and_then(&word).is_some();
        // Interfaces and deep classes are checked by way of a cache.
        let names_itself = |check: Address| {
            let offset = check.0 as u32 as usize;
            offset == self.secondary_cache || word(address.plus(offset)) == Some(address)
        };
        leads_on(0)
            && leads_on(self.name)
            && word(address.plus(self.super_check)).is_some_and(names_itself)
    }

    /// Whether the archive has a class at `address`. The range alone does not prove that, as any
    /// small number in a header decodes to an address in the archive.
    fn is_archived(&self, address: Address) -> bool {
        let word = |at: Address| {
            let is_inside = self.archive.contains(&at) && at.plus(WORD) <= self.archive.end;
            // SAFETY: the archive stays mapped.
            is_inside.then(|| unsafe { at.follow(0) })
        };
        self.looks_like_klass(address, word)
    }

    /// # Safety
    /// A class must be at `address` as long as the result is used.
    pub(crate) unsafe fn klass(&self, address: Address) -> Klass<'_> {
        Klass { address, layout: self }
    }
}

impl<'s> Klasses<'s> {
    pub(crate) fn len(&self) -> usize {
        self.addresses.len()
    }

    /// `None` if there is no class at that address. The archived classes that are not loaded, and
    /// those that are newer than the list, share the index after the last.
    pub(crate) fn find(&self, address: Address) -> Option<(Klass<'s>, ClassIndex)> {
        let is_newer =
            |memory: &Memory| self.layout.looks_like_klass(address, |at| memory.follow(at, 0));
        let dormant = || {
            let exists =
                self.layout.is_archived(address) || self.later.as_ref().is_some_and(is_newer);
            exists.then_some(ClassIndex(self.len() as u32))
        };
        let index = match self.unlisted {
            Some(index) => index(address)?,
            None => self.indices.get(&address).copied().or_else(dormant)?,
        };
        Some((Klass { address, layout: self.layout }, index))
    }

    /// # Safety
    /// `find` must have found it.
    pub(crate) unsafe fn found(&self, address: Address) -> Klass<'s> {
        Klass { address, layout: self.layout }
    }

    pub(crate) fn at(&self, index: ClassIndex) -> Option<Klass<'s>> {
        let address = *self.addresses.get(index.0 as usize)?;
        Some(Klass { address, layout: self.layout })
    }
}

impl<'s> Klass<'s> {
    fn read<T: Copy>(self, offset: usize) -> T {
        // SAFETY: the class exists until the safepoint ends, and the JVM gave the offset.
        unsafe { self.address.read(offset) }
    }

    /// An instance's size if positive; an array's description if negative.
    pub(crate) fn layout_helper(self) -> i32 {
        self.read(self.layout.layout_helper)
    }

    /// For an array of references, the class at the bottom of its dimensions.
    pub(crate) fn bottom(self) -> Option<Address> {
        self.is_object_array().then(|| self.read(self.layout.bottom))
    }

    pub(crate) fn dimensions(self) -> usize {
        self.name().iter().take_while(|&&byte| byte == b'[').count()
    }

    pub(crate) fn is_object_array(self) -> bool {
        self.layout_helper() >> 30 == OBJECT_ARRAY_TAG
    }

    /// With '/' between packages.
    pub(crate) fn name(self) -> &'s [u8] {
        // SAFETY: a class keeps its name alive.
        unsafe { self.layout.text(self.read(self.layout.name)) }
    }

    /// # Safety
    /// `symbol` must be one of this class's constants, or of the JVM's own.
    pub(super) unsafe fn text(self, symbol: Address) -> &'s [u8] {
        // SAFETY: by this function's contract.
        unsafe { self.layout.text(symbol) }
    }

    /// This class and its superclasses.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Klass<'s>> {
        // SAFETY: a class keeps its superclass alive.
        unsafe { self.address.list(self.layout.superclass) }
            .map(move |address| Klass { address, ..self })
    }

    pub(crate) fn is_array_or_linked(self) -> bool {
        self.layout_helper() < 0 || self.read::<u8>(self.layout.init_state) >= self.layout.linked
    }

    /// Whether it is an array class, or its initialization has begun.
    pub(crate) fn may_have_instances(self) -> bool {
        self.layout_helper() < 0 || self.read::<u8>(self.layout.init_state) > self.layout.linked
    }

    /// The place of a full reference to its `Class` object, if it has one yet.
    pub(crate) fn mirror_slot(self) -> Option<Address> {
        let slot = match self.layout.mirror_is_handle {
            true => self.read::<Address>(self.layout.mirror).non_null()?,
            false => self.address.plus(self.layout.mirror),
        };
        // SAFETY: the slot lives as long as the class.
        unsafe { slot.follow(0) }.non_null().map(|_| slot)
    }

    /// `None` for an archived class that is not loaded. On JDK 8 only instance classes publish
    /// the field, but it belongs to `Klass` there too.
    pub(crate) fn loader_data(self) -> Option<Address> {
        self.read::<Address>(self.layout.loader_data).non_null()
    }

    /// For an instance class, the runs of reference fields as offset and count. They follow the
    /// vtable and the itable, and leave out a `Reference`'s referent.
    pub(crate) fn oop_maps(self) -> &'s [[u32; 2]] {
        let words = |offset| self.read::<u32>(offset) as usize;
        let tables = words(self.layout.vtable_length) + words(self.layout.itable_length);
        let first = self.address.plus(self.layout.instance_klass_size + tables * WORD);
        // SAFETY: the maps are part of the class.
        unsafe { std::slice::from_raw_parts(first.pointer(), words(self.layout.oop_map_count)) }
    }
}
