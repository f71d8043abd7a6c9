//! Loom's types, with the methods of `parking_lot`'s.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

pub(crate) use loom::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

#[derive(Default)]
pub(crate) struct Mutex<T>(loom::sync::Mutex<T>);

/// The guard is missing only while the lock has been let go.
pub(crate) struct MutexGuard<'m, T>(&'m Mutex<T>, Option<loom::sync::MutexGuard<'m, T>>);

#[derive(Default)]
pub(crate) struct Condvar(loom::sync::Condvar);

pub(crate) fn sleep(_: Duration) {
    loom::thread::yield_now();
}

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Mutex(loom::sync::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard(self, self.0.lock().ok())
    }

    pub(crate) fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        Some(MutexGuard(self, Some(self.0.try_lock().ok()?)))
    }
}

impl<T> MutexGuard<'_, T> {
    pub(crate) fn unlocked<R>(guard: &mut Self, work: impl FnOnce() -> R) -> R {
        guard.1 = None;
        let result = work();
        *guard = guard.0.lock();
        result
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.1.as_ref().expect("it is locked")
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.1.as_mut().expect("it is locked")
    }
}

impl Condvar {
    pub(crate) fn notify_all(&self) {
        self.0.notify_all();
    }

    pub(crate) fn wait<T>(&self, guard: &mut MutexGuard<T>) {
        guard.1 = guard.1.take().and_then(|locked| self.0.wait(locked).ok());
    }

    pub(crate) fn wait_while<T>(&self, guard: &mut MutexGuard<T>, holds: impl Fn(&mut T) -> bool) {
        while holds(guard) {
            self.wait(guard);
        }
    }

    /// A model has no time, so a wake-up that is lost shows as a deadlock.
    pub(crate) fn wait_while_for<T>(
        &self,
        guard: &mut MutexGuard<T>,
        holds: impl Fn(&mut T) -> bool,
        _: Duration,
    ) {
        self.wait_while(guard, holds);
    }
}
