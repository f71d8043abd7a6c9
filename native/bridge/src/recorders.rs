//! The recordings that are being written, and how the run ends for them.

use crate::boundary::{Error, Result};
use crate::engines::Request;
use crate::exhaustion;
use crate::runtime::Runtime;
use heapstats_analysis::Id;
use heapstats_format::{Encoded, RunState};
use heapstats_recording::Writer;
use jni::JNIEnv;
use parking_lot::{Mutex, MutexGuard};
use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// How long a JVM that is ending waits for a write that is under way.
const PATIENCE: Duration = Duration::from_secs(1);

/// Neither this lock nor a writer's is ever held across a call into the JVM.
static RECORDERS: Mutex<BTreeMap<Id, Arc<Recorder>>> = Mutex::new(BTreeMap::new());

/// The last one that was closed just after an exhaustion. A shutdown hook closes a monitor before
/// the exit status tells whether the JVM has died of that.
static UNDECIDED: Mutex<Option<Arc<Recorder>>> = Mutex::new(None);

/// Keeps arming and disarming in the order of the changes to `RECORDERS`.
static SWITCHING: Mutex<()> = Mutex::new(());

/// The threads that are in the JVM's own reaction to an exhaustion, which may end the process.
static REACTING: Mutex<usize> = Mutex::new(0);

static PROCESS: OnceLock<u32> = OnceLock::new();

pub(crate) struct Recorder {
    writer: Mutex<Writer>,
    /// How the report of an exhaustion is to look at the heap.
    pub(crate) request: Request,
    pub(crate) profiles: Mutex<Profiles>,
    pub(crate) saves_graphs: bool,
}

/// What is to be recorded, and where.
pub(crate) struct Plan {
    pub(crate) folder: PathBuf,
    pub(crate) limit: u64,
    /// Whether the incident of an exhaustion gets a graph file.
    pub(crate) saves_graphs: bool,
}

/// The profiles of a monitor's that its incidents get.
#[derive(Clone, Default)]
pub(crate) struct Profiles {
    pub(crate) latest: Option<Arc<Encoded>>,
    /// The one to compare the latest with.
    pub(crate) before_latest: Option<Arc<Encoded>>,
    /// The one to compare a new profile with.
    pub(crate) before_next: Option<Arc<Encoded>>,
}

impl Recorder {
    pub(crate) fn write<T>(&self, write: impl FnOnce(&mut Writer) -> io::Result<T>) -> Result<T> {
        write(&mut self.writer.lock()).map_err(Error::Io)
    }

    fn set_state(&self, state: RunState) {
        self.writer.try_lock_for(PATIENCE).map(|mut writer| writer.set_state(state));
    }
}

/// A recorder that has no profile to compare an exhaustion's with takes this one, unless it has too
/// many `paths`. The heap may fill before the monitor's thread has room to hand over its first.
pub(crate) fn offer_baseline(paths: usize, profile: Option<Arc<Encoded>>) {
    for recorder in all().iter().filter(|_| paths <= crate::incidents::PROFILE_PATHS) {
        let before_next = &mut recorder.profiles.lock().before_next;
        *before_next = before_next.take().or(profile.clone());
    }
}

/// From now on an exhaustion is recorded in `folder`. It makes no file yet.
pub(crate) fn open(
    jni: JNIEnv,
    Plan { folder, limit, saves_graphs }: Plan,
    request: Request,
    may_hook: bool,
) -> Result<Id> {
    let (runtime, _alone) = (Runtime::get()?, SWITCHING.lock());
    exhaustion::arm(runtime, jni, may_hook)?;
    PROCESS.get_or_init(|| {
        register_exit_handler();
        std::process::id()
    });
    let (id, writer) = (runtime.table.fresh_id(), Writer::new(folder, runtime.jvm.clone(), limit));
    let recorder =
        Recorder { writer: Mutex::new(writer), request, profiles: Mutex::default(), saves_graphs };
    RECORDERS.lock().insert(id, Arc::new(recorder));
    Ok(id)
}

pub(crate) fn close(id: Id) -> Result<()> {
    let _alone = SWITCHING.lock();
    let Some(recorder) = RECORDERS.lock().remove(&id) else { return Ok(()) };
    recorder.set_state(RunState::CLOSED);
    if exhaustion::was_recent() {
        *UNDECIDED.lock() = Some(recorder);
    }
    if all().is_empty() { exhaustion::disarm() } else { Ok(()) }
}

/// Java makes no call after `close`.
pub(crate) fn get(id: i64) -> Arc<Recorder> {
    RECORDERS.lock().get(&Id(id as u64)).expect("an open recorder").clone()
}

pub(crate) fn all() -> Vec<Arc<Recorder>> {
    RECORDERS.lock().values().cloned().collect()
}

/// Runs `react`, which may end the process with no further chance to write. If it does, the
/// recordings say that the run has ended by exhaustion.
pub(crate) fn dying_in(react: impl FnOnce()) {
    let mut count = REACTING.lock();
    if *count == 0 {
        all().iter().for_each(|recorder| recorder.set_state(RunState::EXHAUSTED));
    }
    *count += 1;
    MutexGuard::unlocked(&mut count, react);
    *count -= 1;
    if *count == 0 {
        all().iter().for_each(|recorder| recorder.set_state(RunState::OPEN));
    }
}

/// `status` is `None` where the C library does not tell it.
fn on_exit(status: Option<i32>) {
    // A child that a library has forked runs this handler too.
    if PROCESS.get() != Some(&std::process::id())
        || REACTING.try_lock_for(PATIENCE).is_none_or(|count| *count > 0)
    {
        return;
    }
    // Above 128 it stands for a signal, with which somebody has asked the JVM to stop.
    let has_failed = status.is_none_or(|status| (1..=128).contains(&(status & 0xff)));
    let is_exhausted = has_failed && exhaustion::was_recent();
    let state = if is_exhausted { RunState::EXHAUSTED } else { RunState::CLOSED };
    let undecided = UNDECIDED.lock().take().filter(|_| is_exhausted);
    all().into_iter().chain(undecided).for_each(|recorder| recorder.set_state(state));
}

fn register_exit_handler() {
    heapstats_platform::at_exit(|status| _ = std::panic::catch_unwind(|| on_exit(status)));
}
