//! Reports on a JVM in trouble. On exhaustion it writes the report itself, with no Java heap.

use crate::boundary::Result;
use crate::copying::{self, Wanted};
use crate::engines::Request;
use crate::graph_files;
use crate::graphs::Open;
use crate::profiles::{self, Taken};
use crate::recorders::{self, Profiles, Recorder};
use crate::runtime::Runtime;
use crate::snapshots::{self, Options};
use heapstats_analysis::Scope;
use heapstats_format::{Encoded, Incident, encode_findings, encode_incident};
use heapstats_hotspot::Depth;
use heapstats_jvmti::exhaustion::{self, Exhaustion, Resource};
use jni::JNIEnv;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

/// A collector that has no room left may finish no cycle.
const CYCLE_DEADLINE: Duration = Duration::from_secs(8);

/// An incident's profile takes about 100 bytes of the recording for each path.
pub(crate) const PROFILE_PATHS: usize = 2048;

/// More than a graph file usually takes.
const GRAPH_BYTES_PER_OBJECT: u64 = 8;
const GRAPH_INDEX_BYTES: u64 = 2 << 20;

/// The incident of the latest exhaustion: whole, and with no more than its words and its time.
static LATEST: Mutex<Option<[Arc<Encoded>; 2]>> = Mutex::new(None);

/// The incident of the latest exhaustion. It is the brief one if the whole is longer than that.
pub(crate) fn latest(most_bytes: usize) -> Option<Arc<Encoded>> {
    let [whole, brief] = LATEST.lock().clone()?;
    Some(if whole.bytes().len() <= most_bytes { whole } else { brief })
}

fn remember(incident: Incident) {
    let whole = encode_incident(&incident);
    let brief = encode_incident(&Incident {
        threads: Vec::new(),
        snapshot: None,
        suspects: None,
        profile: None,
        earlier_profile: None,
        ..incident
    });
    *LATEST.lock() = Some([whole, brief].map(Arc::new));
}

/// Writes the incident of an exhaustion. It does so after each step, as the process may be killed
/// before the next.
pub(crate) fn report(jni: JNIEnv, error: &Exhaustion) {
    let (Ok(runtime), Some(recorder)) = (Runtime::get(), recorders::all().pop()) else { return };
    let request = &Request { cycle_deadline: CYCLE_DEADLINE, ..recorder.request };
    let (kind, description) = (kind_of(error.resource), description_of(&error.words));
    let profiles = recorder.profiles.lock().clone();
    let mut incident = runtime.incident(jni, &kind, &description, false, &profiles);
    incident.threads.sort_by_key(|thread| Some(&thread.name) != error.thread.as_ref());
    let first = append(&incident);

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
    let second = append(&incident);

    let graph = match profiles::take(runtime, jni, request, PROFILE_PATHS) {
        Ok(Taken { encoded, graph }) => {
            incident.profile = Some(Arc::new(encoded));
            incident.earlier_profile = profiles.before_next;
            graph
        }
        Err(error) => {
            let _ = jni.exception_clear();
            incident.gaps.push(format!("The holders, if any, are earlier ones. {error}"));
            log_outcome(&description, append(&incident), first.or(second).is_ok());
            return remember(incident);
        }
    };
    let third = append(&incident);

    // A graph adds what each holder retains. The profile has named them, so it can be done without.
    let take = || Open::take(runtime, jni, Wanted::These(&[]), Depth::Structure, request).ok();
    let graph = graph.or_else(|| copying::may_fit(runtime, request).then(take)?);
    incident.suspects =
        graph.and_then(|open| Some((encode_findings(&open.graph.suspects().ok()?), open.bytes())));
    let mut last = incident.suspects.is_some().then(|| append(&incident));
    if recorder.saves_graphs {
        match save_graph(runtime, jni, &recorder, request) {
            Ok(name) => incident.graph_file = name,
            Err(error) => incident.gaps.push(format!(
                "No graph file was saved: {}.",
                error.to_string().trim_end_matches('.')
            )),
        }
        last = Some(append(&incident));
    }
    let whole = last.into_iter().fold(third, Result::or);
    log_outcome(&description, whole, first.or(second).is_ok());
    remember(incident);
}

/// Saves a graph beside the recording's files, and returns its name.
fn save_graph(
    runtime: &Runtime,
    jni: JNIEnv,
    recorder: &Recorder,
    request: &Request,
) -> Result<Option<String>> {
    let expected = GRAPH_INDEX_BYTES + GRAPH_BYTES_PER_OBJECT * runtime.live_objects.load(Relaxed);
    let (path, most_bytes) = recorder.write(|to| to.place_for_graph(expected))?;
    graph_files::save(runtime, jni, (&path, most_bytes), request)
        .inspect_err(|_| _ = jni.exception_clear())?;
    Ok(path.file_name().map(|name| name.to_string_lossy().into()))
}

/// Writes what is known of an exhaustion on a thread that may neither wait nor call the JVM.
pub(crate) fn report_briefly(words: &str) {
    let Ok(runtime) = Runtime::get() else { return };
    let (kind, description) = (kind_of(exhaustion::resource_of(words)), description_of(words));
    let profiles = recorders::all().pop().map(|it| it.profiles.lock().clone()).unwrap_or_default();
    let mut incident = runtime.brief_incident(&kind, &description, false, &profiles);
    incident.gaps.push(
        "There are no threads, and the histogram and the holders, if any, are earlier ones. One of \
         the JVM's own threads has run out, and those cannot wait for a look at the heap."
            .into(),
    );
    log_outcome(&description, append(&incident), false);
}

fn kind_of(resource: Option<Resource>) -> String {
    format!("{:?}", resource.unwrap_or(Resource::Heap)).to_uppercase()
}

fn description_of(words: &str) -> String {
    format!("OutOfMemoryError: {words}")
}

/// It tries each recording, and fails if one does.
fn append(incident: &Incident) -> Result<()> {
    let message = encode_incident(incident);
    let written =
        recorders::all().into_iter().map(|it| it.write(|to| to.append_incident(message.bytes())));
    Vec::from_iter(written).into_iter().collect()
}

fn log_outcome(description: &str, last: Result<()>, has_part: bool) {
    match last {
        Ok(()) => log::warn!("{description}. An incident has been added to the recording."),
        Err(error) if has_part => {
            log::warn!("{description}. Only a part of its incident could be recorded: {error}.")
        }
        Err(error) => log::warn!("{description}. Its incident could not be recorded: {error}."),
    }
}

impl Runtime {
    /// With the threads as they are now, and the latest snapshot and profile.
    pub(crate) fn incident<'a>(
        &'a self,
        jni: JNIEnv,
        kind: &'a str,
        description: &'a str,
        is_provisional: bool,
        profiles: &Profiles,
    ) -> Incident<'a> {
        let stacks = heapstats_jvmti::stacks(self.table.jvmti(), jni);
        let gap = match &stacks {
            Ok((shown, all)) if shown.len() == *all => None,
            Ok((shown, all)) => Some(format!("It has {} of {all} threads.", shown.len())),
            Err(error) => Some(format!("There are no threads. {error}")),
        };
        Incident {
            gaps: Vec::from_iter(gap),
            threads: stacks.map(|(shown, _)| shown).unwrap_or_default(),
            ..self.brief_incident(kind, description, is_provisional, profiles)
        }
    }

    /// With the latest snapshot and profile. It does not call the JVM.
    fn brief_incident<'a>(
        &'a self,
        kind: &'a str,
        description: &'a str,
        is_provisional: bool,
        profiles: &Profiles,
    ) -> Incident<'a> {
        let arguments = self.identity.as_ref().and_then(|identity| identity.arguments());
        Incident {
            jvm: &self.jvm,
            at: SystemTime::now(),
            kind,
            is_provisional,
            description,
            gaps: Vec::new(),
            flags: arguments.iter().flatten().map(|it| without_secret(it).into()).collect(),
            threads: Vec::new(),
            snapshot: snapshots::LATEST.get(),
            suspects: None,
            profile: profiles.latest.clone(),
            earlier_profile: profiles.before_latest.clone(),
            graph_file: None,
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
