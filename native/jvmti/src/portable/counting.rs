//! Feeds a visitor from JVMTI's walks.

use super::clock::Clock;
use super::edges::each_edge;
use super::strength::WeakFields;
use crate::heap_walk::{EdgeKind, Step};
use crate::{Result, Survey, Tag};
use heapstats_analysis::{ClassIndex, Id, Visitor};
use rustc_hash::FxHashMap;

/// A stranger is an object whose class has no tag yet. Tagging one costs about a microsecond, so
/// for more strangers than this it is cheaper to tag the classes and walk again.
const MAX_STRANGERS: usize = 50_000;

#[derive(Default)]
pub(super) struct Counting<V> {
    visitor: V,
    indices: FxHashMap<Tag, ClassIndex>,
    ids: Vec<Option<Id>>,
}

/// Tags one more stranger, or gives up.
fn mark(tag: &mut Tag, strangers: &mut usize) -> Step {
    *strangers += 1;
    if *strangers > MAX_STRANGERS || *tag != Tag::NONE {
        return Step::Abort;
    }
    *tag = Tag::STRANGER;
    Step::Follow
}

impl<V: Visitor> Counting<V> {
    #[inline]
    fn object(&mut self, class: Tag, bytes: u64) {
        let index = *self.indices.entry(class).or_insert_with(|| {
            self.ids.push(class.id());
            ClassIndex(self.ids.len() as u32 - 1)
        });
        self.visitor.object(V::Label::default(), index, bytes);
    }

    /// Counts every object; false if some could not be put down to a class.
    ///
    /// A new array class has no tag, as no event announces it. Its instances are strangers: the
    /// walk tags them, and they are counted after it.
    pub(super) fn objects(&mut self, survey: &Survey, clock: &mut Clock) -> Result<bool> {
        let mut strangers = 0;
        let walked = self.walk(survey, clock, |tag| mark(tag, &mut strangers));
        self.count_strangers(survey, strangers).and_then(|is_whole| walked.map(|()| is_whole))
    }

    /// As `objects`, where a dead object must not be tagged. Strangers make it false, unless it
    /// `may_trace` to the reachable ones; the dead ones are then left out.
    pub(super) fn objects_with_care(
        &mut self,
        survey: &Survey,
        clock: &mut Clock,
        may_trace: bool,
    ) -> Result<bool> {
        let mut has_strangers = false;
        self.walk(survey, clock, |_| {
            has_strangers = true;
            if may_trace { Step::Follow } else { Step::Abort }
        })?;
        if !has_strangers || !may_trace {
            return Ok(!has_strangers);
        }
        let mut strangers = 0;
        let traced = clock.time(|watch| {
            each_edge(survey, |edge| match edge.to_class {
                Tag::NONE if *edge.to != Tag::STRANGER => mark(edge.to, &mut strangers),
                _ => watch.allow(Step::Follow),
            })
        });
        self.count_strangers(survey, strangers).and_then(|is_whole| traced.map(|()| is_whole))
    }

    fn walk(
        &mut self,
        survey: &Survey,
        clock: &mut Clock,
        mut stranger: impl FnMut(&mut Tag) -> Step + Send,
    ) -> Result<()> {
        clock.time(|watch| {
            survey.table.jvmti().each_object(0, |class, bytes, tag| {
                if class == Tag::NONE {
                    return stranger(tag);
                }
                self.object(class, bytes);
                watch.allow(Step::Follow)
            })
        })
    }

    /// Counts and untags the strangers, and says whether it has found as many as `expected`.
    fn count_strangers(&mut self, survey: &Survey, expected: usize) -> Result<bool> {
        if expected == 0 {
            return Ok(true);
        }
        let jvmti = survey.table.jvmti();
        let found = jvmti.tagged(survey.jni, &[Tag::STRANGER])?;
        found.each(|object| {
            jvmti.set_tag(object, Tag::NONE)?;
            let class = survey.class(*survey.jni.get_object_class(object)?)?;
            self.object(Tag::of(class.id), jvmti.size(object)?);
            Ok(())
        })?;
        Ok(found.len() == expected)
    }

    /// Counts the references among reachable objects, in a walk of its own.
    pub(super) fn references(&mut self, survey: &Survey, clock: &mut Clock) -> Result<()> {
        let weak_fields = WeakFields::find(survey)?;
        let class_class = Tag::of(survey.class(*survey.jni.find_class("java/lang/Class")?)?.id);
        clock.time(|watch| {
            each_edge(survey, |edge| {
                let from = match edge.kind {
                    _ if weak_fields.hold(&edge) => return watch.allow(Step::Skip),
                    EdgeKind::Field(_) | EdgeKind::Element => edge.from_class,
                    EdgeKind::StaticField(_) => class_class,
                    _ => return watch.allow(Step::Follow),
                };
                if let (Some(&from), Some(&to)) =
                    (self.indices.get(&from), self.indices.get(&edge.to_class))
                {
                    self.visitor.reference(V::Label::default(), from, to, edge.to_bytes);
                }
                watch.allow(Step::Follow)
            })
        })
    }

    pub(super) fn finish(self, survey: &Survey) -> Result<Option<V::Output>> {
        let Some(classes) = survey.resolve(&self.ids)? else { return Ok(None) };
        Ok(Some(self.visitor.finish(&classes)?))
    }
}
