//! Heap graphs.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, guard};
    use crate::choice::Walk;
    use crate::copying::Wanted;
    use crate::graphs::{GRAPHS, Open};
    use crate::runtime::Runtime;
    use crate::{calls, entry};
    use heapstats_analysis::Id;
    use heapstats_analysis::graph::{Edge, Finding, Graph, Ignored, Node};
    use heapstats_format::{encode_findings, encode_groups};
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;

    #[package(io.heapstats.internal.jni)]
    pub struct NativeGraph;

    impl NativeGraph {
        #[call_type(unchecked)]
        pub extern "jni" fn open<'env>(
            env: &JNIEnv<'env>,
            owner: JObject<'env>,
            tracker: i64,
            depth: i32,
            request: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (runtime, wish) = (Runtime::get()?, calls::wish(env, request)?);
                let request = runtime.choose_for_walk(*env, &wish, Walk::Graph)?;
                let wanted = if tracker == 0 {
                    Wanted::These(&[])
                } else {
                    Wanted::OfTracker(Id(tracker as u64))
                };
                GRAPHS.sweep(*env);
                Open::take(runtime, *env, wanted, calls::depth(depth), &request)?
                    .hand_over(runtime, *env, owner)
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
                    ..Ignored::default()
                });
                Ok(())
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn retainedBytes<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            target: JObject<'env>,
        ) -> i64 {
            guard(env, 0, || {
                let target = calls::target(env, target)?;
                Ok(GRAPHS.get(graph).ask(|graph| graph.retained_by(target))? as i64)
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn tally<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            target: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                calls::tally(env, GRAPHS.get(graph).graph.tally_of(calls::target(env, target)?))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn paths<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            target: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (open, target) = (GRAPHS.get(graph), calls::target(env, target)?);
                let paths = open.ask(|graph| graph.paths_to(target, &open.ignored()))?;
                boundary::bytes(env, &encode_findings(&paths))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn holdersWithout<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            object: i64,
            cuts: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (open, cuts) = (GRAPHS.get(graph), boundary::numbers(env, cuts)?);
                let cuts = cuts.chunks(2).map(|it| Edge { from: it[0] as u64, to: it[1] as Node });
                let cuts = Vec::from_iter(cuts);
                let traces = open
                    .ask(|graph| graph.holders_without(object as Node, &cuts, &open.ignored()))?;
                let findings = Vec::from_iter(traces.into_iter().map(Finding::from));
                boundary::bytes(env, &encode_findings(&findings))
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
                boundary::bytes(env, &encode_findings(&GRAPHS.get(graph).ask(Graph::suspects)?))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn groups<'env>(env: &JNIEnv<'env>, graph: i64) -> JObject<'env> {
            guard(env, JObject::null(), || {
                boundary::bytes(env, &encode_groups(&GRAPHS.get(graph).ask(Graph::groups)?))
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
    }
}
