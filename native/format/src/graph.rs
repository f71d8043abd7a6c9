//! What is known of an open graph, and its objects and totals.

use crate::class_list::epoch_millis;
use crate::findings::Writer;
use crate::message::{engine, write_jvm, write_texts};
use crate::profile::origin;
use crate::{Encoded, Taking, schema};
use flatbuffers::FlatBufferBuilder;
use heapstats_analysis::Id;
use heapstats_analysis::graph::{Graph, Page, Subject, Total};

/// Encodes what is known of a graph without any analysis.
pub fn encode_graph(
    id: Id,
    graph: &Graph,
    taking: &Taking,
    warnings: &[String],
    can_compare_arrays: bool,
) -> Encoded {
    let (mut out, total) = (FlatBufferBuilder::new(), graph.total());
    let args = schema::GraphFactsArgs {
        id: id.0 as i64,
        engine: engine(taking.engine),
        pause_nanos: taking.pause.as_nanos() as i64,
        total_instances: total.count as i64,
        total_bytes: total.bytes as i64,
        threads: Some(write_texts(&mut out, &Vec::from_iter(graph.threads()))),
        jvm: Some(write_jvm(&mut out, taking.jvm)),
        taken_at_millis: epoch_millis(taking.at),
        warnings: Some(write_texts(&mut out, warnings)),
        can_compare_arrays,
        has_partial_roots: taking.has_partial_roots,
    };
    let graph = Some(schema::GraphFacts::create(&mut out, &args));
    Encoded::finish(out, &schema::MessageArgs { graph, ..Default::default() })
}

/// Encodes a part of a list of objects.
pub fn encode_page(page: &Page) -> Encoded {
    let (mut writer, mut rows) = (Writer::default(), Vec::new());
    for object in &page.objects {
        let args = schema::ObjectRowArgs {
            hop: Some(writer.hop(&object.hop)),
            bytes: object.bytes as i64,
            retained_bytes: object.retained as i64,
            dominated: object.dominated as i64,
            origin: object.origin.as_ref().map(|it| origin(&mut writer.out, it)),
        };
        rows.push(schema::ObjectRow::create(&mut writer.out, &args));
    }
    let (objects, list_length) = (Some(writer.out.create_vector(&rows)), page.length as i64);
    writer.finish(schema::FindingsArgs { objects, list_length, ..Default::default() })
}

/// Encodes `totals` in their order.
pub fn encode_totals(totals: &[Total]) -> Encoded {
    let (mut writer, mut rows) = (Writer::default(), Vec::new());
    for total in totals {
        let (name, loader) = match &total.subject {
            Subject::Name(name) => (Some(writer.out.create_string(name)), -1),
            Subject::Loader(loader) => (None, writer.loader(loader)),
        };
        let [instances, bytes, retained_bytes] =
            [total.own.count, total.own.bytes, total.retained].map(|it| it as i64);
        let args = schema::TotalRowArgs { name, loader, instances, bytes, retained_bytes };
        rows.push(schema::TotalRow::create(&mut writer.out, &args));
    }
    let totals = Some(writer.out.create_vector(&rows));
    writer.finish(schema::FindingsArgs { totals, ..Default::default() })
}
