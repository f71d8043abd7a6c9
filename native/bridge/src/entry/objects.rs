//! Object trackers.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::guard;
    use crate::runtime::Runtime;
    use crate::{entry, objects};
    use heapstats_analysis::Id;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;

    #[package(io.heapstats.internal)]
    pub struct Native;

    impl Native {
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
        pub extern "jni" fn trackReferent<'env>(
            env: &JNIEnv<'env>,
            tracker: i64,
            reference: JObject<'env>,
        ) -> bool {
            guard(env, false, || {
                objects::track_referent(
                    &Runtime::get()?.table.survey(*env),
                    Id(tracker as u64),
                    reference,
                )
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
                let (runtime, request) = (Runtime::get()?, entry::request(env, request)?);
                let survey = runtime.table.survey(*env);
                let (others, pause, engine) =
                    objects::census(runtime, &survey, Id(tracker as u64), &request, states)?;
                crate::pauses::add(std::time::Duration::from_nanos(pause));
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
