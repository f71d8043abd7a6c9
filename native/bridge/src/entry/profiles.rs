//! Profiles.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, guard};
    use crate::calls;
    use crate::profiles::{self, SHELVES};
    use crate::runtime::Runtime;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;

    #[package(io.heapstats.internal.jni)]
    pub struct NativeProfile;

    impl NativeProfile {
        #[call_type(unchecked)]
        pub extern "jni" fn take<'env>(
            env: &JNIEnv<'env>,
            request: JObject<'env>,
            paths: i32,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_profile(*env, &wish)?;
                boundary::bytes(
                    env,
                    &profiles::take(runtime, *env, &request, paths as usize)?.encoded,
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn openShelf<'env>(env: &JNIEnv<'env>, owner: JObject<'env>) -> i64 {
            guard(env, 0, || {
                let id = Runtime::get()?.table.fresh_id();
                SHELVES.sweep(*env);
                SHELVES.insert(*env, id, owner, Default::default()).map(|()| id.0 as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn shelve<'env>(
            env: &JNIEnv<'env>,
            shelf: i64,
            request: JObject<'env>,
            paths: i32,
        ) -> i64 {
            guard(env, 0, || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_profile(*env, &wish)?;
                let profile = profiles::take(runtime, *env, &request, paths as usize)?.encoded;
                let shelf = SHELVES.get(shelf);
                let number = shelf.lock().add(profile);
                crate::recorders::offer_baseline(paths as usize, shelf.lock().get(number));
                Ok(number)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn get<'env>(
            env: &JNIEnv<'env>,
            shelf: i64,
            number: i64,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let profile = SHELVES.get(shelf).lock().get(number);
                profile.map_or(Ok(JObject::null()), |it| boundary::bytes(env, &it))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn remove<'env>(env: &JNIEnv<'env>, shelf: i64, number: i64) {
            guard(env, (), || {
                SHELVES.get(shelf).lock().remove(number);
                Ok(())
            })
        }
    }
}
