//! Queues of unloaded classes, one for each consumer. Java pulls from them.

use super::ClassTable;
use super::events::PUSHING;
use crate::Result;
use heapstats_analysis::{Class, Id};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::{Condvar, Mutex};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A full queue holds about 25 MB of records.
const CAPACITY: usize = 1 << 17;
/// Generated code can bring supertypes of new names without end.
const MAX_SUPERTYPE_NAMES: usize = 1 << 14;
/// After a look for unloads a listener rests so many times as long, within these bounds.
const REST_FOR_A_LOOK: u32 = 200;
const LEAST_REST: Duration = Duration::from_millis(50);
const LONGEST_REST: Duration = Duration::from_secs(1);

/// The unloads that one consumer has not yet taken. When full, it drops the oldest.
#[derive(Default)]
pub struct UnloadQueue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    classes: VecDeque<Arc<Class>>,
    /// In place of `CAPACITY`.
    limit: Option<usize>,
    total: u64,
    dropped: u64,
    by_supertype: FxHashMap<Box<str>, u64>,
    too_many_supertypes: bool,
    closed: bool,
}

impl State {
    fn count_supertypes(&mut self, class: &Class) {
        let names: FxHashSet<&str> = class.ancestors().iter().map(|class| &*class.name).collect();
        for name in names {
            if let Some(count) = self.by_supertype.get_mut(name) {
                *count += 1;
            } else if self.by_supertype.len() < MAX_SUPERTYPE_NAMES {
                self.by_supertype.insert(name.into(), 1);
            } else {
                self.too_many_supertypes = true;
            }
        }
    }
}

impl UnloadQueue {
    pub(super) fn push(&self, class: &Arc<Class>) {
        let mut state = self.state.lock();
        if state.classes.len() >= state.limit.unwrap_or(CAPACITY) {
            state.classes.pop_front();
            state.dropped += 1;
        }
        state.classes.push_back(class.clone());
        state.total += 1;
        if class.is_concrete() {
            state.count_supertypes(class);
        }
        self.changed.notify_all();
    }

    /// For a consumer that wants only the latest few.
    pub fn limit(&self, classes: usize) {
        self.state.lock().limit = Some(classes.min(CAPACITY));
    }

    pub(super) fn close(&self) {
        self.state.lock().closed = true;
        self.changed.notify_all();
    }

    /// Waits until there is something to take, or the queue is closed. False if the time ran out.
    fn wait(&self, time: Duration) -> bool {
        let is_idle = |state: &mut State| state.classes.is_empty() && !state.closed;
        !self.changed.wait_while_for(&mut self.state.lock(), is_idle, time).timed_out()
    }

    /// Removes and returns what is queued, oldest first.
    pub fn take(&self) -> Vec<Arc<Class>> {
        std::mem::take(&mut self.state.lock().classes).into()
    }

    /// Undoes a `take` whose result could not be delivered.
    pub fn put_back(&self, classes: Vec<Arc<Class>>) {
        let mut state = self.state.lock();
        let room = state.limit.unwrap_or(CAPACITY).saturating_sub(state.classes.len());
        state.dropped += classes.len().saturating_sub(room) as u64;
        classes.into_iter().rev().take(room).for_each(|class| state.classes.push_front(class));
    }

    /// How many classes it was given.
    pub fn total(&self) -> u64 {
        self.state.lock().total
    }

    /// How many of those were dropped.
    pub fn dropped(&self) -> u64 {
        self.state.lock().dropped
    }

    /// How many of those were concrete, with a supertype of this name. `None` if that is not known
    /// because there were too many names.
    pub fn subclass_count(&self, name: &str) -> Option<u64> {
        let state = self.state.lock();
        state.by_supertype.get(name).copied().or((!state.too_many_supertypes).then_some(0))
    }
}

impl ClassTable {
    /// Opens a queue for the unloads from now on. It closes by itself once `owner` is collected, so
    /// an application that is dropped leaves nothing behind.
    pub fn open_queue(&self, jni: JNIEnv, owner: JObject) -> Result<Id> {
        self.flush(jni);
        let id = self.claim(owner, "")?;
        self.watch(jni, id, owner)?;
        self.records.lock().queues.insert(id, Arc::default());
        Ok(id)
    }

    /// An open queue.
    pub fn queue(&self, id: Id) -> Option<Arc<UnloadQueue>> {
        self.records.lock().queues.get(&id).cloned()
    }

    /// Waits until a queue has something to take, or is closed. Unless unloads are pushed, it looks
    /// for them meanwhile.
    pub fn await_unload(&self, jni: JNIEnv, id: Id) {
        let Some(queue) = self.queue(id) else { return };
        let mut rest = if *PUSHING.lock() { Duration::MAX } else { LEAST_REST };
        while !queue.wait(rest) {
            let start = Instant::now();
            self.flush(jni);
            rest = (start.elapsed() * REST_FOR_A_LOOK).clamp(LEAST_REST, LONGEST_REST);
        }
    }

    /// Ends a queue, and wakes whoever waits on it.
    pub fn close_queue(&self, id: Id) {
        if let Some(queue) = self.records.lock().queues.remove(&id) {
            queue.close();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use heapstats_analysis::{Hierarchy, Loader};

    fn class(id: usize, supertype: Option<Arc<Class>>) -> Arc<Class> {
        let class = Class::new(Id(id as u64), &format!("C{id}"), Arc::new(Loader::bootstrap()));
        let supertypes = supertype.into_iter().collect();
        class.hierarchy.set(Hierarchy { supertypes, concrete: true, interface_fields: 0 }).unwrap();
        Arc::new(class)
    }

    #[test]
    fn a_full_queue_drops_the_oldest_and_counts_them() {
        let queue = UnloadQueue::default();
        (0..CAPACITY + 2).for_each(|id| queue.push(&class(id, None)));

        let taken = queue.take();
        assert_eq!((taken.len(), taken[0].id), (CAPACITY, Id(2)));
        assert_eq!((queue.total(), queue.dropped()), (CAPACITY as u64 + 2, 2));
        assert!(queue.take().is_empty());
    }

    #[test]
    fn what_is_put_back_comes_first() {
        let queue = UnloadQueue::default();
        (0..2).for_each(|id| queue.push(&class(id, None)));
        let taken = queue.take();
        queue.push(&class(2, None));
        queue.put_back(taken);

        assert_eq!(queue.take().iter().map(|class| class.id.0).collect::<Vec<_>>(), [0, 1, 2]);
    }

    #[test]
    fn past_the_limit_of_names_a_count_is_exact_or_unknown() {
        let queue = UnloadQueue::default();
        assert_eq!(queue.subclass_count("C0"), Some(0));
        (0..=MAX_SUPERTYPE_NAMES).for_each(|id| queue.push(&class(0, Some(class(id, None)))));

        assert_eq!(queue.subclass_count("C0"), Some(1));
        assert_eq!(queue.subclass_count(&format!("C{MAX_SUPERTYPE_NAMES}")), None);
    }
}
