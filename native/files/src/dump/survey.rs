//! The first pass over a dump. It keeps all but the objects, as their classes may come after them.

use super::keys::Regions;
use super::records::{ClassDump, Mark, Object, Record, Records, Root, Type, id_in};
use crate::bytes::{BULK_BYTES, Bytes};
use crate::{Error, Means, Result, unreadable};
use heapstats_analysis::graph::{Graph, Stream};
use rustc_hash::FxHashMap;

/// The survey notes where every so many objects start.
pub(super) const OBJECTS_PER_MARK: u64 = 1 << 8;

/// Of the names, of the roots, and of the frames of all stacks.
const MAX_ITEMS: usize = 1 << 24;

/// The JVM has no longer name.
const MAX_TEXT_BYTES: u64 = 1 << 16;

/// Even a heap that is mostly garbage has more of the file than this for each megabyte in use.
const LEAST_BYTES_PER_REGION: u64 = 256;
const FREE_REGIONS: u64 = 1 << 14;

/// The objects of one class. Where ids are addresses, no object is larger than the distance to
/// another that lies after it.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    pub(super) count: u64,
    pub(super) least_gap: u64,
}

/// What the distance from an array to the next object tells of the layout.
#[derive(Default)]
pub(super) struct Gaps {
    /// How many primitive arrays there are, and after how many the next object follows closely.
    pub(super) arrays: u64,
    pub(super) close: u64,
    /// Whether an array of references has less room than eight bytes for each.
    pub(super) has_narrow_references: bool,
}

#[derive(Default)]
pub(super) struct Survey {
    pub(super) id_bytes: usize,
    pub(super) millis: u64,
    /// By id, where a text is in the file and how long it is.
    texts: FxHashMap<u64, (u64, u32)>,
    /// By a class's id, the id of its name. The other map has the same by the class's number.
    pub(super) class_names: FxHashMap<u64, u64>,
    pub(super) numbered_names: FxHashMap<u32, u64>,
    /// By id, the id of a frame's method's name and the number of its class.
    pub(super) frames: FxHashMap<u64, (u64, u32)>,
    pub(super) stacks: FxHashMap<u32, Vec<u64>>,
    /// The entries of all stacks, and the fields of all classes.
    entries: usize,
    pub(super) roots: Vec<Root>,
    pub(super) classes: Vec<ClassDump>,
    pub(super) seen: FxHashMap<u64, Seen>,
    pub(super) gaps: Gaps,
    /// Each bit that is set in any id.
    id_bits: u64,
    last: Option<Object>,
    pub(super) regions: Regions,
    /// The whole ones, without the classes.
    pub(super) objects: u64,
    pub(super) marks: Vec<Mark>,
    /// Where the last whole record ends.
    pub(super) end: u64,
    pub(super) cut_at: Option<u64>,
    pub(super) has_further_dumps: bool,
}

impl Survey {
    pub(super) fn of(bytes: &Bytes, means: &Means) -> Result<Survey> {
        let (mut records, millis) = Records::open(bytes, BULK_BYTES)?;
        let mut survey = Survey { id_bytes: records.id_bytes, millis, ..Survey::default() };
        let report = |position| {
            let (done, all) = bytes.progress(position);
            means.report([0, 35], done, all);
        };
        match survey.read(&mut records, report) {
            Err(Error::Cut) => survey.cut_at = Some(survey.end),
            other => other?,
        }
        survey.last.take().inspect(|&last| survey.note_gap(last, 0));
        survey.check_limits().map(|()| survey)
    }

    fn read(&mut self, records: &mut Records, report: impl Fn(u64)) -> Result<()> {
        let (mut is_in_segments, mut has_heap) = (false, false);
        loop {
            let mark = records.mark();
            self.end = mark.position;
            match records.next()? {
                Some(Record::Object(object)) => {
                    records.finish()?;
                    if self.objects.is_multiple_of(OBJECTS_PER_MARK) {
                        self.marks.push(mark);
                        self.check_limits()?;
                        self.marks.len().is_multiple_of(1 << 10).then(|| report(mark.position));
                    }
                    self.add(object);
                }
                Some(Record::Heap { .. }) if has_heap && !is_in_segments => {
                    self.has_further_dumps = true;
                    return Ok(());
                }
                Some(Record::Heap { is_segment }) => {
                    (has_heap, is_in_segments) = (true, is_segment)
                }
                Some(Record::EndOfHeap) => is_in_segments = false,
                Some(record) => self.keep(record, records)?,
                None => return if is_in_segments { Err(Error::Cut) } else { Ok(()) },
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, object: Object) {
        let id = object.id();
        self.objects += 1;
        self.id_bits |= id;
        self.regions.add(id);
        self.last.replace(object).inspect(|&before| self.note_gap(before, id));
    }

    /// `next` is the id of the object after it in the file, or 0 if there is none.
    #[inline(always)]
    fn note_gap(&mut self, object: Object, next: u64) {
        let gap = |id: u64| if next > id { next - id } else { u64::MAX };
        match object {
            Object::Instance { id, class } => {
                let seen = self.seen.entry(class).or_insert(Seen { count: 0, least_gap: u64::MAX });
                *seen = Seen { count: seen.count + 1, least_gap: seen.least_gap.min(gap(id)) };
            }
            Object::References { id, length, .. } => {
                self.gaps.has_narrow_references |= gap(id) < 8 * u64::from(length) + 12;
            }
            Object::Primitives { id, element_bytes, length, .. } => {
                let padding = gap(id).wrapping_sub(u64::from(length) * u64::from(element_bytes));
                self.gaps.arrays += 1;
                self.gaps.close += u64::from(padding < 24 + self.alignment());
            }
        }
    }

    /// The largest power of two up to 256 of which every id is a multiple.
    #[inline(always)]
    pub(super) fn alignment(&self) -> u64 {
        1 << (self.id_bits | 256).trailing_zeros()
    }

    #[inline(never)]
    fn keep(&mut self, record: Record, records: &mut Records) -> Result<()> {
        match record {
            Record::Text(id) => {
                let place = (
                    records.mark().position - records.body,
                    records.body.min(MAX_TEXT_BYTES) as u32,
                );
                self.texts.insert(id, place);
            }
            Record::Loaded { number, class, name } => {
                self.class_names.insert(class, name);
                self.numbered_names.insert(number, name);
            }
            Record::Frame { id, method, class_number } => {
                _ = self.frames.insert(id, (method, class_number))
            }
            Record::Stack(number) => {
                let ids = records.read(MAX_ITEMS)?.chunks_exact(self.id_bytes);
                let ids = Vec::from_iter(ids.map(|id| id_in(id, self.id_bytes)));
                self.entries += ids.len() + 1;
                self.stacks.insert(number, ids);
            }
            Record::Root(root) => self.roots.push(root),
            Record::Class(class) => {
                self.id_bits |= class.id;
                self.regions.add(class.id);
                self.entries += class.fields.len() + class.statics.len() + class.others.len();
                self.classes.push(*class);
            }
            _ => {}
        }
        records.finish().and_then(|()| self.check_limits())
    }

    fn check_limits(&self) -> Result<()> {
        let items = [self.texts.len(), self.roots.len(), self.frames.len(), self.entries / 4];
        let classes = [
            self.class_names.len(),
            self.numbered_names.len(),
            self.classes.len() + self.seen.len() / 2,
        ];
        let most_regions = Regions::most(self.alignment().min(8).ilog2()) as u64;
        if items.into_iter().any(|count| count > MAX_ITEMS) {
            unreadable("it has more than the limit of 16 million names, roots or frames")
        } else if classes.into_iter().any(|count| count > Stream::MAX_CLASSES - 1000) {
            unreadable("it has more than the limit of a million classes")
        } else if self.objects > Graph::MAX_COUNT - Stream::MAX_CLASSES as u64 {
            unreadable("it has more than the limit of 4 billion objects")
        } else if self.regions.len() as u64
            > most_regions.min(FREE_REGIONS + self.end / LEAST_BYTES_PER_REGION)
        {
            unreadable(
                "it is corrupted or over the limit of 2 TB, as its objects are too far apart",
            )
        } else {
            Ok(())
        }
    }

    /// Empty if the file has no such text.
    pub(super) fn text(&self, bytes: &Bytes, id: u64) -> Result<String> {
        let Some(&(position, length)) = self.texts.get(&id) else { return Ok(String::new()) };
        let mut buffer = vec![0; length as usize];
        bytes.read_at(position, &mut buffer)?;
        Ok(cesu8::from_java_cesu8(&buffer)
            .unwrap_or_else(|_| String::from_utf8_lossy(&buffer))
            .into_owned())
    }

    /// The name of a class as `Class.getName()` gives it, from the text with that id.
    pub(super) fn class_name(&self, bytes: &Bytes, id: u64) -> Result<String> {
        // A hidden class has its address after a plus sign.
        let name = self.text(bytes, id)?.replace('/', ".").replace("+0x", "/0x");
        // The old hprof agent writes an array's name as in source code.
        let element = name.trim_end_matches("[]");
        let primitives = ["boolean", "char", "float", "double", "byte", "short", "int", "long"];
        let dimensions = "[".repeat((name.len() - element.len()) / 2);
        Ok(match primitives.iter().position(|&it| it == element) {
            _ if name.is_empty() => "(a class with no name)".into(),
            _ if dimensions.is_empty() => name,
            Some(index) => format!("{dimensions}{}", char::from(Type::LETTERS[index])),
            None => format!("{dimensions}L{element};"),
        })
    }
}
