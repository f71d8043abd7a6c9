//! Where the threads of a trace hand each other work, and agree that none is left.

use super::task::Task;
use crate::heap::RootSource;
use crate::sync::{AtomicBool, Condvar, Mutex};
use std::sync::atomic::Ordering::Relaxed;

pub(super) enum Work<Label> {
    Tasks(Vec<Task<Label>>),
    /// Only the VM thread gets these, as only it may read them.
    Sources(Vec<(RootSource, Label)>),
}

pub(super) struct Pool<Label> {
    state: Mutex<State<Label>>,
    changed: Condvar,
    hungry: AtomicBool,
}

struct State<Label> {
    blocks: Vec<Vec<Task<Label>>>,
    sources: Vec<(RootSource, Label)>,
    busy: usize,
    ended: bool,
}

/// One thread's seat. When it leaves, for whatever reason, the trace ends for all.
pub(super) struct Seat<'p, Label> {
    pool: &'p Pool<Label>,
    is_vm_thread: bool,
    busy: bool,
}

impl<Label> Pool<Label> {
    pub(super) fn new(sources: Vec<(RootSource, Label)>) -> Self {
        let state = State { blocks: Vec::new(), sources, busy: 0, ended: false };
        Pool {
            state: Mutex::new(state),
            changed: Condvar::default(),
            hungry: AtomicBool::new(false),
        }
    }

    pub(super) fn seat(&self, is_vm_thread: bool) -> Seat<'_, Label> {
        Seat { pool: self, is_vm_thread, busy: false }
    }
}

impl<Label> Seat<'_, Label> {
    /// Whether some thread waits for tasks.
    pub(super) fn others_are_hungry(&self) -> bool {
        self.pool.hungry.load(Relaxed)
    }

    pub(super) fn give(
        &self,
        blocks: Vec<Vec<Task<Label>>>,
        sources: &mut Vec<(RootSource, Label)>,
    ) {
        if blocks.is_empty() && sources.is_empty() {
            return;
        }
        let mut state = self.pool.state.lock();
        state.blocks.extend(blocks);
        state.sources.append(sources);
        self.pool.hungry.fetch_and(state.blocks.is_empty(), Relaxed);
        self.pool.changed.notify_all();
    }

    /// Says that this thread has no work left, and waits for more. `None` at the end of the trace.
    pub(super) fn take(&mut self) -> Option<Work<Label>> {
        let mut state = self.pool.state.lock();
        state.busy -= usize::from(std::mem::take(&mut self.busy));
        while !state.ended {
            let work = match self.is_vm_thread && !state.sources.is_empty() {
                true => Some(Work::Sources(std::mem::take(&mut state.sources))),
                false => state.blocks.pop().map(Work::Tasks),
            };
            if work.is_some() {
                self.busy = true;
                state.busy += 1;
                return work;
            }
            if state.busy == 0 && state.sources.is_empty() {
                break;
            }
            self.pool.hungry.store(true, Relaxed);
            self.pool.changed.wait(&mut state);
        }
        None
    }
}

impl<Label> Drop for Seat<'_, Label> {
    fn drop(&mut self) {
        self.pool.state.lock().ended = true;
        self.pool.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::AtomicUsize;

    /// A task at depth `n` makes two at depth `n - 1`, and a source makes a task at depth 10.
    #[test]
    fn threads_end_together_once_all_work_is_done() {
        let pool = Pool::new(vec![(RootSource::Globals, ()), (RootSource::Threads, ())]);
        let leaves = AtomicUsize::new(0);
        let block = |depth: usize| vec![Task::reference(depth * 8, None, ())];
        let work = |is_vm_thread| {
            let mut seat = pool.seat(is_vm_thread);
            while let Some(work) = seat.take() {
                match work {
                    Work::Sources(sources) => {
                        seat.give(vec![block(10); sources.len()], &mut vec![])
                    }
                    Work::Tasks(tasks) if tasks[0].offset() == 0 => {
                        _ = leaves.fetch_add(1, Relaxed)
                    }
                    Work::Tasks(tasks) => {
                        seat.give(vec![block(tasks[0].offset() / 8 - 1); 2], &mut vec![])
                    }
                }
            }
        };
        std::thread::scope(|scope| {
            (0..4).for_each(|index| _ = scope.spawn(move || work(index == 3)))
        });

        assert_eq!(leaves.into_inner(), 2 << 10);
    }
}

#[cfg(all(test, feature = "loom"))]
mod model {
    use super::*;
    use loom::sync::Arc;

    /// A helper finds a source, which only the VM thread may read, and that makes two more tasks.
    #[test]
    fn each_task_is_done_once_and_no_thread_is_left_waiting() {
        fn work(pool: &Pool<()>, is_vm_thread: bool) -> usize {
            let block = |offset| vec![Task::reference(offset, None, ())];
            let (mut seat, mut done) = (pool.seat(is_vm_thread), 0);
            while let Some(work) = seat.take() {
                match work {
                    Work::Sources(sources) if sources[0].0 == RootSource::Globals => {
                        seat.give(vec![block(8)], &mut vec![]);
                    }
                    Work::Sources(_) => seat.give(vec![block(16), block(32)], &mut vec![]),
                    Work::Tasks(tasks) => {
                        done += tasks[0].offset();
                        let found = (tasks[0].offset() == 8).then_some((RootSource::Threads, ()));
                        seat.give(vec![], &mut Vec::from_iter(found));
                    }
                }
            }
            done
        }
        loom::model(|| {
            let pool = Arc::new(Pool::new(vec![(RootSource::Globals, ())]));
            let shared = pool.clone();
            let helper = loom::thread::spawn(move || work(&shared, false));
            assert_eq!(work(&pool, true) + helper.join().unwrap(), 8 + 16 + 32);
        });
    }
}
