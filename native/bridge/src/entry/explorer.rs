//! Single objects, totals and the other views of an open graph.

#[robusta_jni::bridge]
mod methods {
    use crate::boundary::{self, guard};
    use crate::calls;
    use crate::graphs::GRAPHS;
    use heapstats_analysis::graph::{Graph, Node};
    use heapstats_format::{encode_findings, encode_page, encode_totals};
    use robusta_jni::jni::JNIEnv;
    use robusta_jni::jni::objects::JObject;

    #[package(io.heapstats.internal.jni)]
    pub struct NativeExplorer;

    impl NativeExplorer {
        #[call_type(unchecked)]
        pub extern "jni" fn prepare<'env>(env: &JNIEnv<'env>, graph: i64) {
            guard(env, (), || GRAPHS.get(graph).ask(Graph::prepare))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn page<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            listing: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let (listing, page) = calls::listing(env, listing)?;
                boundary::bytes(
                    env,
                    &encode_page(&GRAPHS.get(graph).ask(|graph| graph.page(&listing, page))?),
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn trace<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            object: i64,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let trace = GRAPHS.get(graph).ask(|graph| graph.trace_to(object as Node))?;
                boundary::bytes(env, &encode_findings(&[trace.into()]))
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn paths<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            target: JObject<'env>,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let target = calls::target(env, target)?;
                boundary::bytes(
                    env,
                    &encode_findings(&GRAPHS.get(graph).ask(|graph| graph.indexed_paths(&target))?),
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn totals<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            grouping: i32,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                let open = GRAPHS.get(graph);
                boundary::bytes(
                    env,
                    &encode_totals(open.ask(|graph| graph.totals(calls::grouping(grouping)))?),
                )
            })
        }

        #[call_type(unchecked)]
        pub extern "jni" fn waste<'env>(env: &JNIEnv<'env>, graph: i64) -> JObject<'env> {
            guard(env, JObject::null(), || boundary::bytes(env, &GRAPHS.get(graph).waste()?))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn snapshot<'env>(env: &JNIEnv<'env>, graph: i64) -> JObject<'env> {
            guard(env, JObject::null(), || boundary::bytes(env, &GRAPHS.get(graph).snapshot()))
        }

        #[call_type(unchecked)]
        pub extern "jni" fn profile<'env>(
            env: &JNIEnv<'env>,
            graph: i64,
            paths: i32,
        ) -> JObject<'env> {
            guard(env, JObject::null(), || {
                boundary::bytes(env, &GRAPHS.get(graph).profile(paths as usize)?)
            })
        }
    }
}
