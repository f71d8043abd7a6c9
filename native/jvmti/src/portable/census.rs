//! Which tracked objects JVMTI's roots lead to.

use super::clock::Clock;
use super::edges::each_edge;
use super::strength::WeakFields;
use crate::heap_walk::{Holder, Step};
use crate::{Reachability, Result, Survey, Tracked};
use rustc_hash::FxHashSet;
use std::time::Duration;

/// Traces from the roots, with no collection.
pub fn census(survey: &Survey, objects: &[&Tracked], deadline: Duration) -> Result<Reachability> {
    let weak_fields = WeakFields::find(survey)?;

    let mut reached = FxHashSet::default();
    let mut instances = 0;
    let mut clock = Clock::new(deadline);
    clock.time(|watch| {
        each_edge(survey, |edge| {
            if weak_fields.hold(&edge) {
                return watch.allow(Step::Skip);
            }
            instances += u64::from(edge.holder == Holder::Instance);
            reached.extend(edge.to.id());
            watch.allow(Step::Follow)
        })
    })?;
    let mut classes = survey.table.classes();
    classes.retain(|class| reached.contains(&class.id));
    // HotSpot reports no edge from a class that is not linked, not even the one to its loader.
    reached.extend(classes.iter().map(|class| class.loader.id));
    let tracked: FxHashSet<_> = objects.iter().map(|object| object.id).collect();
    let total = instances + classes.len() as u64;
    Ok(Reachability {
        reached: objects.iter().map(|object| reached.contains(&object.id)).collect(),
        others: total.saturating_sub(reached.intersection(&tracked).count() as u64),
        pause: clock.paused(),
    })
}
