//! A monitor's recording.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, guard};
    use crate::histories::HISTORIES;
    use crate::profiles::SHELVES;
    use crate::recorders::{self, Profiles};
    use crate::runtime::Runtime;
    use crate::{calls, entry, exhaustion, incidents};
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
            saves_graphs: bool,
            request: JObject<'env>,
        ) -> i64 {
            guard(env, 0, || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_exhaustion(*env, &wish)?;
                let folder = boundary::text(env, folder)?.into();
                let plan = recorders::Plan { folder, limit: limit as u64, saves_graphs };
                Ok(recorders::open(*env, plan, request, wish.may_hook())?.0 as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn whyTooLate<'env>(env: &JNIEnv<'env>) -> JObject<'env> {
            guard(env, JObject::null(), || entry::reason(env, exhaustion::why_too_late()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn latestExhaustion<'env>(
            env: &JNIEnv<'env>,
            most_bytes: i32,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let incident = incidents::latest(most_bytes as usize);
                incident.map_or(Ok(JObject::null()), |it| boundary::bytes(env, &it))
            })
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
        ) {
            guard(env, (), || {
                let (kind, description) =
                    (boundary::text(env, kind)?, boundary::text(env, description)?);
                let (runtime, recorder) = (Runtime::get()?, recorders::get(recorder));
                let profiles = recorder.profiles.lock().clone();
                let mut incident =
                    runtime.incident(*env, &kind, &description, is_provisional, &profiles);
                incident.at = UNIX_EPOCH + Duration::from_millis(at_millis as u64);
                let gap = "There are no holders, as the monitor's limits have allowed no profile.";
                incident.gaps.extend(incident.profile.is_none().then(|| gap.into()));
                let message = encode_incident(&incident);
                recorder.write(|to| to.append_incident(message.bytes()))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn appendProfile<'env>(
            env: &JNIEnv<'env>,
            recorder: i64,
            shelf: i64,
            latest: i64,
            before_latest: i64,
            before_next: i64,
        ) {
            guard(env, (), || {
                let (recorder, shelf) = (recorders::get(recorder), SHELVES.get(shelf));
                let [latest, before_latest, before_next] =
                    [latest, before_latest, before_next].map(|number| shelf.lock().get(number));
                let profile = latest.clone().expect("the latest is kept");
                *recorder.profiles.lock() = Profiles { latest, before_latest, before_next };
                recorder.write(|to| to.append(profile.bytes()))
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
