//! What only the monitor needs.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, Error, guard};
    use crate::calls::FailureKind;
    use crate::runtime::Runtime;
    use crate::{calls, entry, heap_pages, memory};
    use heapstats_format::{encode_classes, encode_sites};
    use heapstats_jvmti::allocations::{self, Samples};
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;
    use std::collections::BTreeSet;
    use std::path::Path;
    use std::time::{Duration, UNIX_EPOCH};

    #[package(io.heapstats.internal.jni)]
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
        pub extern "jni" fn memory<'env>(env: &JNIEnv<'env>, committed: i64) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let root = Path::new("/");
                let resident = heap_pages::resident(Runtime::get()?, root, committed as usize);
                calls::system_memory(env, resident, memory::container(root))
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
                if !runtime.facts.samples_allocations() {
                    return Err(Error::Stated(
                        FailureKind::UNSUPPORTED,
                        "The JVM samples allocations from JDK 11 on.".into(),
                    ));
                }
                if runtime.facts.keeps_weakly_held_young() {
                    let why = "Generational ZGC keeps each sampled object alive, with all that it \
                               refers to, until the next collection of the old generation.";
                    return Err(Error::Stated(FailureKind::UNSUPPORTED, why.into()));
                }
                // SAFETY: it has just been checked that this JVM samples.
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
                let sites = Samples::hold(*env).sites_of(&entry::ids(env, classes)?, during);
                boundary::bytes(env, &encode_sites(&sites))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn loaders<'env>(env: &JNIEnv<'env>, ids: JObject<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (table, ids) =
                    (Runtime::get()?.table, BTreeSet::from_iter(entry::ids(env, ids)?));
                table.flush(*env);
                let mut loaders = table.loaders();
                loaders.retain(|loader| ids.contains(&loader.id));
                boundary::bytes(env, &encode_classes(&[], &loaders))
            })
        }
    }
}
