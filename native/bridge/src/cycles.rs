//! Hands the collector's counts to subscriptions and to callers who wait for one.

use crate::boundary::{Error, Result};
use crate::calls::FailureKind;
use heapstats_analysis::{Counts, Histogram, Id, References};
use heapstats_hotspot::{Analysis, Demand, Failure, Hooks, Limits, Marked, Outcome, Unsupported};
use heapstats_jvmti::Survey;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A queued count takes some hundred KB.
const QUEUE_CAPACITY: usize = 16;
/// How soon a request that the collector ignored is made again.
const PATIENCE: Duration = Duration::from_millis(20);

/// The collector's threads take this lock, so it is never held across a call into the JVM.
static STATE: Mutex<State> =
    Mutex::new(State { consumers: BTreeMap::new(), limits: None, off: None });
static CHANGED: Condvar = Condvar::new();

struct State {
    consumers: BTreeMap<Id, Consumer>,
    /// Those of the latest consumer.
    limits: Option<Limits>,
    /// Why the hooks have been switched off.
    off: Option<Unsupported>,
}

struct Consumer {
    references: bool,
    /// It takes only cycles with a higher number.
    after: u64,
    /// A caller, who wants one count, and the reason if there is none.
    is_waiting: bool,
    queue: VecDeque<std::result::Result<Arc<Shared>, (FailureKind, String)>>,
    dropped: u64,
    /// What counts may still add to the collector's pauses for its sake, and what they have added
    /// since that was set.
    allowance: Duration,
    spent: Duration,
}

/// One cycle's count. Whoever takes it first joins it to the class table.
pub(crate) struct Shared(Mutex<(Box<Marked>, Option<Counts>)>);

/// Objects that are live in every cycle, which each count must have right.
#[derive(Clone, Copy)]
pub(crate) struct Canary {
    pub(crate) class: Id,
    pub(crate) bytes: u64,
}

impl Shared {
    pub(crate) fn with<T>(
        &self,
        survey: &Survey,
        canary: Canary,
        read: impl FnOnce(&Marked, &Counts) -> T,
    ) -> Result<T> {
        let (marked, counts) = &mut *self.0.lock();
        if let Some(result) = marked.take_result(survey) {
            *counts = Some(result?);
        }
        let counts = counts.as_ref().ok_or_else(|| {
            Error::Stated(FailureKind::UNEXPECTED, "This cycle's count was lost.".into())
        })?;
        let mut rows = counts.classes.iter();
        if !rows.any(|row| {
            row.class.id == canary.class && row.tally.bytes == row.tally.count * canary.bytes
        }) {
            return Err(Error::NoHooks(switch_off(Failure::Doubt(
                "a canary is missing or has the wrong size.",
            ))));
        }
        Ok(read(marked, counts))
    }
}

fn switch_off(doubt: Failure) -> Unsupported {
    let reason = Unsupported::doubted(doubt);
    log::warn!("The GC_HOOK engine is off from now on. {reason}");
    STATE.lock().off = Some(reason.clone());
    CHANGED.notify_all();
    reason
}

pub(crate) fn why_off() -> Option<Unsupported> {
    STATE.lock().off.clone()
}

/// Runs on a thread of the collector.
pub(crate) fn sink(outcome: Outcome) {
    let pause = match &outcome {
        Outcome::Counted(marked) => marked.added_pause,
        Outcome::Skipped(Duration::ZERO) => Duration::ZERO,
        Outcome::Skipped(pause) => {
            crate::pauses::add(*pause);
            *pause
        }
        Outcome::Failed(_) => Duration::ZERO,
    };
    let (item, number, references) = match outcome {
        Outcome::Failed(doubt @ Failure::Doubt(_)) => return drop(switch_off(doubt)),
        Outcome::Failed(failure) => {
            let error = Error::Walk(failure);
            (Some(Err((error.kind(), error.to_string()))), u64::MAX, true)
        }
        Outcome::Skipped(_) => (None, u64::MAX, true),
        Outcome::Counted(marked) => {
            let (number, references) = (marked.number, marked.analysis.wants_references);
            (Some(Ok(Arc::new(Shared(Mutex::new((marked, None)))))), number, references)
        }
    };
    let mut state = STATE.lock();
    let suits =
        |consumer: &&mut Consumer| number > consumer.after && (references || !consumer.references);
    for consumer in state.consumers.values_mut().filter(suits) {
        consumer.allowance = consumer.allowance.saturating_sub(pause);
        consumer.spent += pause;
        let item = item.clone().filter(|item| item.is_ok() || consumer.is_waiting);
        consumer.dropped += u64::from(item.is_none());
        consumer.queue.extend(item);
        if consumer.queue.len() > QUEUE_CAPACITY {
            consumer.queue.pop_front();
            consumer.dropped += 1;
        }
    }
    CHANGED.notify_all();
}

impl State {
    fn update(&self, hooks: &Hooks) {
        let any = |has: fn(&Consumer) -> bool| self.consumers.values().any(has);
        let limits = self.limits.filter(|_| any(|_| true) && self.off.is_none());
        let analysis = match any(|one| one.references) {
            true => Analysis::of::<References>(),
            false => Analysis::of::<Histogram>(),
        };
        let awaited = any(|one| one.is_waiting);
        let allowance = self.consumers.values().map(|one| one.allowance).max().unwrap_or_default();
        hooks.demand(limits.map(|limits| Demand { analysis, awaited, allowance, limits }));
    }
}

pub(crate) fn open(
    hooks: &Hooks,
    id: Id,
    references: bool,
    is_waiting: bool,
    limits: Limits,
) -> u64 {
    let mut state = STATE.lock();
    let consumer = Consumer {
        references,
        after: u64::MAX,
        is_waiting,
        queue: VecDeque::new(),
        dropped: 0,
        allowance: Duration::MAX,
        spent: Duration::ZERO,
    };
    state.consumers.insert(id, consumer);
    state.limits = Some(limits);
    state.update(hooks);
    // Read after the update, so that each cycle with a higher number counts what is wanted.
    let after = hooks.begun();
    state.consumers.entry(id).and_modify(|consumer| consumer.after = after);
    after
}

/// Limits what counts may add to the collector's pauses for this subscription from now on, and
/// returns what they have added since the last call.
pub(crate) fn allow(hooks: &Hooks, id: Id, allowance: Duration) -> Duration {
    let mut state = STATE.lock();
    let Some(consumer) = state.consumers.get_mut(&id) else { return Duration::ZERO };
    consumer.allowance = allowance;
    let spent = std::mem::take(&mut consumer.spent);
    state.update(hooks);
    spent
}

pub(crate) fn close(hooks: &Hooks, id: Id) {
    let mut state = STATE.lock();
    state.consumers.remove(&id);
    state.update(hooks);
    CHANGED.notify_all();
}

/// Counts `more` snapshots as dropped, and returns how many that makes.
pub(crate) fn dropped(id: Id, more: u64) -> u64 {
    STATE.lock().consumers.get_mut(&id).map_or(0, |consumer| {
        consumer.dropped += more;
        consumer.dropped
    })
}

/// Waits for a subscription's next count. `None` after `patience`, once it is closed, or if the
/// hooks are off.
pub(crate) fn next(hooks: &Hooks, id: Id, patience: Duration) -> Option<Arc<Shared>> {
    let mut state = STATE.lock();
    while state.off.is_none() {
        if let Some(item) = state.consumers.get_mut(&id)?.queue.pop_front() {
            return item.ok();
        }
        (!CHANGED.wait_for(&mut state, patience).timed_out()).then_some(())?;
    }
    state.update(hooks);
    None
}

/// Asks for a cycle that begins after this call, and waits for its count.
pub(crate) fn request(
    hooks: &Hooks,
    id: Id,
    references: bool,
    limits: Limits,
    deadline: Duration,
) -> Result<Arc<Shared>> {
    let after = open(hooks, id, references, true, limits);
    let result = await_count(hooks, id, after, deadline);
    close(hooks, id);
    result
}

fn await_count(hooks: &Hooks, id: Id, after: u64, deadline: Duration) -> Result<Arc<Shared>> {
    /// One caller asks for all, so that they share the cycle.
    static ASKING: Mutex<()> = Mutex::new(());
    let start = Instant::now();
    let mut state = STATE.lock();
    let mut asked = false;
    loop {
        if let Some(reason) = &state.off {
            return Err(Error::NoHooks(reason.clone()));
        }
        if let Some(item) = state.consumers.get_mut(&id).and_then(|own| own.queue.pop_front()) {
            return item.map_err(|(kind, text)| Error::Stated(kind, text));
        }
        if start.elapsed() > deadline {
            return Err(Error::NoCycle(deadline));
        }
        let asking =
            (!asked && !hooks.is_counting_after(after)).then(|| ASKING.try_lock()).flatten();
        asked = asking.is_some();
        match asking {
            Some(_alone) => MutexGuard::unlocked(&mut state, || hooks.request_cycle())?,
            None => drop(CHANGED.wait_for(&mut state, PATIENCE)),
        }
    }
}
