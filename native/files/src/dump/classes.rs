//! The classes of a dump: how to read their instances, and their records for a graph.

use super::keys::Keys;
use super::objects::LoaderObject;
use super::records::{ClassDump, Type};
use super::sizes::Sizes;
use super::survey::Survey;
use crate::bytes::Bytes;
use crate::graph_file::MAX_DEPTH;
use crate::{Result, unreadable};
use heapstats_analysis::graph::{
    Field, FieldSource, GraphLog, Link, LoggedClass, NUMBER_FIELDS, NumberField, RootKind, Stream,
};
use heapstats_analysis::{Class, ClassIndex, Hierarchy, Id, Layout, Loader, jdk};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

/// The links of static fields count from here, and those of instance fields from 0.
const FIRST_STATIC: usize = 1 << 15;

/// Of the fields that all classes with instances have, each inherited one counted anew.
const MAX_SLOTS: usize = 1 << 24;

/// The ids of the interfaces that a dump does not state come before those of its classes.
const FIRST_CLASS_ID: u64 = 4;

const CLASS: &str = "java.lang.Class";
const REFERENCE: &str = "java.lang.ref.Reference";
const THREAD: &str = "java.lang.Thread";
const LOADER: &str = "java.lang.ClassLoader";

/// How to read the instances of one class. Each offset is in the body of their records.
#[derive(Default)]
pub(super) struct Shape {
    pub(super) bytes: u64,
    /// `None` if the class or one of its superclasses is missing, so that no field is known.
    pub(super) body: Option<usize>,
    pub(super) references: Vec<(usize, Link)>,
    pub(super) special: Special,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Special {
    #[default]
    No,
    /// With the offset of its parent.
    Loader(usize),
    /// With the offset of the number of words that its stack has.
    StackChunk(usize),
    VirtualThread,
}

struct Entry<'s> {
    name: String,
    dump: Option<&'s ClassDump>,
    superclass: Option<usize>,
    field_names: Vec<Arc<str>>,
    static_names: Vec<Arc<str>>,
    has_instances: bool,
}

/// One instance field of a class or of a superclass.
struct Slot<'c> {
    owner: usize,
    name: &'c Arc<str>,
    kind: Type,
    offset: usize,
}

pub(super) struct Classes<'s> {
    sizes: &'s Sizes,
    id_bytes: usize,
    /// By [`ClassIndex`], as the next two. A superclass comes before its subclasses.
    entries: Vec<Entry<'s>>,
    pub(super) shapes: Vec<Shape>,
    records: Vec<Arc<Class>>,
    by_id: FxHashMap<u64, ClassIndex>,
    /// By their letters.
    primitive_arrays: [ClassIndex; 128],
    mirror: ClassIndex,
    unknown: ClassIndex,
    pub(super) unknown_instances: u64,
}

/// A dump has these among a class's static fields, for what the JVM keeps on the class's behalf.
fn is_the_jvms(name: &str) -> bool {
    name.starts_with('<')
}

impl<'s> Classes<'s> {
    pub(super) fn new(survey: &'s Survey, sizes: &'s Sizes, bytes: &Bytes) -> Result<Self> {
        let none = ClassIndex(0);
        let mut classes = Classes {
            sizes,
            id_bytes: survey.id_bytes,
            entries: Vec::new(),
            shapes: Vec::new(),
            records: Vec::new(),
            by_id: FxHashMap::default(),
            primitive_arrays: [none; 128],
            mirror: none,
            unknown: none,
            unknown_instances: 0,
        };
        classes.add_dumped(survey, bytes)?;
        // A cut dump may have only the names of classes.
        for (&id, &name) in &survey.class_names {
            if !classes.by_id.contains_key(&id) {
                let index = classes.add(survey.class_name(bytes, name)?);
                classes.by_id.insert(id, index);
            }
        }
        for &letter in Type::LETTERS {
            classes.primitive_arrays[usize::from(letter)] =
                classes.of_bootstrap(&format!("[{}", char::from(letter)));
        }
        (classes.mirror, classes.unknown) =
            (classes.of_bootstrap(CLASS), classes.add("(an unknown class)".into()));
        if classes.entries.len() >= Stream::MAX_CLASSES {
            return unreadable("it has more than the limit of a million classes");
        }
        classes.add_shapes(survey).map(|()| classes)
    }

    fn add(&mut self, name: String) -> ClassIndex {
        let (field_names, static_names) = Default::default();
        self.entries.push(Entry {
            name,
            dump: None,
            superclass: None,
            field_names,
            static_names,
            has_instances: false,
        });
        ClassIndex(self.entries.len() as u32 - 1)
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.entries
            .iter()
            .position(|it| it.name == name && it.dump.is_none_or(|dump| dump.loader == 0))
    }

    fn of_bootstrap(&mut self, name: &str) -> ClassIndex {
        self.find(name).map(|it| ClassIndex(it as u32)).unwrap_or_else(|| self.add(name.into()))
    }

    fn add_dumped(&mut self, survey: &'s Survey, bytes: &Bytes) -> Result<()> {
        let dumps: FxHashMap<_, _> = survey.classes.iter().map(|class| (class.id, class)).collect();
        let mut known = FxHashMap::<u64, Arc<str>>::default();
        let mut text = |id| -> Result<Arc<str>> {
            let text = known
                .get(&id)
                .cloned()
                .map_or_else(|| survey.text(bytes, id).map(Arc::from), Ok)?;
            Ok(known.entry(id).or_insert(text).clone())
        };
        for class in &survey.classes {
            let lineage =
                std::iter::successors(Some(class), |it| dumps.get(&it.superclass).copied());
            let lineage = Vec::from_iter(lineage.take(MAX_DEPTH + 1));
            if lineage.len() > MAX_DEPTH {
                return unreadable(
                    "it is corrupted, as a class extends itself or has more than 500 superclasses",
                );
            }
            for dump in lineage.into_iter().rev() {
                if self.by_id.contains_key(&dump.id) {
                    continue;
                }
                self.by_id.insert(dump.id, ClassIndex(self.entries.len() as u32));
                self.entries.push(Entry {
                    name: survey.class_name(
                        bytes,
                        survey.class_names.get(&dump.id).copied().unwrap_or(0),
                    )?,
                    dump: Some(dump),
                    superclass: self.by_id.get(&dump.superclass).map(|it| it.0 as usize),
                    field_names: dump.fields.iter().map(|it| text(it.0)).collect::<Result<_>>()?,
                    static_names: dump
                        .statics
                        .iter()
                        .map(|it| text(it.0))
                        .collect::<Result<_>>()?,
                    has_instances: survey.seen.contains_key(&dump.id),
                });
            }
        }
        Ok(())
    }

    /// The class and its superclasses, upwards.
    fn lineage(&self, class: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(class), |&it| self.entries[it].superclass)
    }

    fn is_bootstrap(&self, class: usize, name: &str) -> bool {
        let entry = &self.entries[class];
        entry.name == name && entry.dump.is_some_and(|dump| dump.loader == 0)
    }

    /// In the order of a record's body, which has a class's own fields before its superclass's.
    fn slots(&self, class: usize) -> impl Iterator<Item = Slot<'_>> {
        let mut end = 0;
        let own = move |owner: usize| {
            let Entry { dump, field_names, .. } = &self.entries[owner];
            field_names
                .iter()
                .zip(dump.iter().flat_map(|it| &it.fields))
                .map(move |(name, it)| (owner, name, it.1))
        };
        self.lineage(class).flat_map(own).map(move |(owner, name, kind)| {
            let offset = end;
            end += kind.bytes(self.id_bytes);
            Slot { owner, name, kind, offset }
        })
    }

    /// Those that hold references, each with its link.
    fn reference_slots(&self, class: usize) -> impl Iterator<Item = (Link, Slot<'_>)> {
        let slots = self.slots(class).filter(|slot| slot.kind == Type::Reference);
        (0..)
            .map(|number| Link::field(if number < FIRST_STATIC { number } else { usize::MAX }))
            .zip(slots)
    }

    fn add_shapes(&mut self, survey: &Survey) -> Result<()> {
        let (mut ends, mut slots) = (Vec::<u64>::new(), 0);
        for (class, entry) in self.entries.iter().enumerate() {
            let start = entry.superclass.map_or(self.sizes.layout.header, |it| ends[it]);
            let kinds = entry.dump.iter().flat_map(|it| &it.fields).map(|it| it.1);
            let fields = entry.field_names.iter().map(|it| &**it).zip(kinds);
            ends.push(match () {
                () if self.is_bootstrap(class, LOADER) => self.sizes.end_of_loader(start, fields),
                () if self.is_bootstrap(class, THREAD) => self.sizes.end_of_thread(start, fields),
                () => self.sizes.end_of_fields(start, fields.map(|it| it.1)),
            });
            let is_padded = |it| jdk::PADDED_CLASSES.iter().any(|name| self.is_bootstrap(it, name));
            let seen = entry.dump.and_then(|dump| survey.seen.get(&dump.id));
            let bytes = self.sizes.of_instance(
                ends[class],
                seen,
                seen.is_some() && self.lineage(class).any(is_padded),
            );
            let top = self.lineage(class).last().and_then(|top| self.entries[top].dump);
            let shape = match entry.has_instances && top.is_some_and(|top| top.superclass == 0) {
                true => self.shape(class, bytes),
                false => Shape { bytes, ..Shape::default() },
            };
            slots += shape.body.map_or(0, |_| self.slots(class).count());
            if slots > MAX_SLOTS {
                return unreadable("its classes have more than the limit of 16 million fields");
            }
            self.shapes.push(shape);
        }
        let is_unknown = |id| self.shapes[self.index(id).0 as usize].body.is_none();
        self.unknown_instances =
            survey.seen.iter().filter(|it| is_unknown(*it.0)).map(|it| it.1.count).sum();
        Ok(())
    }

    fn shape(&self, class: usize, bytes: u64) -> Shape {
        let extends = |name| self.lineage(class).any(|it| self.is_bootstrap(it, name));
        let is =
            |slot: &Slot, owner, name| self.is_bootstrap(slot.owner, owner) && &**slot.name == name;
        let reference = |(link, slot): (Link, Slot)| match () {
            // It is the collector's own list, which keeps nothing alive.
            () if is(&slot, REFERENCE, "discovered") => None,
            () if !is(&slot, REFERENCE, "referent") => Some((slot.offset, link)),
            () if extends("java.lang.ref.SoftReference") => Some((slot.offset, Link::SOFT)),
            () if extends("java.lang.ref.FinalReference") => Some((slot.offset, Link::FINAL)),
            () => Some((slot.offset, Link::WEAK)),
        };
        let special = |slot: Slot| match slot.kind {
            Type::Reference if is(&slot, LOADER, "parent") => Some(Special::Loader(slot.offset)),
            Type::Primitive(b'I', _) if is(&slot, jdk::STACK_CHUNKS[0], "size") => {
                Some(Special::StackChunk(slot.offset))
            }
            _ if self.is_bootstrap(slot.owner, jdk::VIRTUAL_THREADS[0]) => {
                Some(Special::VirtualThread)
            }
            _ => None,
        };
        // As the live engines do, the log has the fields of a superclass first.
        let mut references = Vec::from_iter(self.reference_slots(class).map(|it| (it.1.owner, it)));
        references.sort_by_key(|&(owner, _)| owner);
        Shape {
            bytes,
            body: Some(self.slots(class).map(|slot| slot.kind.bytes(self.id_bytes)).sum()),
            references: references.into_iter().filter_map(|(_, it)| reference(it)).collect(),
            special: self.slots(class).find_map(special).unwrap_or_default(),
        }
    }

    pub(super) fn layout(&self) -> Layout {
        self.sizes.layout
    }

    #[inline(always)]
    pub(super) fn index(&self, class: u64) -> ClassIndex {
        self.by_id.get(&class).copied().unwrap_or(self.unknown)
    }

    #[inline(always)]
    pub(super) fn of_primitives(&self, letter: u8) -> ClassIndex {
        self.primitive_arrays[usize::from(letter)]
    }

    /// Where in the body of an instance each of those fields is that the dump has.
    pub(super) fn number_fields(&self) -> Vec<(NumberField, usize)> {
        let offset = |field: NumberField| {
            let slot =
                self.slots(self.find(field.class)?).find(|slot| &**slot.name == field.name)?;
            (slot.kind.bytes(0) == field.bytes).then_some((field, slot.offset))
        };
        NUMBER_FIELDS.into_iter().filter_map(offset).collect()
    }

    /// Makes the records of the classes and the loaders, and tells `log` of their objects.
    pub(super) fn records(
        &mut self,
        objects: &[LoaderObject],
        keys: &Keys,
        log: &mut GraphLog,
    ) -> (Vec<Option<Arc<Class>>>, Vec<Arc<Loader>>) {
        let first_loader = FIRST_CLASS_ID + self.entries.len() as u64;
        let ids: FxHashMap<_, _> =
            objects.iter().map(|it| it.id).zip((first_loader..).map(Id)).collect();
        let bootstrap = Arc::new(Loader::bootstrap().as_of(UNIX_EPOCH, [0; 2]));
        let mut loaders = FxHashMap::from_iter([(0, bootstrap.clone())]);
        let mut add_loader = |object: u64, id, class_name: &str, parent: u64| {
            let parent = Some(ids.get(&parent).copied().unwrap_or(Id::BOOTSTRAP));
            let new =
                || Arc::new(Loader::new(id, class_name, "", parent).as_of(UNIX_EPOCH, [0; 2]));
            loaders.entry(object).or_insert_with(new).clone()
        };
        for object in objects {
            add_loader(
                object.id,
                ids[&object.id],
                &self.entries[object.class.0 as usize].name,
                object.parent,
            );
            log.loaders.extend(keys.of(object.id).map(|key| (ids[&object.id], key)));
        }
        let bases = [
            ("java.util.Map", jdk::MAP_BASES),
            ("java.util.Collection", jdk::COLLECTION_BASES),
            ("java.util.Map$Entry", jdk::ENTRY_BASES),
        ];
        let interface =
            |((name, bases), id)| (Arc::new(Class::new(Id(id), name, bootstrap.clone())), bases);
        let interfaces: Vec<(_, &[&str])> = bases.into_iter().zip(1..).map(interface).collect();
        for (entry, position) in self.entries.iter().zip(0..) {
            let spare_id = Id(first_loader + objects.len() as u64 + position);
            let loader =
                add_loader(entry.dump.map_or(0, |it| it.loader), spare_id, "(a missing loader)", 0);
            let class = Class::new(Id(FIRST_CLASS_ID + position), &entry.name, loader);
            class.count_load();
            if !class.is_array() {
                let implemented =
                    interfaces.iter().filter(|it| it.1.iter().any(|base| class.is_bootstrap(base)));
                let superclass = entry.superclass.map(|it| &self.records[it]);
                let supertypes =
                    superclass.into_iter().chain(implemented.map(|it| &it.0)).cloned().collect();
                // A dump does not say whether a class is abstract.
                let concrete = entry.has_instances;
                class.hierarchy.get_or_init(|| Hierarchy {
                    supertypes,
                    concrete,
                    interface_fields: 0,
                });
            }
            log.classes.push(LoggedClass {
                id: Some(class.id),
                mirror: entry.dump.and_then(|it| keys.of(it.id)),
            });
            self.records.push(Arc::new(class));
        }
        (self.records.iter().cloned().map(Some).collect(), loaders.into_values().collect())
    }

    /// Writes the `Class` objects, and the references between them and their loaders.
    pub(super) fn log_mirrors(&self, keys: &Keys, stream: &mut Stream, log: &mut GraphLog) {
        let of_loader =
            self.reference_slots(self.mirror.0 as usize).find(|it| &**it.1.name == "classLoader");
        let (of_loader, jvm) =
            (of_loader.map_or(Link::JVM, |it| it.0), log.origin(RootKind::Jvm.into()));
        for Entry { dump, static_names, .. } in &self.entries {
            let Some((dump, key)) = dump.and_then(|dump| Some((dump, keys.of(dump.id)?))) else {
                continue;
            };
            let is_field = |position: usize| !is_the_jvms(&static_names[position]);
            let bytes =
                self.sizes.of_mirror(self.shapes[self.mirror.0 as usize].bytes, dump, is_field);
            stream.object(key, self.mirror, bytes);
            let statics = dump.statics.iter().enumerate().filter(|(_, it)| it.1 == Type::Reference);
            let statics = statics.map(|(at, it)| {
                (it.2, if is_field(at) { Link::field(FIRST_STATIC + at) } else { Link::JVM })
            });
            let others = dump.others.iter().chain([&dump.superclass]).map(|&id| (id, Link::JVM));
            for (id, link) in statics.chain([(dump.loader, of_loader)]).chain(others) {
                keys.of(id).inspect(|&held| stream.reference(held, link));
            }
            match keys.of(dump.loader) {
                Some(loader) => {
                    stream.resume(loader);
                    stream.reference(key, Link::JVM);
                }
                None => log.roots.push((key, jvm)),
            }
        }
    }
}

impl FieldSource for Classes<'_> {
    fn fields(&self, class: &Arc<Class>) -> Vec<(Link, Field)> {
        let position = (class.id.0 - FIRST_CLASS_ID) as usize;
        let field = |owner: usize, name: &Arc<str>, is_static| {
            // A dump does not say which fields are final. Those that a compiler makes always are.
            let is_final = ["this$", "val$", "arg$"].iter().any(|prefix| name.starts_with(prefix));
            Field { owner: self.records[owner].clone(), name: name.clone(), is_static, is_final }
        };
        let Entry { dump, static_names, has_instances, .. } = &self.entries[position];
        let slots = self
            .reference_slots(position)
            .take_while(|_| *has_instances || position == self.mirror.0 as usize);
        let mut fields = Vec::from_iter(
            slots.map(|(link, it)| (it.owner, (link, field(it.owner, it.name, false)))),
        );
        fields.sort_by_key(|&(owner, _)| owner);
        let statics = static_names.iter().zip(dump.iter().flat_map(|it| &it.statics)).enumerate();
        let statics =
            statics.filter(|(_, (name, it))| it.1 == Type::Reference && !is_the_jvms(name));
        let statics = statics
            .map(|(at, (name, _))| (Link::field(FIRST_STATIC + at), field(position, name, true)));
        fields.into_iter().map(|(_, field)| field).chain(statics).collect()
    }
}
