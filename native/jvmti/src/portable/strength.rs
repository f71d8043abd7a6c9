//! JVMTI reports a weak referent as it does any field. This tells the two apart.

use crate::heap_walk::{Edge, EdgeKind};
use crate::{Result, Survey, Tag};
use heapstats_analysis::graph::Link;
use rustc_hash::FxHashMap;

/// For each subclass of `Reference`, its strength and the JVMTI indices of `referent` and
/// `discovered`.
pub(super) struct WeakFields(FxHashMap<Tag, (Link, [Option<i32>; 2])>);

impl WeakFields {
    pub(super) fn find(survey: &Survey) -> Result<Self> {
        const REFERENCE: &str = "java.lang.ref.Reference";
        let class = *survey.jni.find_class(REFERENCE.replace('.', "/"))?;
        let referent = survey.table.jvmti().field(class, "referent")?;
        // This field links the collector's own list, through which one reference leads to unrelated
        // ones, so it must not be followed.
        let discovered = survey.table.jvmti().field(class, "discovered")?;

        let mut fields = FxHashMap::default();
        for class in survey.table.classes() {
            let ancestors = class.ancestors();
            let is = |name| ancestors.iter().chain([&&class]).any(|class| class.is_bootstrap(name));
            if is(REFERENCE) {
                // Indices count the fields of all interfaces first, then go down from Object.
                let hierarchies = ancestors.iter().filter_map(|class| class.hierarchy.get());
                let first: u32 = hierarchies.map(|hierarchy| hierarchy.interface_fields).sum();
                let link = match () {
                    () if is("java.lang.ref.SoftReference") => Link::SOFT,
                    () if is("java.lang.ref.FinalReference") => Link::FINAL,
                    () => Link::WEAK,
                };
                let indices = [referent, discovered]
                    .map(|field| field.map(|(position, _)| first as i32 + position as i32));
                fields.insert(Tag::of(class.id), (link, indices));
            }
        }
        Ok(WeakFields(fields))
    }

    /// Whether the class with that tag is `SoftReference` or extends it.
    pub(super) fn is_soft(&self, class: Tag) -> bool {
        self.0.get(&class).is_some_and(|&(link, _)| link == Link::SOFT)
    }

    /// The strength of a referent; `None` for any other edge.
    #[inline]
    pub(super) fn strength(&self, edge: &Edge) -> Option<Link> {
        let EdgeKind::Field(index) = edge.kind else { return None };
        let &(link, [referent, _]) = self.0.get(&edge.from_class)?;
        (referent == Some(index)).then_some(link)
    }

    /// Whether `edge` keeps nothing alive.
    #[inline]
    pub(super) fn hold(&self, edge: &Edge) -> bool {
        let EdgeKind::Field(index) = edge.kind else { return false };
        self.0.get(&edge.from_class).is_some_and(|&(link, [referent, discovered])| {
            discovered == Some(index) || (referent == Some(index) && link == Link::WEAK)
        })
    }
}
