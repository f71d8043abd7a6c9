//! Native memory that belongs to a Java object, and goes when that object has been collected.

use crate::boundary::Result;
use heapstats_analysis::Id;
use heapstats_jvmti::Weak;
use jni::objects::JObject;
use jni::{JNIEnv, JavaVM};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

pub(crate) struct Owned<T>(Mutex<State<T>>);

struct State<T> {
    /// Only a thread of the JVM can delete a weak reference, so one may outlast its value.
    entries: BTreeMap<Id, (Weak, Option<Arc<T>>)>,
    is_watched: bool,
}

impl<T: Send + Sync> Owned<T> {
    pub(crate) const fn new() -> Self {
        Owned(Mutex::new(State { entries: BTreeMap::new(), is_watched: false }))
    }

    pub(crate) fn insert(&self, jni: JNIEnv, id: Id, owner: JObject, value: T) -> Result<()> {
        let owner = Weak::new(jni, owner)?;
        self.0.lock().entries.insert(id, (owner, Some(Arc::new(value))));
        Ok(())
    }

    /// Java keeps the owner alive during each call, and makes none after `remove`.
    pub(crate) fn get(&self, id: i64) -> Arc<T> {
        let state = self.0.lock();
        state.entries.get(&Id(id as u64)).and_then(|entry| entry.1.clone()).expect("an open value")
    }

    pub(crate) fn remove(&self, jni: JNIEnv, id: Id) {
        let removed = self.0.lock().entries.remove(&id);
        removed.into_iter().for_each(|(owner, _)| owner.delete(jni));
    }

    /// Frees the values whose owners have been collected.
    pub(crate) fn sweep(&self, jni: JNIEnv) {
        let abandoned: Vec<_> =
            self.0.lock().entries.extract_if(.., |_, (owner, _)| owner.is_cleared(jni)).collect();
        abandoned.into_iter().for_each(|(_, (owner, _))| owner.delete(jni));
    }

    /// Frees them within a second from now on, on a thread that ends when no value is left.
    pub(crate) fn watch(&'static self, vm: JavaVM) {
        let mut state = self.0.lock();
        let work = move || {
            while {
                std::thread::sleep(BETWEEN_LOOKS);
                self.look(&vm)
            } {}
        };
        // If the system refuses a thread, the next call tries again.
        state.is_watched = state.is_watched
            || std::thread::Builder::new().name("heapstats-free".into()).spawn(work).is_ok();
    }

    /// Whether a value is left. It joins the JVM only where it has to, as that takes Java heap.
    fn look(&self, vm: &JavaVM) -> bool {
        if self.0.lock().entries.values().any(|(owner, _)| owner.peek().is_none()) {
            let _ = vm.attach_current_thread().map(|jni| self.sweep(*jni));
        }
        let state = &mut *self.0.lock();
        for (owner, value) in state.entries.values_mut() {
            value.take_if(|_| owner.peek() == Some(true));
        }
        state.is_watched = state.entries.values().any(|(_, value)| value.is_some());
        state.is_watched
    }
}
