//! The JDK's tree of the containers that have its virtual threads.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::guard;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;

    #[package(io.heapstats.internal.jni)]
    pub struct NativeThreads;

    impl NativeThreads {
        #[call_type(unchecked)]
        pub extern "jni" fn root<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (class, signature) =
                    ("jdk/internal/vm/ThreadContainers", "()Ljdk/internal/vm/ThreadContainer;");
                Ok(env.call_static_method(class, "root", signature, &[])?.l()?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn children<'env>(
            env: &JNIEnv<'env>,
            container: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                Ok(env.call_method(container, "children", super::STREAM, &[])?.l()?)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn threads<'env>(
            env: &JNIEnv<'env>,
            container: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                Ok(env.call_method(container, "threads", super::STREAM, &[])?.l()?)
            })
        }
    }
}

const STREAM: &str = "()Ljava/util/stream/Stream;";
