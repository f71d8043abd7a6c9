//! Which tracked objects JVMTI's roots lead to.

use super::class_fields::{self, FURTHER_TRACES};
use super::clock::Clock;
use super::edges::each_edge;
use super::strength::WeakFields;
use crate::heap_walk::{EdgeKind, Step};
use crate::{Reachability, Result, Survey, Tracked};
use heapstats_analysis::Id;
use rustc_hash::FxHashSet;
use std::time::Duration;

/// Traces from the roots, with no collection.
pub fn census(survey: &Survey, objects: &[&Tracked], deadline: Duration) -> Result<Reachability> {
    let mut clock = Clock::new(deadline);
    let (mut reached, total) = trace(survey, &mut clock)?;
    let tracked: FxHashSet<_> = objects.iter().map(|object| object.id).collect();
    let others = total.saturating_sub(reached.intersection(&tracked).count() as u64);

    let (mut opened, mut held) = (FxHashSet::default(), Vec::new());
    for _ in 0..FURTHER_TRACES {
        let is_settled = |it: &&Tracked| reached.contains(&it.id) || it.weak.is_cleared(survey.jni);
        let classes = survey.table.classes().into_iter().map(|class| class.id);
        let new: Vec<_> =
            classes.filter(|&id| reached.contains(&id) && opened.insert(id)).collect();
        if new.is_empty() || objects.iter().all(is_settled) {
            break;
        }
        held.extend(class_fields::hold(survey, &new, |_, _, _| Ok(true))?);
        reached = trace(survey, &mut clock)?.0;
    }
    Ok(Reachability {
        reached: objects.iter().map(|object| reached.contains(&object.id)).collect(),
        others,
        pause: clock.paused(),
    })
}

/// The ids that one trace reaches, and the count of all its objects.
fn trace(survey: &Survey, clock: &mut Clock) -> Result<(FxHashSet<Id>, u64)> {
    let weak_fields = WeakFields::find(survey)?;
    let mut reached = FxHashSet::default();
    let mut instances = 0;
    clock.time(|watch| {
        each_edge(survey, |edge| {
            if weak_fields.hold(&edge) {
                return watch.allow(Step::Skip);
            }
            instances += u64::from(edge.kind == EdgeKind::Instance);
            reached.extend(edge.to.id());
            watch.allow(Step::Follow)
        })
    })?;

    let mut classes = survey.table.classes();
    classes.retain(|class| reached.contains(&class.id));
    // HotSpot reports no edge from a class that is not linked, not even the one to its loader.
    reached.extend(classes.iter().map(|class| class.loader.id));
    Ok((reached, instances + classes.len() as u64))
}
