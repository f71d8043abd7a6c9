//! Heap graphs.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, guard};
    use crate::entry;
    use crate::graphs::{self, GRAPHS, Target};
    use crate::runtime::Runtime;
    use heapstats_analysis::Id;
    use heapstats_jvmti::{Error, portable};
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;

    #[package(io.heapstats.internal)]
    pub struct NativeGraph;

    impl NativeGraph {
        #[call_type(unchecked)]
        pub extern "jni" fn open<'env>(
            env: &JNIEnv<'env>,
            owner: JObject<'env>,
            tracker: i64,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (tracker, request) =
                    ((tracker != 0).then_some(Id(tracker as u64)), entry::request(env, request)?);
                graphs::open(Runtime::get()?, *env, owner, tracker, &request)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn close<'env>(env: &JNIEnv<'env>, graph: i64) {
            guard(env, (), || {
                GRAPHS.remove(*env, Id(graph as u64));
                Ok(())
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn ignore<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            fields: JObject<'env>,
            threads: JObject<'env>,
            tracked: i32,
            soft: bool,
        ) {
            guard(env, (), || {
                let (fields, threads) =
                    (boundary::texts(env, fields)?, boundary::texts(env, threads)?);
                GRAPHS.get(graph).ignore(&fields, threads, tracked as usize, soft);
                Ok(())
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn retainedBytes<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            kind: i32,
            id: i64,
        ) -> i64 {
            guard(env, 0, || Ok(GRAPHS.get(graph).retained_bytes(Target::of(kind, id))? as i64))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn tally<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            id: i64,
            with_subtypes: bool,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let tally = GRAPHS.get(graph).tally(Id(id as u64), with_subtypes);
                boundary::longs(env, &[tally.count as i64, tally.bytes as i64])
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn paths<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            kind: i32,
            id: i64,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                boundary::bytes(
                    env,
                    &GRAPHS.get(graph).paths(Runtime::get()?, *env, Target::of(kind, id))?,
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn explain<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            groups: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let groups = boundary::numbers(env, groups)?;
                boundary::bytes(env, &GRAPHS.get(graph).explain(Runtime::get()?, *env, &groups)?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn suspects<'env>(env: &JNIEnv<'env>, graph: i64) -> JObject<'env> {
            guard(env, JObject::null(), || {
                boundary::bytes(env, &GRAPHS.get(graph).suspects(Runtime::get()?, *env)?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn groups<'env>(env: &JNIEnv<'env>, graph: i64) -> JObject<'env> {
            guard(env, JObject::null(), || boundary::bytes(env, &GRAPHS.get(graph).groups()?))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn grown<'env>(
            env: &JNIEnv<'env>,
            before: i64,
            after: i64,
            idle: i64,
            classes: JObject<'env>,
            runs: i64,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (others, classes) =
                    ([GRAPHS.get(before), GRAPHS.get(idle)], boundary::numbers(env, classes)?);
                let grown = GRAPHS.get(after).grown(
                    Runtime::get()?,
                    *env,
                    others,
                    &classes,
                    runs as u64,
                )?;
                boundary::bytes(env, &grown)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn keep<'env>(_env: &JNIEnv<'env>, _object: JObject<'env>) {}

        #[call_type(unchecked)]
        pub extern "jni" fn collect<'env>(env: &JNIEnv<'env>) -> bool {
            guard(env, false, || match portable::collect(&Runtime::get()?.table.survey(*env)) {
                Err(Error::NoCollection) => Ok(false),
                result => Ok(result.map(|()| true)?),
            })
        }
    }
}
