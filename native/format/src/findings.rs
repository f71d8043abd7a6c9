//! What a heap graph answers.

use crate::class_list::Rows;

use crate::{Encoded, schema};
use flatbuffers::{FlatBufferBuilder, WIPOffset};
use heapstats_analysis::graph::{Field, Finding, Group, Hop, RootKind, Via, WasteKind};
use heapstats_analysis::{Class, Loader, Tally};
use std::sync::Arc;

/// Encodes `findings` in their order.
pub fn encode_findings(findings: &[Finding]) -> Encoded {
    encode(findings, &[])
}

/// Encodes `groups` in their order.
pub fn encode_groups(groups: &[Group]) -> Encoded {
    encode(&[], groups)
}

fn encode(findings: &[Finding], groups: &[Group]) -> Encoded {
    let mut writer = Writer::default();
    let traces: Vec<_> = findings.iter().map(|finding| writer.finding(finding)).collect();
    let groups: Vec<_> = groups.iter().map(|group| writer.group(group)).collect();
    let args = schema::FindingsArgs {
        traces: Some(writer.out.create_vector(&traces)),
        groups: (!groups.is_empty()).then(|| writer.out.create_vector(&groups)),
        ..Default::default()
    };
    writer.finish(args)
}

fn waste_kind(kind: WasteKind) -> schema::WasteKind {
    match kind {
        WasteKind::EmptyCollections => schema::WasteKind::EMPTY_COLLECTIONS,
        WasteKind::TinyCollections => schema::WasteKind::TINY_COLLECTIONS,
        WasteKind::OversizedCollections => schema::WasteKind::OVERSIZED_COLLECTIONS,
        WasteKind::BoxedNumbers => schema::WasteKind::BOXED_NUMBERS,
        WasteKind::ZeroArrays => schema::WasteKind::ZERO_ARRAYS,
        WasteKind::DuplicateStrings => schema::WasteKind::DUPLICATE_STRINGS,
        WasteKind::DuplicateArrays => schema::WasteKind::DUPLICATE_ARRAYS,
    }
}

/// Writes the parts of paths, and lists the classes that they name.
#[derive(Default)]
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
    /// The message of those findings, with the classes that they name.
    pub(crate) fn finish(self, args: schema::FindingsArgs<'static>) -> Encoded {
        let Writer { mut out, rows } = self;
        let traces = args.traces.or_else(|| Some(out.create_vector::<WIPOffset<_>>(&[])));
        let args = schema::FindingsArgs { class_list: Some(rows.write(&mut out)), traces, ..args };
        let findings = Some(schema::Findings::create(&mut out, &args));
        Encoded::finish(out, &schema::MessageArgs { findings, ..Default::default() })
    }

    pub(crate) fn loader(&mut self, loader: &'f Loader) -> i32 {
        self.rows.add_loader(loader);
        self.rows.position(loader.id)
    }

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
        Finding { target, trace, pile, waste }: &'f Finding,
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
            waste: waste.map(waste_kind).unwrap_or_default(),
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

    pub(crate) fn hop(&mut self, hop: &'f Hop) -> WIPOffset<schema::HopRow<'static>> {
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
            loader: hop.loader.as_ref().map_or(-1, |loader| self.loader(loader)),
            repeats: hop.repeats as i64,
            key,
            is_inside: hop.is_inside,
            is_inner: false,
            edge_from: hop.edge.from as i64,
            edge_to: hop.edge.to.into(),
            map_key: hop.map_key.as_ref().map(|text| self.out.create_string(text)),
            name: hop.name.as_ref().map(|text| self.out.create_string(text)),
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
