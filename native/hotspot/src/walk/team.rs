//! The threads of one walk, and the limits that they share.

use crate::Failure;
use heapstats_jvmti::{Error, FailPoint};
use parking_lot::Mutex;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

/// Starting a thread costs about as much as walking this much heap.
const BYTES_PER_THREAD: usize = 4 << 20;
const STACK_BYTES: usize = 512 << 10;

/// What one walk may use.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Threads, the VM's own among them.
    pub threads: usize,
    /// Bytes of native memory that grow with the heap.
    pub memory: usize,
    /// The longest pause.
    pub deadline: Duration,
    /// Whether a full collection may come first, to show what the roots of a JVM with no symbols
    /// would miss.
    pub may_collect: bool,
}

pub(crate) struct Team {
    limits: Limits,
    start: Instant,
    spent: AtomicUsize,
    failed: AtomicBool,
    failure: Mutex<Option<Failure>>,
}

impl Team {
    pub(crate) fn new(limits: Limits, heap_bytes: usize) -> Team {
        let threads = limits.threads.min(heap_bytes / BYTES_PER_THREAD).max(1);
        Team {
            limits: Limits { threads, ..limits },
            start: Instant::now(),
            spent: AtomicUsize::new(0),
            failed: AtomicBool::new(false),
            failure: Mutex::new(None),
        }
    }

    /// Runs `own` on this thread and `helper` on the others. If the system refuses a thread, the
    /// rest do its share.
    pub(crate) fn run<T: Send, All: FromIterator<T>>(
        &self,
        own: impl FnOnce() -> T,
        helper: impl Fn() -> T + Sync,
    ) -> Result<All, Failure> {
        let results: Vec<_> = thread::scope(|scope| {
            let spawn = |_| {
                let builder = thread::Builder::new().name("heapstats-walk".into());
                builder.stack_size(STACK_BYTES).spawn_scoped(scope, &helper).ok()
            };
            let helpers: Vec<_> = (1..self.limits.threads).map_while(spawn).collect();
            let own = own();
            let join = |helper: thread::ScopedJoinHandle<T>| {
                helper.join().unwrap_or_else(|panic| resume_unwind(panic))
            };
            [own].into_iter().chain(helpers.into_iter().map(join)).collect()
        });
        self.check().map(|()| results.into_iter().collect())
    }

    pub(crate) fn check(&self) -> Result<(), Failure> {
        self.failure.lock().take().map_or(Ok(()), Err)
    }

    /// Ends the walk. The first failure is the one reported.
    #[cold]
    pub(crate) fn fail(&self, failure: Failure) {
        self.failure.lock().get_or_insert(failure);
        self.failed.store(true, Relaxed);
    }

    /// Whether to go on. Each thread asks every few thousand objects.
    pub(crate) fn goes_on(&self) -> bool {
        assert!(!FailPoint::Panic.is_injected(), "an injected panic");
        if self.start.elapsed() > self.limits.deadline {
            self.fail(Error::Deadline(self.limits.deadline).into());
        }
        !self.failed.load(Relaxed)
    }

    /// Takes memory from the budget, or fails the walk.
    pub(crate) fn spend(&self, bytes: usize) -> bool {
        let within = self.spent.fetch_add(bytes, Relaxed) + bytes <= self.limits.memory;
        if !within {
            self.out_of_memory();
        }
        within
    }

    pub(crate) fn refund(&self, bytes: usize) {
        self.spent.fetch_sub(bytes, Relaxed);
    }

    pub(crate) fn out_of_memory(&self) {
        self.fail(Failure::Budget(self.limits.memory));
    }
}
