//! What a heap graph answers.

use crate::class_list::Rows;
use crate::message::engine;
use crate::{Encoded, schema};
use flatbuffers::{FlatBufferBuilder, WIPOffset};
use heapstats_analysis::graph::{Field, Finding, Graph, Group, Hop, RootKind, Via};
use heapstats_analysis::{Class, Engine, Id, Tally};
use std::sync::Arc;
use std::time::Duration;

/// Encodes what is known of a graph without any analysis.
pub fn encode_graph(id: Id, graph: &Graph, taken_by: Engine, pause: Duration) -> Encoded {
    let (mut out, total) = (FlatBufferBuilder::new(), graph.total());
    let threads: Vec<_> = graph.threads().map(|name| out.create_string(name)).collect();
    let args = schema::GraphFactsArgs {
        id: id.0 as i64,
        engine: engine(taken_by),
        pause_nanos: pause.as_nanos() as i64,
        total_instances: total.count as i64,
        total_bytes: total.bytes as i64,
        threads: Some(out.create_vector(&threads)),
    };
    let graph = Some(schema::GraphFacts::create(&mut out, &args));
    Encoded::finish(out, &schema::MessageArgs { graph, ..Default::default() })
}

/// Encodes `findings` in their order.
pub fn encode_findings(findings: &[Finding]) -> Encoded {
    encode(findings, &[])
}

/// Encodes `groups` in their order.
pub fn encode_groups(groups: &[Group]) -> Encoded {
    encode(&[], groups)
}

fn encode(findings: &[Finding], groups: &[Group]) -> Encoded {
    let mut writer = Writer { out: FlatBufferBuilder::new(), rows: Rows::default() };
    let traces: Vec<_> = findings.iter().map(|finding| writer.finding(finding)).collect();
    let groups: Vec<_> = groups.iter().map(|group| writer.group(group)).collect();
    let Writer { mut out, rows } = writer;
    let args = schema::FindingsArgs {
        class_list: Some(rows.write(&mut out)),
        traces: Some(out.create_vector(&traces)),
        groups: (!groups.is_empty()).then(|| out.create_vector(&groups)),
    };
    let findings = Some(schema::Findings::create(&mut out, &args));
    Encoded::finish(out, &schema::MessageArgs { findings, ..Default::default() })
}

/// Writes the parts of paths, and lists the classes that they name.
pub(crate) struct Writer<'f> {
    pub(crate) out: FlatBufferBuilder<'static>,
    pub(crate) rows: Rows<'f>,
}

pub(crate) fn root_kind(kind: RootKind) -> schema::RootKind {
    match kind {
        RootKind::Class => schema::RootKind::CLASS,
        RootKind::Thread => schema::RootKind::THREAD,
        RootKind::Frame => schema::RootKind::FRAME,
        RootKind::JniGlobal => schema::RootKind::JNI_GLOBAL,
        RootKind::Jvm => schema::RootKind::JVM,
        RootKind::Caller => schema::RootKind::CALLER,
        RootKind::Finalizer => schema::RootKind::FINALIZER,
        RootKind::Unknown => schema::RootKind::UNKNOWN,
    }
}

impl<'f> Writer<'f> {
    pub(crate) fn class(&mut self, class: Option<&'f Arc<Class>>) -> i32 {
        class.map_or(-1, |class| {
            self.rows.add_class(class, Tally::default());
            self.rows.position(class.id)
        })
    }

    fn group(&mut self, group: &'f Group) -> schema::GroupRow {
        let (parent, class) = (group.parent as i32, self.class(group.class.as_ref()));
        let (count, retained) = (group.count as i64, group.retained as i64);
        schema::GroupRow::new(parent, class, group.is_mirror, count, retained)
    }

    fn finding(
        &mut self,
        Finding { target, trace, pile }: &'f Finding,
    ) -> WIPOffset<schema::TraceRow<'static>> {
        let hops: Vec<_> = trace.hops.iter().map(|hop| self.hop(hop)).collect();
        let content = |(class, tally): &'f (Arc<Class>, Tally)| {
            schema::ContentRow::new(self.class(Some(class)), tally.count as i64, tally.bytes as i64)
        };
        let contents: Vec<_> = pile.iter().flat_map(|it| &it.contents).map(content).collect();
        let out = &mut self.out;
        let args = schema::TraceRowArgs {
            target: *target as i32,
            root: root_kind(trace.origin.kind),
            thread: trace.origin.thread.as_ref().map(|name| out.create_shared_string(name)),
            method: trace.origin.method.as_ref().map(|name| out.create_shared_string(name)),
            hops: Some(out.create_vector(&hops)),
            count: trace.tally.count as i64,
            bytes: trace.tally.bytes as i64,
            retained_bytes: trace.retained as i64,
            contents: Some(out.create_vector(&contents)),
            pile_hop: pile.as_ref().map_or(-1, |it| it.hop as i32),
            entries: pile.as_ref().map_or(0, |it| it.entries as i64),
            threads: pile.as_ref().map_or(0, |it| it.threads as i64),
            is_sharer: pile.as_ref().is_some_and(|it| it.is_sharer),
            has_more_holders: pile.as_ref().is_some_and(|it| it.has_more_holders),
        };
        schema::TraceRow::create(out, &args)
    }

    pub(crate) fn via(
        &mut self,
        via: &'f Via,
    ) -> (schema::Via, Option<WIPOffset<schema::FieldRow<'static>>>) {
        match via {
            Via::Root => (schema::Via::ROOT, None),
            Via::Field(field) => (schema::Via::FIELD, Some(self.field(field))),
            Via::Element => (schema::Via::ELEMENT, None),
            Via::Class => (schema::Via::CLASS, None),
            Via::Soft => (schema::Via::SOFT, None),
            Via::Jvm => (schema::Via::JVM, None),
            Via::Gap => (schema::Via::GAP, None),
            Via::Loader => (schema::Via::LOADER, None),
            Via::ClassOfLoader => (schema::Via::CLASS_OF_LOADER, None),
        }
    }

    fn hop(&mut self, hop: &'f Hop) -> WIPOffset<schema::HopRow<'static>> {
        let (via, field) = self.via(&hop.via);
        let key = hop.key.as_ref().map(|key| {
            let (type_, field) =
                (self.class(key.class.as_ref()), key.field.as_ref().map(|it| self.field(it)));
            schema::KeyRow::create(
                &mut self.out,
                &schema::KeyRowArgs { type_, field, is_inside: key.is_inside },
            )
        });
        let args = schema::HopRowArgs {
            via,
            field,
            type_: self.class(hop.class.as_ref()),
            mirrored: self.class(hop.mirrored.as_ref()),
            loader: hop.loader.as_ref().map_or(-1, |loader| {
                self.rows.add_loader(loader);
                self.rows.position(loader.id)
            }),
            repeats: hop.repeats as i64,
            key,
            is_inside: hop.is_inside,
            is_inner: false,
            edge_from: hop.edge.from as i64,
            edge_to: hop.edge.to.into(),
        };
        schema::HopRow::create(&mut self.out, &args)
    }

    pub(crate) fn field(&mut self, field: &'f Field) -> WIPOffset<schema::FieldRow<'static>> {
        let (owner, name) =
            (self.class(Some(&field.owner)), Some(self.out.create_shared_string(&field.name)));
        schema::FieldRow::create(
            &mut self.out,
            &schema::FieldRowArgs { owner, name, is_static: field.is_static },
        )
    }
}
