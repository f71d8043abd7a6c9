//! JVMTI's trace, kept away from a fault of HotSpot's.
//!
//! From JDK 21 on, the JVM crashes if the trace enters a virtual thread whose constructor has not
//! made its continuation yet. A callback cannot read fields. But at that time only stacks, a
//! debugger and the continuation's task can refer to the thread, so the trace does not go on
//! through those references. A thread that has been started has others.

use crate::heap_walk::{Edge, EdgeKind, Step};
use crate::{Result, Survey, Tag};

const VIRTUAL_THREAD: &str = "java.lang.VirtualThread";
const TASK_PREFIX: &str = "java.lang.VirtualThread$VThreadContinuation$";

/// Gives `each` the references that lead from the roots.
pub(super) fn each_edge(survey: &Survey, mut each: impl FnMut(Edge) -> Step + Send) -> Result<()> {
    // The task's class may be loaded at any moment. The thread's is loaded at start-up.
    let newest = survey.table.fresh_id();
    let classes = survey.table.classes();
    let thread = classes.iter().find(|it| it.is_bootstrap(VIRTUAL_THREAD)).map(|it| Tag::of(it.id));
    let is_known = |id| id < newest && classes.binary_search_by_key(&id, |it| it.id).is_ok();
    let tasks: Vec<_> =
        classes.iter().filter(|it| it.name.starts_with(TASK_PREFIX)).map(|it| it.id).collect();
    survey.table.jvmti().each_edge(0, |edge| {
        let may_be_unfinished = Some(edge.to_class) == thread
            && match edge.kind {
                EdgeKind::Frame(..) | EdgeKind::JniGlobal => true,
                EdgeKind::Field(_) => {
                    edge.from_class.id().is_none_or(|id| tasks.contains(&id) || !is_known(id))
                }
                _ => false,
            };
        match each(edge) {
            Step::Follow if may_be_unfinished => Step::Skip,
            step => step,
        }
    })
}
