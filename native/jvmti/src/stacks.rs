//! The names of stack frames, and the stacks of all threads.

use crate::env::{Capability, call};
use crate::handles::Handles;
use crate::{Jvmti, Result, frame};
use heapstats_analysis::{Frames, ThreadStack};
use jni::JNIEnv;
use jvmti_sys::{jvmtiFrameInfo, jvmtiStackInfo};
use rustc_hash::FxHashMap;
use std::ptr::null_mut;
use std::sync::Arc;

const THREAD_DEPTH: i32 = 48;
const MAX_THREADS: usize = 5000;
const MAX_NAMES: usize = 1 << 15;

/// Bits of a thread's state, each with its name. The first that is set decides.
const STATES: [(i32, &str); 3] = [(0x400, "BLOCKED"), (0x20, "TIMED_WAITING"), (0x10, "WAITING")];

/// Names that were asked for before. The JVM never gives a method's id to another method.
#[derive(Default)]
pub(crate) struct FrameNames(FxHashMap<(usize, i64), Arc<str>>);

impl FrameNames {
    /// `jvmti` must be able to get line numbers.
    pub(crate) fn of(&mut self, jvmti: Jvmti, jni: JNIEnv, frames: &[jvmtiFrameInfo]) -> Frames {
        if self.0.len() > MAX_NAMES {
            self.0.clear();
        }
        let named = |info: &jvmtiFrameInfo| {
            let known = self.0.entry((info.method.addr(), info.location));
            let name = || frame(jni, || name(jvmti, info)).unwrap_or("an unloaded method".into());
            known.or_insert_with(|| name().into()).clone()
        };
        frames.iter().map(named).collect()
    }
}

fn name(jvmti: Jvmti, info: &jvmtiFrameInfo) -> Result<String> {
    let method = jvmti.method_name(info.method)?;
    // SAFETY: the JVM checks a method's id; the function allocates the array.
    let lines = unsafe {
        jvmti.array(|length, items| call!(jvmti, GetLineNumberTable, info.method, length, items))
    };
    let earlier = lines.iter().flatten().filter(|line| line.start_location <= info.location);
    let line = earlier.max_by_key(|line| line.start_location);
    Ok(line.map_or(method.clone(), |line| format!("{method}:{}", line.line_number)))
}

/// The platform threads, from one safepoint, and how many there are. It needs no Java heap.
pub fn stacks(jvmti: Jvmti, jni: JNIEnv) -> Result<(Vec<ThreadStack>, usize)> {
    jvmti.acquire(&[Capability::LineNumbers])?;
    let mut all = Vec::new();
    let threads = Handles::collect(jni, || {
        let (mut first, mut count) = (null_mut::<jvmtiStackInfo>(), 0);
        // SAFETY: the function allocates the records and their frames in one piece, and there is
        // at least this thread.
        unsafe {
            call!(jvmti, GetAllStackTraces, THREAD_DEPTH, &mut first, &mut count)?;
            let infos = std::slice::from_raw_parts(first, count as usize);
            for info in infos.iter().take(MAX_THREADS) {
                let frames = (0..info.frame_count as usize).map(|at| *info.frame_buffer.add(at));
                all.push((info.state, frames.collect::<Vec<_>>()));
            }
            let threads = infos.iter().map(|info| info.thread).collect();
            call!(jvmti, Deallocate, first.cast()).map(|()| threads)
        }
    })?;
    let (mut names, mut stacks) = (FrameNames::default(), Vec::new());
    threads.each_of_first(MAX_THREADS, |thread| {
        let (state, frames) = &all[stacks.len()];
        stacks.push(ThreadStack {
            name: jvmti.thread_name(thread)?,
            state: STATES.iter().find(|it| state & it.0 != 0).map_or("RUNNABLE", |it| it.1),
            frames: names.of(jvmti, jni, frames),
        });
        Ok(())
    })?;
    Ok((stacks, threads.len()))
}
