//! Snapshots that stay in native memory.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, Error, guard};
    use crate::calls::FailureKind;
    use crate::choice::Walk;
    use crate::graphs::GRAPHS;
    use crate::histories::{self, HISTORIES};
    use crate::runtime::Runtime;
    use crate::{calls, snapshots, strongly_held};
    use heapstats_analysis::Id;
    use heapstats_format::{Encoded, encode_digest};
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;
    use std::sync::Arc;
    use std::time::Duration;

    #[package(io.heapstats.internal.jni)]
    pub struct NativeHistory;

    impl NativeHistory {
        #[call_type(unchecked)]
        pub extern "jni" fn open<'env>(env: &JNIEnv<'env>, owner: JObject<'env>) -> i64 {
            guard(env, 0, || {
                let id = Runtime::get()?.table.fresh_id();
                HISTORIES.sweep(*env);
                HISTORIES.insert(*env, id, owner, Default::default()).map(|()| id.0 as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn snapshot<'env>(
            env: &JNIEnv<'env>,
            history: i64,
            request: JObject<'env>,
        ) -> bool {
            guard(env, false, || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_snapshot(*env, &wish)?;
                Ok(histories::offer(history, Some(runtime.snapshot(*env, wish.options, &request)?)))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn awaitCycle<'env>(
            env: &JNIEnv<'env>,
            history: i64,
            queue: i64,
            millis: i64,
        ) -> bool {
            guard(env, false, || {
                let (queue, patience) = (Id(queue as u64), Duration::from_millis(millis as u64));
                Ok(histories::offer(
                    history,
                    Runtime::get()?.next_cycle(*env, (queue, false), patience)?,
                ))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn offerLatest<'env>(env: &JNIEnv<'env>, history: i64) -> bool {
            guard(env, false, || Ok(histories::offer(history, snapshots::LATEST.get())))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn offer<'env>(
            env: &JNIEnv<'env>,
            history: i64,
            message: JObject<'env>,
        ) -> bool {
            guard(env, false, || {
                let snapshot = Encoded::of_snapshot(env.convert_byte_array(*message)?);
                let snapshot = snapshot.ok_or_else(|| {
                    Error::Stated(FailureKind::UNEXPECTED, "That is no snapshot.".into())
                })?;
                Ok(histories::offer(history, Some(Arc::new(snapshot))))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn offered<'env>(env: &JNIEnv<'env>, history: i64) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let snapshot = HISTORIES.get(history).lock().offered();
                boundary::bytes(env, &snapshot)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn digestOfOffered<'env>(
            env: &JNIEnv<'env>,
            history: i64,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let snapshot = HISTORIES.get(history).lock().offered();
                boundary::bytes(env, &histories::digest(&snapshot, 0))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn keep<'env>(env: &JNIEnv<'env>, history: i64) -> i64 {
            guard(env, 0, || Ok(HISTORIES.get(history).lock().keep()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn retain<'env>(
            env: &JNIEnv<'env>,
            history: i64,
            numbers: JObject<'env>,
        ) -> i64 {
            guard(env, 0, || {
                let numbers = boundary::numbers(env, numbers)?;
                Ok(HISTORIES.get(history).lock().retain(&numbers) as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn packed<'env>(
            env: &JNIEnv<'env>,
            history: i64,
            number: i64,
            of_base: bool,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let packed = HISTORIES.get(history).lock().get(number).map(|kept| kept.packed);
                let packed = if of_base { packed.and_then(|it| it.base.clone()) } else { packed };
                packed.map_or(Ok(JObject::null()), |it| boundary::bytes(env, &it.message))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn digest<'env>(
            env: &JNIEnv<'env>,
            history: i64,
            number: i64,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let kept = HISTORIES.get(history).lock().get(number);
                kept.map_or(Ok(JObject::null()), |it| boundary::bytes(env, &it.digest))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn digestOfLatestLive<'env>(
            env: &JNIEnv<'env>,
            first: i32,
            end: i32,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let digest =
                    |it: Arc<Encoded>| encode_digest(&it, first as usize..end as usize, 0, 0);
                snapshots::LATEST_LIVE
                    .get()
                    .map_or(Ok(JObject::null()), |it| boundary::bytes(env, &digest(it)))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn stronglyHeld<'env>(
            env: &JNIEnv<'env>,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_walk(*env, &wish, Walk::Graph)?;
                boundary::bytes(env, &strongly_held::by_trace(runtime, *env, &request)?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn stronglyHeldIn<'env>(env: &JNIEnv<'env>, graph: i64) -> JObject<'env> {
            guard(env, JObject::null(), || {
                boundary::bytes(env, &strongly_held::in_graph(Runtime::get()?, &GRAPHS.get(graph))?)
            })
        }
    }
}
