//! Shares work among the threads of the current [`Space`]. The results do not depend on how many
//! there are.

use super::Space;
use parking_lot::Mutex;
use std::thread;

/// Gives each of `items` to `work`, and returns the results in the order of the items. If the system
/// refuses a thread, the rest do its share.
pub fn in_parallel<T: Send, R: Send, All: FromIterator<R>>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> All {
    let items = Vec::from_iter(items);
    let Some(space) = Space::current() else { return items.into_iter().map(work).collect() };
    let workers = space.threads().min(items.len()).max(1);
    let space = space.shared_by(workers);
    let left = Mutex::new(items.into_iter().enumerate());
    let share = || {
        let next = || left.lock().next();
        Vec::from_iter(std::iter::from_fn(next).map(|(position, item)| (position, work(item))))
    };
    let mut results = thread::scope(|scope| {
        let start = |_| {
            let builder = thread::Builder::new().name("heapstats-graph".into());
            builder.spawn_scoped(scope, || space.enter(share)).ok()
        };
        let helpers = Vec::from_iter((1..workers).map_while(start));
        let mut results = space.enter(share);
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
        }
        results
    });
    results.sort_unstable_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// As [`in_parallel`], for two different jobs.
pub(super) fn both<A: Send, B: Send>(
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut first, mut second) = (None, None);
    let jobs: [Box<dyn FnOnce() + Send>; 2] =
        [Box::new(|| first = Some(one())), Box::new(|| second = Some(other()))];
    in_parallel::<_, _, ()>(jobs, |job| job());
    first.zip(second).expect("both jobs have run")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;

    #[test]
    fn the_threads_of_a_space_work_at_once_and_the_results_keep_their_order() {
        let meeting = Barrier::new(3);
        let work = |item: usize| {
            meeting.wait();
            (item, Space::current().unwrap().threads())
        };
        let results: Vec<_> = Space::new(0, 6, |_| None).enter(|| in_parallel(0..3, work));

        assert_eq!(results, [(0, 2), (1, 2), (2, 2)]);
    }

    #[test]
    fn outside_of_a_space_no_thread_is_started() {
        let id = || thread::current().id();
        assert_eq!(both(id, id), (id(), id()));
    }
}
