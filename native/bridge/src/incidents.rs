//! Reports on a JVM in trouble. On exhaustion it writes the report itself, with no Java heap.

use crate::boundary::Result;
use crate::engines::Request;
use crate::graphs::Open;
use crate::runtime::Runtime;
use crate::snapshots::{self, Options};
use heapstats_analysis::{Id, Scope};
use heapstats_format::{Encoded, Incident, encode_incident};
use heapstats_jvmti::exhaustion::{self, Resource};
use jni::JNIEnv;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// A collector that has no room left may finish no cycle.
const CYCLE_DEADLINE: Duration = Duration::from_secs(8);

/// The recordings, which are opened beforehand as there may be no descriptor left by then.
static FILES: Mutex<BTreeMap<Id, (Arc<File>, Request)>> = Mutex::new(BTreeMap::new());

/// From now on an exhaustion is appended to `file`, in place of the one that `id` had.
pub(crate) fn record_to(jni: JNIEnv, id: Id, file: File, request: Request) -> Result<()> {
    let mut files = FILES.lock();
    files.insert(id, (Arc::new(file), Request { cycle_deadline: CYCLE_DEADLINE, ..request }));
    Ok(exhaustion::arm(jni, on_exhaustion)?)
}

pub(crate) fn stop_recording(id: Id) -> Result<()> {
    let mut files = FILES.lock();
    files.remove(&id);
    if files.is_empty() {
        exhaustion::disarm()?;
    }
    Ok(())
}

/// It writes after each step, as the process may be killed before the next.
fn on_exhaustion(jni: JNIEnv, resource: Resource, words: &str) {
    let files: Vec<_> = FILES.lock().values().cloned().collect();
    let (Ok(runtime), Some((_, request))) = (Runtime::get(), files.first()) else { return };
    let append = |incident: &Incident| {
        // One write, so that it cannot mix with a frame of Java's.
        let frame = encode_incident(incident).frame();
        for (file, _) in &files {
            if let Err(error) = (&**file).write_all(&frame) {
                log::warn!("The incident could not be written: {error}.");
            }
        }
    };
    let kind = format!("{resource:?}").to_uppercase();
    let description = format!("OutOfMemoryError: {words}");
    let mut incident = runtime.incident(jni, &kind, &description, false);
    append(&incident);

    let count = |scope| {
        let counted = runtime.snapshot(jni, Options { scope, references: false }, request);
        counted.inspect_err(|_| _ = jni.exception_clear())
    };
    // The portable engine's collection needs room. A full heap has just been collected anyway.
    match count(Scope::Live).or_else(|_| count(Scope::All)) {
        Ok(snapshot) => incident.snapshot = Some(snapshot),
        Err(error) => {
            incident.gaps.push(format!("The histogram, if any, is an earlier one. {error}"))
        }
    }
    append(&incident);

    let graph = Open::take(runtime, jni, None, request);
    add_holders(&mut incident, graph.and_then(|(graph, _)| suspects(runtime, jni, &graph)));
    append(&incident);
    log::warn!("{description}. An incident has been added to the recording.");
}

pub(crate) fn suspects(runtime: &Runtime, jni: JNIEnv, graph: &Open) -> Result<(Encoded, u64)> {
    Ok((graph.suspects(runtime, jni)?, graph.bytes()))
}

pub(crate) fn add_holders(incident: &mut Incident, suspects: Result<(Encoded, u64)>) {
    match suspects {
        Ok(suspects) => incident.suspects = Some(suspects),
        Err(error) => incident.gaps.push(format!("There are no holders. {error}")),
    }
}

impl Runtime {
    /// With the threads as they are now, and the latest snapshot.
    pub(crate) fn incident<'a>(
        &'a self,
        jni: JNIEnv,
        kind: &'a str,
        description: &'a str,
        is_provisional: bool,
    ) -> Incident<'a> {
        let stacks = heapstats_jvmti::stacks(self.table.jvmti(), jni);
        let gap = match &stacks {
            Ok((shown, all)) if shown.len() == *all => None,
            Ok((shown, all)) => Some(format!("It has {} of {all} threads.", shown.len())),
            Err(error) => Some(format!("There are no threads. {error}")),
        };
        let arguments = self.identity.as_ref().and_then(|identity| identity.arguments());
        Incident {
            jvm: &self.jvm,
            at: SystemTime::now(),
            kind,
            is_provisional,
            description,
            gaps: Vec::from_iter(gap),
            flags: arguments.iter().flatten().map(|it| without_secret(it).into()).collect(),
            threads: stacks.map(|(shown, _)| shown).unwrap_or_default(),
            snapshot: snapshots::latest(),
            suspects: None,
        }
    }
}

/// Of a value, only the number or word of an `-XX` flag stays.
fn without_secret(argument: &str) -> &str {
    let Some((name, value)) = argument.split_once('=') else { return argument };
    let is_plain = value.chars().all(|it| it.is_ascii_alphanumeric() || it == '.');
    if name.starts_with("-XX:") && is_plain { argument } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_keep_their_sizes_and_lose_what_may_be_secret() {
        let cases = [
            ("-Xmx2g", "-Xmx2g"),
            ("-XX:MaxMetaspaceSize=64m", "-XX:MaxMetaspaceSize=64m"),
            ("-Ddb.password=hunter2", "-Ddb.password"),
            ("-javaagent:apm.jar=token=abc", "-javaagent:apm.jar"),
            ("-XX:OnError=curl -u a:b", "-XX:OnError"),
        ];
        cases.into_iter().for_each(|(given, kept)| assert_eq!(without_secret(given), kept));
    }
}
