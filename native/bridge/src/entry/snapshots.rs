//! The start, the engines and snapshots.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, Error, guard};
    use crate::choice::Walk;
    use crate::runtime::Runtime;
    use crate::{calls, cycles, entry, snapshots};
    use heapstats_analysis::Id;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;
    use std::time::Duration;

    #[package(io.heapstats.internal.jni)]
    pub struct Native;

    impl Native {
        #[call_type(unchecked)]
        pub extern "jni" fn start<'env>(
            env: &JNIEnv<'env>,
            startup: JObject<'env>,
            canary: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                Runtime::start(*env, calls::startup(env, startup)?)?;
                let runtime = Runtime::get()?;
                runtime.engines.set_canary(&runtime.table.survey(*env), canary)?;
                calls::started(env, &runtime.jvm.run_id, runtime.facts.has_concurrent_cycles())
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyNotDirect<'env>(
            env: &JNIEnv<'env>,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                entry::reason(env, runtime.why_not_direct(*env, &wish, Walk::Count)?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyNotDirectGraph<'env>(
            env: &JNIEnv<'env>,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                entry::reason(env, runtime.why_not_direct(*env, &wish, Walk::Graph)?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyNotConcurrentProfile<'env>(
            env: &JNIEnv<'env>,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                entry::reason(env, runtime.why_not_window(*env, &wish)?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyNotHooks<'env>(
            env: &JNIEnv<'env>,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                entry::reason(env, Runtime::get()?.why_not_hooks(&calls::wish(env, request)?))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn countsLiveByHook<'env>(
            env: &JNIEnv<'env>,
            request: JObject<'env>,
        ) -> bool {
            guard(env, false, || {
                Ok(Runtime::get()?.counts_live_by_hook(&calls::wish(env, request)?))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn snapshot<'env>(
            env: &JNIEnv<'env>,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_snapshot(*env, &wish)?;
                boundary::bytes(env, &*runtime.snapshot(*env, wish.options, &request)?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn collect<'env>(env: &JNIEnv<'env>, request: JObject<'env>) {
            guard(env, (), || Runtime::get()?.collect(*env, &calls::wish(env, request)?))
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
                calls::pause_totals(env, count, time)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn openCycles<'env>(env: &JNIEnv<'env>, request: JObject<'env>) -> i64 {
            guard(env, 0, || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_snapshot(*env, &wish)?;
                Ok(runtime.subscribe(*env, wish.options.references, &request)?.0 as i64)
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
