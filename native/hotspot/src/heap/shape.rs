//! All that a walk needs to know of a class, in half a cache line.

use super::Encoding;
use super::chunks::Chunks;
use super::klass::Klass;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::{Function, Vm, field};
use heapstats_analysis::ClassIndex;
use heapstats_analysis::graph::Link;
use heapstats_jvmti::Survey;

/// The unit of [`Shape::references`].
pub(super) const SLOT: usize = 4;

/// This engine's link for the field at that offset.
#[inline(always)]
pub(crate) fn link_at(offset: usize) -> Link {
    Link::field(offset / SLOT)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    /// All its references, if any, are in [`Shape::references`].
    #[default]
    Plain,
    /// It has references past the end of that mask.
    Wide,
    ObjectArray,
    /// A full collection keeps its referent, as it does a final reference's.
    SoftReference,
    FinalReference,
    /// A weak or phantom reference.
    WeakReference,
    /// A `Class` object, with its class's static fields at its end.
    Mirror,
    Loader,
    /// The frames of a virtual thread that is not running.
    StackChunk,
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Shape {
    /// See [`Encoding::class_key`]. Never zero.
    pub(super) key: u64,
    /// A bit for each `SLOT` of a plain object at which a reference starts.
    pub(crate) references: u64,
    index: u32,
    pub(super) base_bytes: u32,
    /// Where the length is. For an instance, anywhere inside it.
    pub(super) length_offset: u16,
    pub(super) element_bytes: u8,
    pub(crate) kind: Kind,
    /// Whether `bytes_of` is right. It is not for a stack chunk, or for the default.
    pub(super) gives_size: bool,
}

/// Offsets in the objects that the JVM treats specially.
pub(crate) struct ShapeLayout {
    pub(super) mirror_klass: usize,
    mirror_words: usize,
    pub(super) mirror_static_count: usize,
    pub(super) mirror_statics: usize,
    pub(super) loader_data: usize,
    pub(super) referent: usize,
    pub(super) next: usize,
    pub(super) discovered: usize,
    pub(super) chunks: Option<ChunkSize>,
}

/// Who knows the size of a stack chunk.
pub(super) enum ChunkSize {
    Jvm(Function),
    Own(Chunks),
}

impl ShapeLayout {
    pub(crate) fn probe(vm: &Vm) -> Result<Self, Unsupported> {
        let reference = |field: &str| {
            let names = [format!("_{field}_offset"), format!("{field}_offset")]
                .map(|name| format!("_ZN23java_lang_ref_Reference{}{name}E", name.len()));
            vm.symbols.int(&[&names[0], &names[1]])
        };
        let chunks = || vm.symbols.function(&["_ZNK23InstanceStackChunkKlass8oop_sizeEP7oopDesc"]);
        let offsets = [
            vm.symbols.int(&["_ZN19InstanceMirrorKlass24_offset_of_static_fieldsE"])?,
            vm.symbols.int(&["_ZN21java_lang_ClassLoader19_loader_data_offsetE"])?,
        ];
        Self::with(vm, offsets, reference, || chunks().map(ChunkSize::Jvm))
    }

    /// As `probe`, with no symbol. The self-check must prove the result.
    pub(crate) fn derive(
        vm: &Vm,
        survey: &Survey,
        encoding: &Encoding,
    ) -> Result<Self, Unsupported> {
        let jni = survey.jni;
        let reference = |name: &str| {
            let of = if name == "referent" { "Object" } else { "ref/Reference" };
            field::offset(jni, ("java/lang/ref/Reference", name), &format!("Ljava/lang/{of};"))
        };
        // A `Class` object's static fields begin where that of a primitive type ends.
        let plain_mirror = || {
            let class = jni.get_static_field("java/lang/Boolean", "TYPE", "Ljava/lang/Class;")?;
            survey.table.jvmti().size(class.l()?)
        };
        let statics = heapstats_jvmti::frame(jni, plain_mirror);
        let statics = statics.map_err(|error| Unsupported(error.to_string()))? as usize;
        // It is the one field that the JVM has added to a loader, so it has the first free word.
        let taken = field::all_offsets(survey, "java/lang/ClassLoader")?;
        let mut loader_data = encoding.length_offset.next_multiple_of(WORD);
        while taken.iter().any(|offset| offset / WORD == loader_data / WORD) {
            loader_data += WORD;
        }
        Self::with(vm, [statics, loader_data], reference, || Chunks::probe(vm).map(ChunkSize::Own))
    }

    fn with(
        vm: &Vm,
        [mirror_statics, loader_data]: [usize; 2],
        reference: impl Fn(&str) -> Result<usize, Unsupported>,
        chunks: impl FnOnce() -> Result<ChunkSize, Unsupported>,
    ) -> Result<Self, Unsupported> {
        let in_mirror = |field| vm.structs.int(&[&format!("java_lang_Class::_{field}_offset")]);
        Ok(ShapeLayout {
            mirror_klass: in_mirror("klass")?,
            mirror_words: in_mirror("oop_size")?,
            mirror_static_count: in_mirror("static_oop_field_count")?,
            mirror_statics,
            loader_data,
            referent: reference("referent")?,
            next: reference("next")?,
            discovered: reference("discovered")?,
            chunks: vm.facts.has_stack_chunks().then(chunks).transpose()?,
        })
    }

    /// # Safety
    /// `chunk` must be a stack chunk, of that class.
    pub(super) unsafe fn chunk_bytes(
        &self,
        encoding: &Encoding,
        klass: Klass,
        chunk: Address,
    ) -> Option<usize> {
        // SAFETY: by this function's contract. The JVM's function only reads the chunk's fields.
        unsafe {
            match self.chunks.as_ref()? {
                ChunkSize::Jvm(words) => Some(words.call([klass.address, chunk]).0 * WORD),
                ChunkSize::Own(chunks) => chunks.bytes(encoding, klass, chunk),
            }
        }
    }

    /// The link of a `Class` object's first static field.
    pub(crate) fn first_static(&self) -> Link {
        link_at(self.mirror_statics)
    }

    pub(super) fn shape(
        &self,
        encoding: &Encoding,
        klass: Klass,
        key: u64,
        index: ClassIndex,
    ) -> Shape {
        let helper = klass.layout_helper();
        let shape = Shape { key, index: index.0, gives_size: true, ..Shape::default() };
        if helper < 0 {
            let [log2_element, _, header, _] = helper.to_le_bytes();
            return Shape {
                base_bytes: header.into(),
                length_offset: encoding.length_offset as u16,
                element_bytes: 1 << log2_element,
                kind: if klass.is_object_array() { Kind::ObjectArray } else { Kind::Plain },
                ..shape
            };
        }
        // The low bit says that the JVM allocates it on a slow path.
        let shape = Shape { base_bytes: helper as u32 & !1, ..shape };
        match (special_kind(klass), reference_mask(klass, encoding)) {
            (Some(kind @ Kind::Mirror), _) => Shape {
                base_bytes: 0,
                length_offset: self.mirror_words as u16,
                element_bytes: WORD as u8,
                kind,
                ..shape
            },
            (Some(kind), _) => Shape { kind, gives_size: kind != Kind::StackChunk, ..shape },
            (None, Some(references)) => Shape { references, ..shape },
            (None, None) => Shape { kind: Kind::Wide, ..shape },
        }
    }
}

/// The kind of a class that the JVM treats specially. It goes by name, which is safe as only the
/// JDK may define `java.*`. The address of the class's vtable would say nothing under CDS.
fn special_kind(klass: Klass) -> Option<Kind> {
    klass.lineage().find_map(|klass| match klass.name() {
        b"java/lang/Class" => Some(Kind::Mirror),
        b"java/lang/ClassLoader" => Some(Kind::Loader),
        b"java/lang/ref/WeakReference" | b"java/lang/ref/PhantomReference" => {
            Some(Kind::WeakReference)
        }
        b"java/lang/ref/SoftReference" => Some(Kind::SoftReference),
        b"java/lang/ref/Reference" => Some(Kind::FinalReference),
        b"jdk/internal/vm/StackChunk" if klass.layout_helper() & 1 != 0 => Some(Kind::StackChunk),
        _ => None,
    })
}

pub(super) fn reference_offsets(klass: Klass, encoding: &Encoding) -> impl Iterator<Item = usize> {
    let step = encoding.reference_bytes;
    let run =
        move |&[first, count]: &[u32; 2]| (first as usize..).step_by(step).take(count as usize);
    klass.oop_maps().iter().flat_map(run)
}

fn reference_mask(klass: Klass, encoding: &Encoding) -> Option<u64> {
    let mut offsets = reference_offsets(klass, encoding);
    offsets.try_fold(0, |mask, offset| Some(mask | 1u64.checked_shl((offset / SLOT) as u32)?))
}

/// The bits of a size that lie below the alignment, and those above. Both are kept, so that rounding
/// takes two instructions.
#[derive(Clone, Copy)]
pub(super) struct Rounding {
    low: usize,
    high: usize,
}

impl Rounding {
    pub(super) fn to(alignment: usize) -> Rounding {
        Rounding { low: alignment - 1, high: !(alignment - 1) }
    }
}

impl Shape {
    /// # Safety
    /// `object` must have this shape.
    #[inline(always)]
    pub(super) unsafe fn bytes_of(&self, object: Address, rounding: Rounding) -> usize {
        // SAFETY: a shape's length is inside its objects.
        let length = unsafe { object.read::<u32>(self.length_offset.into()) } as usize;
        let bytes = self.base_bytes as usize + length * usize::from(self.element_bytes);
        (bytes + rounding.low) & rounding.high
    }

    #[inline(always)]
    pub(crate) fn index(&self) -> ClassIndex {
        ClassIndex(self.index)
    }
}
