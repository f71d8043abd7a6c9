//! Reads objects of known class, size and content, and compares with what JVMTI says of them.

use super::Direct;
use super::canaries::{Canaries, Canary};
use crate::Failure;
use crate::Limits;
use crate::heap::{Kind, Reader, Roots};
use crate::vm::jni_reference::slot_of;
use heapstats_analysis::Scope;
use heapstats_jvmti::{Error, Survey};
use std::time::Duration;

const LIMITS: Limits =
    Limits { threads: 1, memory: 0, deadline: Duration::MAX, may_collect: false };

pub(super) fn run(direct: &Direct, survey: &Survey, canaries: &Canaries) -> Result<(), Failure> {
    let mut expected = Vec::new();
    for &Canary { object, target, holds } in &canaries.0 {
        let class = survey.jni.get_object_class(object).map_err(Error::from)?;
        let id = survey.class(*class)?.id;
        let bytes = survey.table.jvmti().size(object)?;
        expected.push((slot_of(object), slot_of(target), id, bytes, holds));
    }
    let check = |holds, doubt| if holds { Ok(()) } else { Err(Failure::Doubt(doubt)) };

    let checked = direct.pause(survey, Scope::Live, LIMITS, |pause| {
        let mut reader = Reader::new(pause.heap);
        if let Roots::Reported(roots) = &direct.roots {
            let context = (pause.safepoint, &direct.klasses, pause.heap);
            check(roots.holds(context), "a class loader has its data in another place.")?;
        }
        for (slot, target, id, bytes, holds) in expected {
            // SAFETY: both are slots of the waiting thread's local references.
            let (address, target) = unsafe { (slot.follow(0), target.follow(0)) };
            let is_reported =
                || pause.safepoint.roots().iter().any(|root| root.object == address.0);
            check(
                !direct.has_partial_roots() || is_reported(),
                "a canary is not among the roots.",
            )?;
            let object =
                reader.checked_object(address).ok_or(Failure::Doubt("a canary has no class."))?;
            let index = object.shape.index();
            // The mirror among the canaries that holds nothing is of a primitive type, whose size
            // every JDK reports right.
            let misreported = direct.facts.misreports_mirror_sizes()
                && object.shape.kind == Kind::Mirror
                && holds > 0;
            check(object.bytes as u64 == bytes || misreported, "a canary has the wrong size.")?;
            check(
                pause.ids(&[index])[index.0 as usize] == Some(id),
                "a canary has the wrong class.",
            )?;
            let mut found = 0;
            pause.heap.each_reference(&object, |held, _| found += usize::from(held == target));
            check(found == holds, "a canary has the wrong references.")?;
        }
        Ok(())
    });
    checked.map(drop)
}
