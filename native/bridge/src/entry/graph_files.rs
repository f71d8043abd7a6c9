//! Graphs to and from files.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, guard};
    use crate::choice::Walk;
    use crate::engines::Route;
    use crate::graphs::GRAPHS;
    use crate::runtime::Runtime;
    use crate::{calls, graph_files};
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;
    use std::path::Path;
    use std::sync::atomic::Ordering::Relaxed;

    #[package(io.heapstats.internal.jni)]
    pub struct NativeGraphFile;

    impl NativeGraphFile {
        #[call_type(unchecked)]
        pub extern "jni" fn save<'env>(
            env: &JNIEnv<'env>,
            path: JObject<'env>,
            request: JObject<'env>,
        ) -> i64 {
            guard(env, 0, || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let (path, request) = (
                    boundary::text(env, path)?,
                    runtime.choose_for_walk(*env, &wish, Walk::Graph)?,
                );
                Ok(graph_files::save(runtime, *env, (Path::new(&path), u64::MAX), &request)?
                    .as_nanos() as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn write<'env>(env: &JNIEnv<'env>, graph: i64, path: JObject<'env>) {
            guard(env, (), || {
                graph_files::write(&GRAPHS.get(graph), Path::new(&boundary::text(env, path)?))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn read<'env>(
            env: &JNIEnv<'env>,
            owner: JObject<'env>,
            path: JObject<'env>,
            shows_keys: bool,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, path) = (Runtime::get()?, boundary::text(env, path)?);
                GRAPHS.sweep(*env);
                let limits = calls::wish(env, request)?.on(Route::Portable).limits();
                graph_files::read(runtime, Path::new(&path), shows_keys, limits)?
                    .hand_over(runtime, *env, owner)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn percentRead<'env>(env: &JNIEnv<'env>) -> i32 {
            guard(env, 0, || Ok(graph_files::PROGRESS.load(Relaxed).into()))
        }
    }
}
