//! What only the monitor needs.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, Error, guard};
    use crate::runtime::Runtime;
    use crate::{entry, graphs, incidents, memory};
    use heapstats_analysis::Id;
    use heapstats_format::{encode_incident, encode_sites};
    use heapstats_jvmti::allocations;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;
    use std::fs::File;
    use std::path::Path;
    use std::time::{Duration, UNIX_EPOCH};

    #[package(io.heapstats.internal)]
    pub struct NativeMonitor;

    impl NativeMonitor {
        #[call_type(unchecked)]
        pub extern "jni" fn log<'env>(env: &JNIEnv<'env>, is_warning: bool, text: JObject<'env>) {
            guard(env, (), || {
                let level = if is_warning { log::Level::Warn } else { log::Level::Info };
                log::log!(level, "{}", boundary::text(env, text)?);
                Ok(())
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn memory<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let root = Path::new("/");
                let container = memory::container(root);
                let figures = [
                    memory::resident(root),
                    container.map(|it| it.used),
                    container.map(|it| it.limit),
                ];
                boundary::longs(env, &figures.map(|bytes| bytes.map_or(-1, |it| it as i64)))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn closedLoaders<'env>(
            env: &JNIEnv<'env>,
            known: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let known = entry::ids(env, known)?.into_iter().collect();
                let closed = Runtime::get()?.table.survey(*env).closed_loaders(&known)?;
                boundary::longs(env, &Vec::from_iter(closed.iter().map(|id| id.0 as i64)))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn startSampling<'env>(env: &JNIEnv<'env>, interval: i32) {
            guard(env, (), || {
                let runtime = Runtime::get()?;
                if runtime.release < 11 {
                    return Err(Error::Other("The JVM samples allocations from JDK 11 on.".into()));
                }
                // SAFETY: just checked.
                Ok(unsafe { allocations::start(runtime.table, *env, interval as u32) }?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn stopSampling<'env>(env: &JNIEnv<'env>) {
            guard(env, (), || Ok(allocations::stop(*env)?))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn sites<'env>(
            env: &JNIEnv<'env>,
            classes: JObject<'env>,
            from_millis: i64,
            to_millis: i64,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let time = |millis: i64| UNIX_EPOCH + Duration::from_millis(millis as u64);
                let during = time(from_millis)..time(to_millis);
                let sites = allocations::sites(*env, &entry::ids(env, classes)?, during);
                boundary::bytes(env, &encode_sites(&sites))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn incident<'env>(
            env: &JNIEnv<'env>,
            kind: JObject<'env>,
            description: JObject<'env>,
            is_provisional: bool,
            at_millis: i64,
            graph: i64,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (kind, description) =
                    (boundary::text(env, kind)?, boundary::text(env, description)?);
                let runtime = Runtime::get()?;
                let mut incident = runtime.incident(*env, &kind, &description, is_provisional);
                incident.at = UNIX_EPOCH + Duration::from_millis(at_millis as u64);
                let suspects = match graph {
                    0 => Err(Error::Other("No graph was taken.".into())),
                    _ => incidents::suspects(runtime, *env, &graphs::get(graph)),
                };
                incidents::add_holders(&mut incident, suspects);
                boundary::bytes(env, &encode_incident(&incident))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn recordExhaustion<'env>(
            env: &JNIEnv<'env>,
            id: i64,
            path: JObject<'env>,
            request: JObject<'env>,
        ) -> i64 {
            guard(env, 0, || {
                let id = if id == 0 { Runtime::get()?.table.fresh_id() } else { Id(id as u64) };
                let path = boundary::text(env, path)?;
                let file = File::options().append(true).open(&path);
                let file =
                    file.map_err(|it| Error::Other(format!("Cannot open {path:?}: {it}.")))?;
                incidents::record_to(*env, id, file, entry::request(env, request)?)?;
                Ok(id.0 as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn stopRecordingExhaustion<'env>(env: &JNIEnv<'env>, id: i64) {
            guard(env, (), || incidents::stop_recording(Id(id as u64)))
        }
    }
}
