//! The start, the engines and snapshots.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, Error, guard};
    use crate::runtime::Runtime;
    use crate::snapshots::{self, Options};
    use crate::{cycles, entry};
    use heapstats_analysis::{Id, Scope};
    use heapstats_hotspot::Direct;
    use heapstats_jvmti::facts::Release;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;
    use std::time::Duration;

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
                    (boundary::text(env, version)?, Release::new(release as u32)),
                    log_level as usize,
                    &boundary::text(env, log_file)?,
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyUntested<'env>(env: &JNIEnv<'env>, release: i32) -> JObject<'env> {
            guard(env, JObject::null(), || {
                entry::reason(env, Direct::check_tested(Release::new(release as u32)))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn proveDirect<'env>(env: &JNIEnv<'env>, for_graphs: bool, _lie: bool) {
            guard(env, (), || Ok(Runtime::get()?.prove_direct(*env, for_graphs)?))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyNotDirect<'env>(
            env: &JNIEnv<'env>,
            for_graphs: bool,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || match for_graphs {
                true => entry::reason(env, Runtime::get()?.engines.copier.get()),
                false => entry::reason(env, Runtime::get()?.engines.direct.get()),
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn runId<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || Ok(*env.new_string(&Runtime::get()?.jvm.run_id)?))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn collector<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || Ok(*env.new_string(&Runtime::get()?.jvm.collector)?))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn snapshot<'env>(
            env: &JNIEnv<'env>,
            scope: i32,
            references: bool,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, request) = (Runtime::get()?, entry::request(env, request)?);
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
                snapshots::LATEST
                    .get()
                    .map_or(Ok(JObject::null()), |latest| boundary::bytes(env, &latest))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn latestMillis<'env>(env: &JNIEnv<'env>) -> i64 {
            guard(env, 0, || Ok(snapshots::LATEST.millis()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn latestLiveMillis<'env>(env: &JNIEnv<'env>) -> i64 {
            guard(env, 0, || Ok(snapshots::LATEST_LIVE.millis()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn pauses<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (count, time) = crate::pauses::totals();
                boundary::longs(env, &[count as i64, time.as_nanos() as i64])
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn probeHooks<'env>(
            env: &JNIEnv<'env>,
            release: i32,
            canary: JObject<'env>,
            _lie: bool,
        ) {
            guard(env, (), || {
                let runtime = Runtime::get()?;
                runtime.engines.probe_hooks(
                    &runtime.table.survey(*env),
                    Release::new(release as u32),
                    canary,
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyNotHooks<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || entry::reason(env, Runtime::get()?.engines.hooks()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn countsLiveByHook<'env>(env: &JNIEnv<'env>) -> bool {
            guard(env, false, || Ok(Runtime::get()?.facts.leaves_live_counts_to_hooks()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn openCycles<'env>(
            env: &JNIEnv<'env>,
            references: bool,
            request: JObject<'env>,
        ) -> i64 {
            guard(env, 0, || {
                Ok(Runtime::get()?.subscribe(*env, references, &entry::request(env, request)?)?.0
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
                Runtime::get()?.next_cycle_as_bytes(*env, Id(queue as u64), references)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn allowPauses<'env>(env: &JNIEnv<'env>, queue: i64, nanos: i64) -> i64 {
            guard(env, 0, || {
                let (hooks, _) = Runtime::get()?.engines.probed_hooks().map_err(Error::NoHooks)?;
                let allowance = Duration::from_nanos(nanos as u64);
                Ok(cycles::allow(hooks, Id(queue as u64), allowance).as_nanos() as i64)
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
    }
}
