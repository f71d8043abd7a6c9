//! The engine that needs nothing but the JVMTI specification.
//!
//! `LIVE` is a forced collection and then a walk over all objects. A trace from JVMTI's roots would
//! need no collection, but misses what only the JVM holds.

mod census;
mod class_fields;
mod clock;
mod collection;
mod copy;
mod counting;
mod edges;
mod soft;
mod strength;

pub use census::census;
pub(crate) use class_fields::link_in_class;
pub use collection::{
    collect, count_full_collections_with, expect_no_collections, protect_soft_references,
};
pub use copy::copy;

use crate::{Error, Result, Survey};
use clock::Clock;
use counting::Counting;
use heapstats_analysis::{Scope, Visitor};
use std::time::Duration;

const WALKS: u32 = 4;

/// Where this JVM survives it if a tag is added or removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tagging {
    /// As the specification says.
    InAnyWalk,
    /// Not in a walk over all objects. [`crate::facts::Facts::may_tag_in_any_walk`] says why.
    OnlyInTraces,
}

/// Counts the heap, and says how long the application stood still for it.
pub fn snapshot<V: Visitor>(
    survey: &Survey,
    scope: Scope,
    deadline: Duration,
    tagging: Tagging,
) -> Result<(V::Output, Duration)> {
    let mut clock = Clock::new(deadline);
    for walk in 0..WALKS {
        if scope == Scope::Live {
            collection::timed(survey, &mut clock)?;
        }
        let mut counting = Counting::<V>::default();
        let is_whole = match tagging {
            Tagging::OnlyInTraces => counting.objects_with_care(survey, &mut clock, walk > 0),
            Tagging::InAnyWalk => counting.objects(survey, &mut clock),
        };
        if is_whole? {
            if V::WANTS_REFERENCES {
                counting.references(survey, &mut clock)?;
            }
            if let Some(counts) = counting.finish(survey)? {
                return Ok((counts, clock.paused()));
            }
        }
        survey.sweep()?;
    }
    Err(Error::Unnamed(WALKS))
}
