//! Heap graphs.

use heapstats_analysis::Id;
use heapstats_analysis::graph::Target;

/// What a question is about, as `NativeGraph` numbers it.
fn target(kind: i32, number: i64) -> Target {
    let id = Id(number as u64);
    [
        Target::Tracked(number as usize),
        Target::Loader(id),
        Target::Instances(id),
        Target::Subtypes(id),
    ][kind as usize]
}

#[robusta_jni::bridge]
mod methods {
    use super::target;
    use crate::boundary::{self, guard};
    use crate::entry;
    use crate::graphs::{self, GRAPHS};
    use crate::runtime::Runtime;
    use heapstats_analysis::Id;
    use heapstats_analysis::graph::Ignored;
    use heapstats_format::{encode_findings, encode_groups};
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
                let open = GRAPHS.get(graph);
                open.ignore(Ignored {
                    // Java gives a class's name and a field's in turn.
                    fields: fields
                        .chunks(2)
                        .map(|pair| (pair[0].clone(), pair[1].clone()))
                        .collect(),
                    threads: threads.into_iter().collect(),
                    objects: open.graph.tracked(tracked as usize),
                    soft,
                });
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
            guard(env, 0, || Ok(GRAPHS.get(graph).graph.retained_by(target(kind, id))? as i64))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn tally<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            id: i64,
            with_subtypes: bool,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let tally = GRAPHS.get(graph).graph.tally_of(Id(id as u64), with_subtypes);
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
                let open = GRAPHS.get(graph);
                let paths = open.graph.paths_to(target(kind, id), &open.ignored())?;
                boundary::bytes(env, &encode_findings(&paths))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn explain<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            groups: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let groups = boundary::numbers(env, groups)?.into_iter().map(|it| it as usize);
                let open = GRAPHS.get(graph);
                let findings = open.graph.explain(&Vec::from_iter(groups), &open.ignored())?;
                boundary::bytes(env, &encode_findings(&findings))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn suspects<'env>(env: &JNIEnv<'env>, graph: i64) -> JObject<'env> {
            guard(env, JObject::null(), || {
                boundary::bytes(env, &encode_findings(&GRAPHS.get(graph).graph.suspects()?))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn groups<'env>(env: &JNIEnv<'env>, graph: i64) -> JObject<'env> {
            guard(env, JObject::null(), || {
                boundary::bytes(env, &encode_groups(&GRAPHS.get(graph).graph.groups()?))
            })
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
                let [before, after, idle] = [before, after, idle].map(|id| GRAPHS.get(id));
                let others = [(&before.graph, &*before.ignored()), (&idle.graph, &*idle.ignored())];
                let classes = entry::ids(env, classes)?;
                let grown =
                    after.graph.grown_between(others, &classes, runs as u64, &after.ignored())?;
                boundary::bytes(env, &encode_findings(&grown))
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
