//! The native methods of `io.heapstats.internal.Native`, which documents them.

// The macro's output repeats every parameter, and has no docs.
#![allow(missing_docs, clippy::too_many_arguments, clippy::needless_lifetimes)]

use crate::boundary::Result;
use crate::engines::{Request, Wanted};
use heapstats_hotspot::{Canaries, Unsupported};
use jni::JNIEnv;
use jni::objects::JObject;
use std::time::Duration;

/// Reads what `Core.request` wrote.
fn request(jni: &JNIEnv, numbers: JObject) -> Result<Request> {
    let mut values = [0; 6];
    jni.get_long_array_region(*numbers, 0, &mut values)?;
    let [engine, threads, memory, deadline, cycle_deadline, inject_panic] = values;
    Ok(Request {
        engine: [Wanted::Portable, Wanted::Direct, Wanted::Hook]
            .get(engine as usize)
            .copied()
            .unwrap_or(Wanted::Best),
        threads: threads as usize,
        memory: memory as usize,
        deadline: Duration::from_nanos(deadline as u64),
        cycle_deadline: Duration::from_nanos(cycle_deadline as u64),
        inject_panic: inject_panic != 0,
    })
}

fn canaries<'j>(
    jni: &JNIEnv<'j>,
    target: JObject<'j>,
    objects: JObject,
    holds: JObject,
) -> Result<Canaries<'j>> {
    let mut counts = vec![0; jni.get_array_length(*holds)? as usize];
    jni.get_int_array_region(*holds, 0, &mut counts)?;
    let canary =
        |(index, holds)| Ok((jni.get_object_array_element(*objects, index)?, holds as usize));
    Ok(Canaries { target, objects: (0..).zip(counts).map(canary).collect::<Result<_>>()? })
}

/// Null if there is none.
fn reason<'j, T>(
    jni: &JNIEnv<'j>,
    outcome: std::result::Result<T, Unsupported>,
) -> Result<JObject<'j>> {
    outcome.err().map_or(Ok(JObject::null()), |reason| Ok(*jni.new_string(reason.0)?))
}

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, guard};
    use crate::runtime::Runtime;
    use crate::snapshots::{self, Options};
    use crate::{classes, cycles, objects};
    use heapstats_analysis::{Id, Scope};
    use heapstats_format::encode_classes;
    use heapstats_hotspot::Direct;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;

    #[package(io.heapstats.internal)]
    pub struct Native;

    impl Native {
        #[call_type(unchecked)]
        pub extern "jni" fn start<'env>(
            env: &JNIEnv<'env>,
            version: JObject<'env>,
            release: i32,
            log_level: i32,
            log_file: JObject<'env>,
        ) {
            guard(env, (), || {
                Runtime::start(
                    *env,
                    (boundary::text(env, version)?, release as u32),
                    log_level as usize,
                    &boundary::text(env, log_file)?,
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyUntested<'env>(env: &JNIEnv<'env>, release: i32) -> JObject<'env> {
            guard(env, JObject::null(), || super::reason(env, Direct::check_tested(release as u32)))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn proveDirect<'env>(
            env: &JNIEnv<'env>,
            release: i32,
            target: JObject<'env>,
            objects: JObject<'env>,
            holds: JObject<'env>,
        ) {
            guard(env, (), || {
                let (runtime, canaries) =
                    (Runtime::get()?, super::canaries(env, target, objects, holds)?);
                runtime.engines.prove(&runtime.table.survey(*env), release as u32, &canaries);
                Ok(())
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyNotDirect<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || super::reason(env, Runtime::get()?.engines.direct()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn runId<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || Ok(*env.new_string(&Runtime::get()?.jvm.run_id)?))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn snapshot<'env>(
            env: &JNIEnv<'env>,
            scope: i32,
            references: bool,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, request) = (Runtime::get()?, super::request(env, request)?);
                let scope = [Scope::Live, Scope::All, Scope::Marked][scope as usize];
                boundary::bytes(
                    env,
                    &*runtime.snapshot(*env, Options { scope, references }, &request)?,
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn latest<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || {
                snapshots::latest()
                    .map_or(Ok(JObject::null()), |latest| boundary::bytes(env, &latest))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn probeHooks<'env>(
            env: &JNIEnv<'env>,
            release: i32,
            canary: JObject<'env>,
            lie: bool,
        ) {
            guard(env, (), || {
                let runtime = Runtime::get()?;
                runtime.engines.probe_hooks(
                    &runtime.table.survey(*env),
                    release as u32,
                    canary,
                    lie,
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyNotHooks<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || super::reason(env, Runtime::get()?.engines.hooks()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn countsLiveByHook<'env>(env: &JNIEnv<'env>) -> bool {
            guard(env, false, || Ok(Runtime::get()?.counts_live_by_hook()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn openCycles<'env>(
            env: &JNIEnv<'env>,
            references: bool,
            request: JObject<'env>,
        ) -> i64 {
            guard(env, 0, || {
                Ok(Runtime::get()?.subscribe(*env, references, &super::request(env, request)?)?.0
                    as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn awaitCycle<'env>(
            env: &JNIEnv<'env>,
            queue: i64,
            references: bool,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                Ok(Runtime::get()?
                    .next_cycle(*env, Id(queue as u64), references)?
                    .unwrap_or(JObject::null()))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn droppedCycles<'env>(env: &JNIEnv<'env>, queue: i64) -> i64 {
            guard(env, 0, || Ok(cycles::dropped(Id(queue as u64), 0) as i64))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn closeCycles<'env>(env: &JNIEnv<'env>, queue: i64) {
            guard(env, (), || {
                let hooks = Runtime::get()?.engines.probed_hooks();
                hooks.into_iter().for_each(|(hooks, _)| cycles::close(hooks, Id(queue as u64)));
                Ok(())
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn idOf<'env>(env: &JNIEnv<'env>, mirror: JObject<'env>) -> i64 {
            guard(env, 0, || Ok(Runtime::get()?.table.id_of(mirror)?.map_or(-1, |id| id.0 as i64)))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn openQueue<'env>(
            env: &JNIEnv<'env>,
            owner: JObject<'env>,
            awaited: bool,
        ) -> i64 {
            guard(env, 0, || {
                let table = Runtime::get()?.table;
                if awaited {
                    table.push_unloads()?;
                }
                Ok(table.open_queue(*env, owner)?.0 as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn closeQueue<'env>(env: &JNIEnv<'env>, queue: i64) {
            guard(env, (), || {
                Runtime::get().map(|runtime| runtime.table.close_queue(Id(queue as u64)))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn awaitUnload<'env>(env: &JNIEnv<'env>, queue: i64) {
            guard(env, (), || {
                Runtime::get()?.table.queue(Id(queue as u64)).inspect(|queue| queue.wait());
                Ok(())
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn drain<'env>(env: &JNIEnv<'env>, queue: i64) -> JObject<'env> {
            guard(env, JObject::null(), || {
                classes::drain(env, Runtime::get()?.flushed_queue(*env, Id(queue as u64)))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn unloadedCount<'env>(env: &JNIEnv<'env>, queue: i64) -> i64 {
            guard(env, 0, || {
                Ok(Runtime::get()?
                    .flushed_queue(*env, Id(queue as u64))
                    .map_or(0, |queue| queue.total() as i64))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn droppedCount<'env>(env: &JNIEnv<'env>, queue: i64) -> i64 {
            guard(env, 0, || {
                Ok(Runtime::get()?
                    .flushed_queue(*env, Id(queue as u64))
                    .map_or(0, |queue| queue.dropped() as i64))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn unloadedSubclassCount<'env>(
            env: &JNIEnv<'env>,
            queue: i64,
            name: JObject<'env>,
        ) -> i64 {
            guard(env, 0, || {
                let name = boundary::text(env, name)?;
                Ok(Runtime::get()?.unloaded_subclass_count(*env, Id(queue as u64), &name)? as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn loaded<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || Runtime::get()?.loaded(*env))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn loaders<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let table = Runtime::get()?.table;
                table.flush(*env);
                boundary::bytes(env, &encode_classes(&[], &table.loaders()))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn loader<'env>(
            env: &JNIEnv<'env>,
            loader: JObject<'env>,
            label: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let record = Runtime::get()?.table.loader(*env, loader)?;
                if !label.is_null() {
                    record.label(&boundary::text(env, label)?);
                }
                boundary::bytes(env, &encode_classes(&[], &[record]))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn subclassesOfId<'env>(env: &JNIEnv<'env>, base: i64) -> JObject<'env> {
            guard(env, JObject::null(), || {
                Runtime::get()?.subclasses(*env, |class| class.id == Id(base as u64))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn subclassesOfName<'env>(
            env: &JNIEnv<'env>,
            base: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let base = boundary::text(env, base)?;
                Runtime::get()?.subclasses(*env, |class| *class.name == base)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn openTracker<'env>(env: &JNIEnv<'env>, owner: JObject<'env>) -> i64 {
            guard(
                env,
                0,
                || Ok(objects::open(&Runtime::get()?.table.survey(*env), owner)?.0 as i64),
            )
        }

        #[call_type(unchecked)]
        pub extern "jni" fn closeTracker<'env>(env: &JNIEnv<'env>, tracker: i64) {
            guard(env, (), || {
                objects::close(&Runtime::get()?.table.survey(*env), Id(tracker as u64))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn track<'env>(env: &JNIEnv<'env>, tracker: i64, object: JObject<'env>) {
            guard(env, (), || {
                objects::track(&Runtime::get()?.table.survey(*env), Id(tracker as u64), object)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn census<'env>(
            env: &JNIEnv<'env>,
            tracker: i64,
            request: JObject<'env>,
            states: JObject<'env>,
            totals: JObject<'env>,
        ) {
            guard(env, (), || {
                let (runtime, request) = (Runtime::get()?, super::request(env, request)?);
                let survey = runtime.table.survey(*env);
                let (others, pause, engine) =
                    objects::census(runtime, &survey, Id(tracker as u64), &request, states)?;
                Ok(env.set_long_array_region(
                    *totals,
                    0,
                    &[others as i64, pause as i64, engine as i64],
                )?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn forgetFreed<'env>(
            env: &JNIEnv<'env>,
            tracker: i64,
            states: JObject<'env>,
        ) {
            guard(env, (), || {
                objects::forget_freed(
                    &Runtime::get()?.table.survey(*env),
                    Id(tracker as u64),
                    states,
                )
            })
        }
    }
}
