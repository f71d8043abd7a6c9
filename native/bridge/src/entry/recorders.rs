//! A monitor's recording.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, Error, guard};
    use crate::calls::FailureKind;
    use crate::graphs::GRAPHS;
    use crate::histories::HISTORIES;
    use crate::runtime::Runtime;
    use crate::{calls, entry, exhaustion, incidents, recorders};
    use heapstats_analysis::Id;
    use heapstats_format::encode_incident;
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;
    use std::time::{Duration, UNIX_EPOCH};

    #[package(io.heapstats.internal.jni)]
    pub struct NativeRecorder;

    impl NativeRecorder {
        #[call_type(unchecked)]
        pub extern "jni" fn open<'env>(
            env: &JNIEnv<'env>,
            folder: JObject<'env>,
            limit: i64,
            request: JObject<'env>,
        ) -> i64 {
            guard(env, 0, || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_exhaustion(*env, &wish)?;
                let place = (boundary::text(env, folder)?.into(), limit as u64);
                Ok(recorders::open(*env, place, request, wish.may_hook())?.0 as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyTooLate<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || entry::reason(env, exhaustion::why_too_late()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn append<'env>(
            env: &JNIEnv<'env>,
            recorder: i64,
            message: JObject<'env>,
        ) {
            guard(env, (), || {
                let message = env.convert_byte_array(*message)?;
                recorders::get(recorder).write(|to| to.append(&message))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn appendSnapshot<'env>(
            env: &JNIEnv<'env>,
            recorder: i64,
            history: i64,
            number: i64,
        ) {
            guard(env, (), || {
                let kept = HISTORIES.get(history).lock().get(number).expect("the newest is kept");
                recorders::get(recorder).write(|to| to.append_snapshot(&kept.packed))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn appendIncident<'env>(
            env: &JNIEnv<'env>,
            recorder: i64,
            kind: JObject<'env>,
            description: JObject<'env>,
            is_provisional: bool,
            at_millis: i64,
            graph: i64,
        ) {
            guard(env, (), || {
                let (kind, description) =
                    (boundary::text(env, kind)?, boundary::text(env, description)?);
                let runtime = Runtime::get()?;
                let mut incident = runtime.incident(*env, &kind, &description, is_provisional);
                incident.at = UNIX_EPOCH + Duration::from_millis(at_millis as u64);
                let suspects = match graph {
                    0 => Err(Error::Stated(FailureKind::LIMIT, "No graph was taken.".into())),
                    _ => incidents::suspects(&GRAPHS.get(graph)),
                };
                incidents::add_holders(&mut incident, suspects);
                let message = encode_incident(&incident);
                recorders::get(recorder).write(|to| to.append_incident(message.bytes()))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn setBlindness<'env>(
            env: &JNIEnv<'env>,
            recorder: i64,
            reason: JObject<'env>,
        ) {
            guard(env, (), || {
                let reason =
                    (!reason.is_null()).then(|| boundary::text(env, reason)).transpose()?;
                recorders::get(recorder).write(|to| to.set_blindness(reason))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn close<'env>(env: &JNIEnv<'env>, recorder: i64) {
            guard(env, (), || recorders::close(Id(recorder as u64)))
        }
    }
}
