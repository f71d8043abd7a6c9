//! Object trackers.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::guard;
    use crate::choice::Walk;
    use crate::runtime::Runtime;
    use crate::{calls, objects};
    use heapstats_analysis::Id;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;

    #[package(io.heapstats.internal.jni)]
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
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_walk(*env, &wish, Walk::Count)?;
                let survey = runtime.table.survey(*env);
                let (others, pause, engine) =
                    objects::census(runtime, &survey, Id(tracker as u64), &request, states)?;
                crate::pauses::add(pause);
                calls::census_totals(env, others, pause, engine)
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
