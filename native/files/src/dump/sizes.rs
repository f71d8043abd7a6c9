//! The sizes that the objects of a dump had in their JVM. The file has only their fields.
//!
//! The JDK keeps the facts of the layout in static fields of `Unsafe`, and the ids are the objects'
//! addresses, which show the alignment and check each size.

use super::records::{ClassDump, Type};
use super::survey::{Seen, Survey};
use crate::Result;
use crate::bytes::Bytes;
use heapstats_analysis::{Layout, jdk};

/// The JVM never adds more than this to an instance.
const MOST_PADDING: u64 = 1 << 10;

/// It is no chance if so many instances all have room after them.
const MANY: u64 = 32;

/// CMS gives no object less room than this.
const LEAST_CHUNK: u64 = 24;

/// The JVM puts so much before and after fields that are marked `@Contended`.
const CONTENDED_PADDING: u64 = 128;

pub(super) struct Sizes {
    pub(super) layout: Layout,
    /// The size of a native pointer.
    pointer: u8,
    /// Whether the dump has no `Unsafe` to tell the layout.
    pub(super) is_guessed: bool,
    /// From JDK 15 on, a class's fields fill the gaps between those of its superclasses.
    fills_gaps: bool,
    /// The old hprof agent numbers the objects instead.
    has_addresses: bool,
    /// Whether the objects come in the order of their addresses, with no gaps.
    is_dense: bool,
}

impl Sizes {
    pub(super) fn infer(survey: &Survey, bytes: &Bytes) -> Result<Sizes> {
        let (mut array_header, mut reference, mut address, mut fills_gaps) =
            (0, 0, survey.id_bytes as u64, false);
        for class in &survey.classes {
            let name = survey.class_names.get(&class.id).filter(|_| class.loader == 0);
            let name =
                name.map(|&name| survey.class_name(bytes, name)).transpose()?.unwrap_or_default();
            for &(field, _, value) in
                class.statics.iter().filter(|_| jdk::UNSAFE_CLASSES.contains(&&*name))
            {
                // They are 0 in a class that has not been initialized.
                match &*survey.text(bytes, field)? {
                    "ARRAY_BYTE_BASE_OFFSET" if value != 0 => array_header = value,
                    "ARRAY_OBJECT_INDEX_SCALE" if value != 0 => reference = value,
                    "ADDRESS_SIZE" if value != 0 => address = value,
                    _ => {}
                }
            }
            for &(field, _) in class.fields.iter().filter(|_| name == "java.lang.Class") {
                fills_gaps |= survey.text(bytes, field)? == "classData";
            }
        }
        let (has_addresses, alignment) = (survey.alignment() >= 8, survey.alignment().max(8));
        let header = |array_header: u64| array_header.saturating_sub(4).min(16);
        let told = Layout { header: header(array_header), array_header, reference, alignment };
        let (array_header, reference) = match address {
            4 => (12, 4),
            _ if survey.gaps.has_narrow_references => (16, 4),
            _ => (if fills_gaps { 16 } else { 24 }, 8),
        };
        let guessed = Layout { header: header(array_header), array_header, reference, alignment };
        Ok(Sizes {
            layout: if told.is_possible() { told } else { guessed },
            pointer: if address == 4 { 4 } else { 8 },
            is_guessed: !(told.is_possible() || (address == 4 && has_addresses)),
            fills_gaps,
            has_addresses,
            is_dense: has_addresses && survey.gaps.close > survey.gaps.arrays / 5 * 4,
        })
    }

    /// So many of the lowest bits of an id tell no two objects apart.
    pub(super) fn key_shift(&self) -> u32 {
        let least_object = self.layout.aligned(self.layout.header);
        if self.has_addresses { least_object.ilog2() } else { 0 }
    }

    /// Where the fields of a class end, if those of its superclass end at `start`.
    pub(super) fn end_of_fields(&self, start: u64, fields: impl Iterator<Item = Type>) -> u64 {
        let reference = self.layout.reference;
        // By the logarithm of a field's size, the bytes of all primitives of that size.
        let (mut primitives, mut references) = ([0; 4], 0);
        fields.for_each(|kind| match kind {
            Type::Reference => references += reference,
            Type::Primitive(_, bytes) => primitives[bytes.ilog2() as usize] += u64::from(bytes),
        });
        let [bytes, shorts, ints, longs] = primitives;
        if self.fills_gaps || bytes + shorts + ints + longs + references == 0 {
            return start + bytes + shorts + ints + longs + references;
        }
        // The largest come first. The gap before them takes an int, or smaller ones, or a reference.
        let (mut end, mut small) = (start, bytes + shorts + ints);
        if longs > 0 && !start.is_multiple_of(8) {
            references -= if small == 0 && reference == 4 { references.min(4) } else { 0 };
            (end, small) = (start + 4, small.saturating_sub(4));
        }
        (end + longs + small).next_multiple_of(reference) + references
    }

    /// As that for `ClassLoader`. The JVM adds a pointer to its own data, which the dump does not show.
    pub(super) fn end_of_loader<'f>(
        &self,
        start: u64,
        fields: impl Iterator<Item = (&'f str, Type)>,
    ) -> u64 {
        self.end_of_fields(
            start,
            fields.map(|it| it.1).chain([Type::Primitive(b'J', self.pointer)]),
        )
    }

    /// As that for `Thread`. From JDK 8 to 18 the JVM sets the state of its random numbers apart. Later
    /// ones, which have the field `holder`, add four fields for JVMTI and JFR instead.
    pub(super) fn end_of_thread<'f>(
        &self,
        start: u64,
        fields: impl Iterator<Item = (&'f str, Type)> + Clone,
    ) -> u64 {
        if fields.clone().any(|it| it.0 == "holder") {
            let added = [(b'J', self.pointer), (b'I', 4), (b'S', 2), (b'Z', 1)];
            let added = added.map(|(letter, bytes)| Type::Primitive(letter, bytes));
            return self.end_of_fields(start, fields.map(|it| it.1).chain(added));
        }
        let those = |is_apart| {
            fields.clone().filter(move |it| it.0.starts_with("threadLocalRandom") == is_apart)
        };
        let end = self.end_of_fields(start, those(false).map(|it| it.1));
        if those(true).next().is_none() {
            return end;
        }
        let apart = (end + CONTENDED_PADDING).next_multiple_of(8);
        self.end_of_fields(apart, those(true).map(|it| it.1)) + CONTENDED_PADDING
    }

    /// The size of an instance whose fields end at `end`. `may_be_padded` if the JVM adds to it.
    pub(super) fn of_instance(&self, end: u64, seen: Option<&Seen>, may_be_padded: bool) -> u64 {
        let size = self.layout.aligned(end);
        let Some(&Seen { count, least_gap }) = seen.filter(|_| self.has_addresses) else {
            return size;
        };
        let is_regular = count >= MANY && least_gap > LEAST_CHUNK;
        let is_padded =
            self.is_dense && (may_be_padded || is_regular) && least_gap <= size + MOST_PADDING;
        if least_gap < size || is_padded { least_gap } else { size }
    }

    /// The size of a `Class` object, which has the static fields after the `base` bytes of its own.
    pub(super) fn of_mirror(
        &self,
        base: u64,
        class: &ClassDump,
        is_field: impl Fn(usize) -> bool,
    ) -> u64 {
        let fields = class.statics.iter().enumerate().filter(|&(position, _)| is_field(position));
        let bytes =
            fields.map(|(_, (_, kind, _))| kind.bytes(self.layout.reference as usize) as u64);
        self.layout.aligned(base + bytes.sum::<u64>())
    }
}
