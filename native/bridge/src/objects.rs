//! The objects of each `ObjectTracker`.

use crate::boundary::Result;
use crate::calls::ObjectState;
use crate::engines::Request;
use crate::runtime::Runtime;
use heapstats_analysis::{Engine, Id};
use heapstats_jvmti::{Survey, Tracked, Weak};
use jni::objects::JObject;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::time::Duration;

/// It changes only during a survey.
static TRACKERS: Mutex<BTreeMap<Id, Tracker>> = Mutex::new(BTreeMap::new());

struct Tracker {
    /// The Java object, so that a tracker that is dropped unclosed can be cleaned up.
    owner: Weak,
    /// In the order of Java's labels.
    objects: Vec<Tracked>,
}

impl Tracker {
    fn release(self, survey: &Survey) -> Result<()> {
        self.owner.delete(survey.jni);
        Ok(self.objects.into_iter().try_for_each(|object| survey.untrack(object))?)
    }
}

/// Java keeps a closed tracker from getting here.
pub(crate) fn with_objects<T>(id: Id, work: impl FnOnce(&mut Vec<Tracked>) -> T) -> T {
    work(&mut TRACKERS.lock().get_mut(&id).expect("an open tracker").objects)
}

pub(crate) fn open(survey: &Survey, owner: JObject) -> Result<Id> {
    let mut trackers = TRACKERS.lock();
    // At each doubling, so that the work for each tracker is constant.
    if trackers.len().is_power_of_two() {
        let abandoned = trackers.extract_if(.., |_, tracker| tracker.owner.is_cleared(survey.jni));
        abandoned.map(|(_, tracker)| tracker).try_for_each(|tracker| tracker.release(survey))?;
    }
    let id = survey.table.fresh_id();
    trackers.insert(id, Tracker { owner: Weak::new(survey.jni, owner)?, objects: Vec::new() });
    Ok(id)
}

pub(crate) fn close(survey: &Survey, id: Id) -> Result<()> {
    TRACKERS.lock().remove(&id).map_or(Ok(()), |tracker| tracker.release(survey))
}

pub(crate) fn track<'j>(survey: &Survey<'j>, id: Id, object: JObject<'j>) -> Result<()> {
    let tracked = survey.track(object)?;
    with_objects(id, |objects| objects.push(tracked));
    Ok(())
}

/// False if `reference` has been cleared.
pub(crate) fn track_referent<'j>(
    survey: &Survey<'j>,
    id: Id,
    reference: JObject<'j>,
) -> Result<bool> {
    let tracked = survey.track_referent(reference)?;
    Ok(tracked.map(|tracked| with_objects(id, |objects| objects.push(tracked))).is_some())
}

/// Fills `states`, and returns the count of other objects, the pause and the engine.
pub(crate) fn census(
    runtime: &Runtime,
    survey: &Survey,
    id: Id,
    request: &Request,
    states: JObject,
) -> Result<(u64, Duration, Engine)> {
    with_objects(id, |objects| {
        let (found, engine) =
            runtime.engines.census(survey, request, &Vec::from_iter(&*objects))?;
        let state = |(object, reached): (&Tracked, bool)| match reached {
            true => ObjectState::REACHABLE,
            false if object.weak.is_cleared(survey.jni) => ObjectState::FREED,
            false => ObjectState::UNREACHABLE,
        }.0;
        let all: Vec<_> = objects.iter().zip(found.reached).map(state).collect();
        survey.jni.set_byte_array_region(*states, 0, &all)?;
        Ok((found.others, found.pause, engine))
    })
}

/// Forgets the freed objects, and marks them in `states`.
pub(crate) fn forget_freed(survey: &Survey, id: Id, states: JObject) -> Result<()> {
    with_objects(id, |objects| {
        let mut all = Vec::new();
        let freed = objects.extract_if(.., |object| {
            let is_freed = object.weak.is_cleared(survey.jni);
            all.push(if is_freed { ObjectState::FREED } else { ObjectState::REACHABLE }.0);
            is_freed
        });
        let freed: Vec<_> = freed.collect();
        survey.jni.set_byte_array_region(*states, 0, &all)?;
        Ok(freed.into_iter().try_for_each(|object| survey.untrack(object))?)
    })
}
