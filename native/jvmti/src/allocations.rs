//! Remembers where sampled objects were allocated, for as long as they live.

use crate::env::{Capability, Event, call, check};
use crate::stacks::FrameNames;
use crate::{ClassTable, Error, Jvmti, Result, Weak};
use heapstats_analysis::{Frames, Id, Site, Tally};
use jni::JNIEnv;
use jni::sys::{self, jlong, jobject};
use jvmti_sys::{jvmtiEnv, jvmtiFrameInfo};
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::time::{Duration, Instant, SystemTime};

const DEPTH: usize = 16;
const MAX_SAMPLES: usize = 1 << 16;
const FIRST_PRUNING: usize = 1 << 10;
/// A sample takes some 30 µs, so past this rate only a share of the small ones is taken.
const SAMPLES_PER_SECOND: u64 = 150;
const PATIENCE: Duration = Duration::from_secs(1);
const MAX_SITES: usize = 256;
/// The place of that function in JVMTI's table, of which jvmti-sys knows only the part up to JDK 8.
const SET_HEAP_SAMPLING_INTERVAL: usize = 155;

/// An array this large may be all that a leak consists of, so its sample waits a moment for another.
const LARGE_BYTES: jlong = 1 << 20;
const PATIENCE_OF_LARGE: Duration = Duration::from_millis(20);

/// It is held across calls into the JVM, so an allocating thread only tries it, and drops its
/// sample if it is taken.
static SAMPLER: Mutex<Option<Sampler>> = Mutex::new(None);
/// The samples that have been asked for before. They have a lock of their own, which comes first, so
/// that sampling goes on while a profile reads them.
static SETTLED: Mutex<Vec<Sample>> = Mutex::new(Vec::new());

struct Sampler {
    jvmti: Jvmti,
    table: &'static ClassTable,
    users: usize,
    interval: u64,
    names: FrameNames,
    samples: Vec<Sample>,
    prune_at: usize,
    throttle: Throttle,
}

/// Lets one sample in `stride` through. Each second it sets the stride anew, from how many samples
/// the JVM has offered in the last.
struct Throttle {
    stride: u64,
    offered: u64,
    since: Instant,
}

impl Throttle {
    /// How many samples this one stands for, if it is to be taken.
    fn weight(&mut self) -> Option<u64> {
        self.offered += 1;
        let millis = self.since.elapsed().as_millis() as u64;
        if millis >= 1000 {
            let stride = (self.offered * 1000 / millis).div_ceil(SAMPLES_PER_SECOND).max(1);
            *self = Throttle { stride, offered: 0, since: Instant::now() };
        }
        self.offered.is_multiple_of(self.stride).then_some(self.stride)
    }
}

struct Sample {
    object: Weak,
    class: Id,
    bytes: u64,
    at: SystemTime,
    frames: Frames,
}

/// Samples about one object in each `interval` bytes, until each `start` has had its [`stop`].
///
/// # Safety
/// The JVM must be one that [samples allocations](crate::facts::Facts::samples_allocations).
pub unsafe fn start(table: &'static ClassTable, jni: JNIEnv, interval: u32) -> Result<()> {
    let mut guard = SAMPLER.lock();
    let sampler = match &mut *guard {
        Some(sampler) => sampler,
        none => none.insert(Sampler {
            jvmti: Jvmti::new(&jni.get_java_vm()?)?,
            table,
            users: 0,
            interval: 0,
            names: FrameNames::default(),
            samples: Vec::new(),
            prune_at: FIRST_PRUNING,
            throttle: Throttle { stride: 1, offered: 0, since: Instant::now() },
        }),
    };
    if sampler.users == 0 {
        let jvmti = sampler.jvmti;
        let capabilities = [Capability::SampledAllocations, Capability::LineNumbers];
        jvmti.acquire(&capabilities).map_err(|_| Error::NoSampling)?;
        // SAFETY: by this function's contract the table has that function; the callback has the
        // parameters of its event.
        unsafe {
            let functions =
                (*jvmti.raw()).cast::<unsafe extern "C" fn(*mut jvmtiEnv, u32) -> i32>();
            let set_interval = *functions.add(SET_HEAP_SAMPLING_INTERVAL);
            check("SetHeapSamplingInterval", set_interval(jvmti.raw(), interval))?;
            jvmti.set_callbacks(&[(Event::SampledObjectAlloc, on_sample as _)])?;
        }
        jvmti.enable(Event::SampledObjectAlloc)?;
        sampler.interval = interval.into();
    }
    sampler.users += 1;
    Ok(())
}

/// Undoes one [`start`]. The last one frees the samples,
/// and leaves the sampling to other agents.
pub fn stop(jni: JNIEnv) -> Result<()> {
    let (mut settled, mut guard) = (SETTLED.lock(), SAMPLER.lock());
    let Some(sampler) = guard.as_mut().filter(|sampler| sampler.users > 0) else { return Ok(()) };
    sampler.users -= 1;
    if sampler.users > 0 {
        return Ok(());
    }
    let all = [&mut *settled, &mut sampler.samples].into_iter().flat_map(std::mem::take);
    all.for_each(|it| it.object.delete(jni));
    sampler.names = FrameNames::default();
    sampler.jvmti.notify(Event::SampledObjectAlloc, false)?;
    sampler.jvmti.relinquish(Capability::SampledAllocations)
}

/// The samples whose objects have not been freed. None is deleted while this lives.
pub struct Samples(Option<MutexGuard<'static, Vec<Sample>>>);

impl Samples {
    /// Waits for another holder, and for a sample that is being taken. If that takes long, as when its
    /// thread has run out of memory, it does without those.
    pub fn hold(jni: JNIEnv) -> Samples {
        let mut settled = SETTLED.try_lock_for(PATIENCE);
        if let Some(settled) = &mut settled {
            if let Some(Some(sampler)) = SAMPLER.try_lock_for(PATIENCE).as_deref_mut() {
                settled.append(&mut sampler.samples);
            }
            prune(settled, jni);
        }
        Samples(settled)
    }

    fn iter(&self) -> impl Iterator<Item = &Sample> {
        self.0.iter().flat_map(|samples| samples.iter())
    }

    /// Their objects.
    pub fn objects(&self) -> Vec<&Weak> {
        self.iter().map(|sample| &sample.object).collect()
    }

    /// Where the objects came from that have a path, most bytes first. `paths` is in the order of
    /// [`Samples::objects`].
    pub fn sites_by_path(&self, paths: &[Option<u32>]) -> Vec<Site> {
        merge(self.iter().zip(paths).filter_map(|(sample, &path)| Some((sample, path?))))
    }

    /// Likewise for the objects of `classes` that were made `during` that time.
    pub fn sites_of(&self, classes: &[Id], during: Range<SystemTime>) -> Vec<Site> {
        let is_asked = |it: &&Sample| during.contains(&it.at) && classes.contains(&it.class);
        merge(self.iter().filter(is_asked).map(|sample| (sample, 0)))
    }
}

fn merge<'s>(samples: impl Iterator<Item = (&'s Sample, u32)>) -> Vec<Site> {
    let mut tallies = FxHashMap::<_, Tally>::default();
    for (sample, path) in samples {
        *tallies.entry((sample.class, path, sample.frames.clone())).or_default() +=
            Tally { count: 1, bytes: sample.bytes };
    }
    let site = |((class, path, frames), tally)| Site { class, path, frames, tally };
    let mut sites: Vec<_> = tallies.into_iter().map(site).collect();
    sites.sort_unstable_by_key(|site| Reverse(site.tally.bytes));
    sites.truncate(MAX_SITES);
    sites
}

/// Drops the samples of freed objects, and past the limit the oldest.
fn prune(samples: &mut Vec<Sample>, jni: JNIEnv) {
    let freed = samples.extract_if(.., |sample| sample.object.is_cleared(jni));
    freed.for_each(|sample| sample.object.delete(jni));
    let surplus = samples.len().saturating_sub(MAX_SAMPLES / 2);
    samples.drain(..surplus).for_each(|sample| sample.object.delete(jni));
}

impl Sampler {
    fn add(&mut self, jni: JNIEnv, object: jobject, class: jobject, size: u64) -> Result<()> {
        let weight = if size >= self.interval { Some(1) } else { self.throttle.weight() };
        let Some(weight) = weight else { return Ok(()) };
        let Some(class) = self.table.id_of_class(jni, class.into())? else { return Ok(()) };
        let mut frames = [jvmtiFrameInfo { method: null_mut(), location: 0 }; DEPTH];
        let (room, mut depth) = (frames.as_mut_ptr(), 0);
        // SAFETY: a null thread is this one, and there is room for that many frames.
        unsafe { call!(self.jvmti, GetStackTrace, null_mut(), 0, DEPTH as i32, room, &mut depth) }?;
        // Named at once: only while they are on the stack are the methods sure to exist.
        let frames = self.names.of(self.jvmti, jni, &frames[..depth as usize]);
        // The chance that an object is sampled rises with its size.
        let chance = -(-(size as f64) / self.interval as f64).exp_m1();
        let (bytes, at) = (weight * (size as f64 / chance) as u64, SystemTime::now());
        self.samples.push(Sample {
            object: Weak::new(jni, object.into())?,
            class,
            bytes,
            at,
            frames,
        });
        if self.samples.len() >= self.prune_at {
            prune(&mut self.samples, jni);
            self.prune_at = FIRST_PRUNING.max(2 * self.samples.len());
        }
        Ok(())
    }
}

unsafe extern "C" fn on_sample(
    _: *mut jvmtiEnv,
    jni: *mut sys::JNIEnv,
    _thread: jobject,
    object: jobject,
    class: jobject,
    size: jlong,
) {
    // A failure costs one sample.
    let _ = catch_unwind(AssertUnwindSafe(|| {
        // SAFETY: the JVM passes this thread's environment.
        let jni = unsafe { JNIEnv::from_raw(jni) }.ok()?;
        let patience = if size >= LARGE_BYTES { PATIENCE_OF_LARGE } else { Duration::ZERO };
        let mut guard = SAMPLER.try_lock_for(patience)?;
        let sampler = guard.as_mut().filter(|it| it.users > 0)?;
        // The JVM may be making an exception's parts, and JNI must then be left alone.
        jni.exception_check().ok().filter(|is_thrown| !is_thrown)?;
        sampler.add(jni, object, class, size as u64).ok()
    }));
}
