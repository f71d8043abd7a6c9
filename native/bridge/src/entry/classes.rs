//! The class table.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, guard};
    use crate::classes;
    use crate::runtime::Runtime;
    use heapstats_analysis::Id;
    use heapstats_format::encode_classes;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;

    #[package(io.heapstats.internal.jni)]
    pub struct Native;

    impl Native {
        #[call_type(unchecked)]
        pub extern "jni" fn idOf<'env>(env: &JNIEnv<'env>, mirror: JObject<'env>) -> i64 {
            guard(env, 0, || {
                Ok(Runtime::get()?.table.id_of_class(*env, mirror)?.map_or(-1, |id| id.0 as i64))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn openQueue<'env>(
            env: &JNIEnv<'env>,
            owner: JObject<'env>,
            awaited: bool,
        ) -> i64 {
            guard(env, 0, || {
                let Runtime { table, facts, .. } = Runtime::get()?;
                if awaited {
                    table.push_unloads_if_safe(*facts)?;
                }
                Ok(table.open_queue(*env, owner)?.0 as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn limitQueue<'env>(env: &JNIEnv<'env>, queue: i64, classes: i32) {
            guard(env, (), || {
                let queue = Runtime::get()?.table.queue(Id(queue as u64));
                queue.iter().for_each(|queue| queue.limit(classes as usize));
                Ok(())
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
                Runtime::get()?.table.await_unload(*env, Id(queue as u64));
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
    }
}
