//! The roots of a dump, with their threads and methods.

use super::keys::Keys;
use super::records::Root;
use super::survey::Survey;
use crate::Result;
use crate::bytes::Bytes;
use heapstats_analysis::graph::{GraphLog, Link, Origin, RootKind, Stream};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::sync::Arc;

/// A thread gets a name from its number here. Its own can be read only once the graph is there.
///
/// A virtual thread is no root, as it goes when nothing refers to it. So its local variables become
/// references of its object, in `stream`.
pub(super) fn log(
    (survey, bytes): (&Survey, &Bytes),
    virtual_threads: &FxHashSet<u64>,
    keys: &Keys,
    stream: &mut Stream,
    log: &mut GraphLog,
) -> Result<()> {
    let threads = survey.roots.iter().filter(|root| root.kind == RootKind::Thread);
    let threads: FxHashMap<u32, &Root> = threads.map(|root| (root.thread, root)).collect();
    let mut roots = survey.roots.clone();
    roots.sort_by_key(|root| (root.thread, Reverse(root.place)));
    let (mut origins, mut methods) = (FxHashMap::default(), FxHashMap::<_, Arc<str>>::default());
    for root in roots {
        let Some(key) = keys.of(root.id) else { continue };
        let is_of_thread = matches!(root.kind, RootKind::Thread | RootKind::Frame);
        let thread = threads.get(&root.thread).filter(|_| is_of_thread);
        if let Some(owner) =
            thread.filter(|it| virtual_threads.contains(&it.id)).and_then(|it| keys.of(it.id))
        {
            stream.resume(owner);
            stream.reference_if(key != owner, key, Link::JVM);
            continue;
        }
        let stack = thread
            .filter(|_| root.kind == RootKind::Frame)
            .and_then(|it| survey.stacks.get(&it.place));
        let frame = stack.and_then(|stack| survey.frames.get(stack.get(root.place as usize)?));
        if let Some(frame @ &(method, class)) = frame.filter(|&frame| !methods.contains_key(frame))
        {
            let class = survey
                .class_name(bytes, survey.numbered_names.get(&class).copied().unwrap_or(0))?;
            methods.insert(*frame, format!("{class}.{}", survey.text(bytes, method)?).into());
        }
        let origin = *origins.entry((root.kind, root.thread, frame)).or_insert_with(|| {
            let thread = is_of_thread.then(|| format!("thread {}", root.thread).into());
            log.origin(Origin {
                kind: root.kind,
                thread,
                method: frame.map(|it| methods[it].clone()),
            })
        });
        log.roots.push((key, origin));
    }
    Ok(())
}
