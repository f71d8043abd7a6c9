//! Heap dumps in the hprof format.
//!
//! | step | module |
//! |---|---|
//! | the records of the file | `records` |
//! | a first pass finds the classes, the roots, and where the objects are | `survey`, `keys` |
//! | the sizes of objects, which the file does not state | `sizes` |
//! | what is known of each class | `classes` |
//! | a second pass writes the log of a graph, on several threads | `objects`, `roots` |
//! | what is in the objects is read only when somebody asks | `contents` |

mod classes;
mod contents;
mod keys;
mod objects;
mod records;
mod roots;
mod sizes;
mod survey;

pub use contents::Dump;

use crate::bytes::Bytes;
use crate::{Means, Opened, Provenance, Result, unreadable};
use classes::Classes;
use heapstats_analysis::graph::{Graph, GraphLog, NoMemory, Stream, Texts};
use heapstats_analysis::{Class, Engine, Jvm, Tally, jdk};
use rustc_hash::FxBuildHasher;
use sizes::Sizes;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};
use survey::Survey;

pub(crate) const MAGICS: [&[u8]; 2] = [b"JAVA PROFILE 1.0.2\0", b"JAVA PROFILE 1.0.1\0"];

/// Every dump has some objects whose holders it does not show, such as the JVM's own strings. They
/// are worth a warning if they are this part of the heap and this large.
const TELLING_PART: u64 = 20;
const TELLING_BYTES: u64 = 4 << 20;

pub(crate) fn read(bytes: Bytes, means: &Means) -> Result<Opened> {
    let survey = Survey::of(&bytes, means)?;
    if survey.objects == 0 {
        return unreadable(match survey.cut_at {
            Some(_) => "it is cut short (truncated) before its first object",
            None => "it has no objects, so it is cut short (truncated) or no heap dump",
        });
    }
    let sizes = Sizes::infer(&survey, &bytes)?;
    let mut classes = Classes::new(&survey, &sizes, &bytes)?;
    let keys = survey.regions.keys(sizes.key_shift());
    let (streams, notable) = objects::log(&bytes, &survey, &classes, &keys, means)?;
    let mut log = GraphLog { streams, keys: keys.limit(), ..GraphLog::default() };
    let (records, loaders) = classes.records(&notable.loaders, &keys, &mut log);
    let mut held_by_jvm = Stream::default();
    classes.log_mirrors(&keys, &mut held_by_jvm, &mut log);
    roots::log((&survey, &bytes), &notable.virtual_threads, &keys, &mut held_by_jvm, &mut log)?;
    log.streams.push(held_by_jvm);
    if log.streams.iter().any(Stream::is_lost) {
        return Err(NoMemory.into());
    }
    if log.streams.iter().map(|it| it.objects.max(it.references)).sum::<u64>() > Graph::MAX_COUNT {
        return unreadable("it has more than the limit of 4 billion objects or references");
    }

    let is_held_unseen =
        |class: &Class| jdk::HELD_UNSEEN.iter().any(|name| class.is_bootstrap(name));
    let is_cut = survey.cut_at.is_some();
    let (mut graph, kept, dropped) =
        Graph::build_without_garbage(log, (records, &loaders), &classes, is_held_unseen, is_cut)?;
    let warnings = warnings(&survey, &sizes, classes.unknown_instances, [dropped, graph.total()]);
    let (stamp, layout) = ((survey.millis, survey.objects, survey.end), sizes.layout);
    let numbers = classes.number_fields();
    let dump = Dump::new(bytes, survey, numbers, kept);
    graph.read_names(&dump);
    let jvm = Jvm {
        run_id: format!("{:016x}", FxBuildHasher.hash_one(stamp)),
        version: Texts::new(&graph, &dump)
            .static_text(jdk::VERSION_FIELDS)
            .unwrap_or("unknown".into()),
        collector: "unknown".into(),
        layout: layout.to_string(),
    };
    // A later time has more than four digits in its year.
    let taken_at = UNIX_EPOCH + Duration::from_millis(stamp.0.min(250_000_000_000_000));
    let (engine, pause) = (Engine::HeapDump, Duration::ZERO);
    let provenance =
        Provenance { jvm, layout, engine, taken_at, pause, warnings, has_partial_roots: false };
    Ok(Opened { graph, provenance, dump: Some(Arc::new(dump)) })
}

fn warnings(
    survey: &Survey,
    sizes: &Sizes,
    unknown: u64,
    [dropped, kept]: [Tally; 2],
) -> Vec<String> {
    let cut = survey.cut_at.map(|at| {
        format!(
            "The dump is cut short (truncated) after {at} bytes. The objects and roots beyond that \
             are missing, so sizes may be too small, and some objects have no known holder."
        )
    });
    let is_telling = dropped.bytes >= TELLING_BYTES.max(kept.bytes / TELLING_PART);
    let garbage = is_telling.then(|| {
        format!(
            "{} objects of {} MB have no path from a root, and are left out as garbage.",
            dropped.count,
            dropped.bytes >> 20
        )
    });
    let unknown = (unknown > 0).then(|| {
        format!("The dump lacks the classes of {unknown} objects, so what those hold is unknown.")
    });
    let guess = sizes.is_guessed.then(|| {
        format!(
            "The dump does not tell the sizes of its objects. They are guessed as: {}.",
            sizes.layout
        )
    });
    let further =
        survey.has_further_dumps.then(|| "The file has several dumps. This is the first.".into());
    [cut, garbage, unknown, guess, further].into_iter().flatten().collect()
}
