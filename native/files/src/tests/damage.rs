//! Both readers on cut and damaged files. Whatever opens must answer every question. The variable
//! `FUZZ` makes the random tests so many times as long.

use super::*;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use heapstats_analysis::graph::Ignored;
use heapstats_analysis::profile::Bounds;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

type Damage = Vec<(Index, u8)>;

fn config() -> ProptestConfig {
    let cases = 300 * std::env::var("FUZZ").map_or(1, |times| times.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn damage() -> impl Strategy<Value = Damage> {
    let byte = prop_oneof![any::<u8>(), Just(0), Just(0xff), 0..8u8, 0x20..0x24u8];
    prop::collection::vec((any::<Index>(), byte), 1..5)
}

fn apply(damage: &Damage, bytes: &mut [u8]) {
    damage.iter().for_each(|(index, byte)| *index.get_mut(bytes) = *byte);
}

fn ask_everything(bytes: &[u8]) {
    let Ok(mut opened) = read(bytes) else { return };
    if let Some(dump) = &opened.dump {
        let space = Scratch::new(Vec::new(), usize::MAX).space(3);
        dump.compare_arrays(&opened.graph, &space).unwrap();
        opened.graph.show_keys(dump.clone());
    }
    let graph = &opened.graph;
    graph.prepare().unwrap();
    graph.suspects().unwrap();
    graph.groups().unwrap();
    graph.waste(opened.provenance.layout).unwrap();
    graph.paths_to(orders(), &Ignored::default()).unwrap();
    graph.profile(Bounds::within(0), 100).unwrap();
    for node in 1..=graph.total().count as u32 {
        graph.trace_to(node).unwrap();
        graph.page(&Listing::Referrers(node), 0..9).unwrap();
    }
    if graph.total().count > 0 {
        assert_eq!(read(&saved(&opened)).unwrap().graph.total(), graph.total());
    }
}

/// The graph file with a change to the content of one frame, and with a checksum that fits it.
fn with_frame_changed(file: &[u8], is_index: bool, damage: &Damage) -> Vec<u8> {
    let (mut out, mut rest) = (file[..12].to_vec(), &file[12..]);
    while let Some(&length) = rest.first_chunk() {
        let mut frame = rest[8..][..u32::from_le_bytes(length) as usize].to_vec();
        rest = &rest[8 + frame.len()..];
        if is_index && rest.is_empty() {
            let mut index = Vec::new();
            ZlibDecoder::new(&*frame.split_off(3)).read_to_end(&mut index).unwrap();
            apply(damage, &mut index);
            ZlibEncoder::new(&*index, Compression::fast()).read_to_end(&mut frame).unwrap();
        } else if !is_index && out.len() == 12 {
            apply(damage, &mut frame);
        }
        out.extend([frame.len() as u32, crc32fast::hash(&frame)].map(u32::to_le_bytes).concat());
        out.extend(frame);
    }
    out
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_damaged_dump_is_refused_or_answers(damage in damage(), has_classes_last: bool) {
        let mut dump = Sample { orders: 6, has_classes_last, ..Sample::default() }.bytes();
        apply(&damage, &mut dump);
        ask_everything(&dump);
    }

    #[test]
    fn a_graph_file_is_refused_or_answers_even_if_its_checksums_fit(damage in damage(), is_index: bool) {
        let file = saved(&read(&Sample { orders: 6, ..Sample::default() }.bytes()).unwrap());
        ask_everything(&with_frame_changed(&file, is_index, &damage));
    }
}

#[test]
fn a_graph_file_with_any_byte_changed_or_missing_is_refused() {
    let file = saved(&read(&Sample::default().bytes()).unwrap());
    for position in 1..file.len() {
        let mut changed = file.clone();
        changed[position] ^= 1;
        assert!(read(&changed).is_err(), "byte {position}");
        assert!(refusal(&file[..position]).contains("cut short"), "byte {position}");
    }
}

#[test]
fn a_dump_that_is_cut_anywhere_gives_what_it_has_and_says_so() {
    let (dump, mut most) = (Sample { orders: 4, ..Sample::default() }.bytes(), 0);
    for length in 1..dump.len() {
        match read(&dump[..length]) {
            Ok(opened) => {
                assert!(opened.provenance.warnings[0].contains("cut short"), "{length} bytes");
                assert!(opened.graph.tally_of(orders()).count >= most);
                most = opened.graph.tally_of(orders()).count;
            }
            Err(error) => {
                assert!(most == 0 && error.to_string().contains("cut short"), "{length}: {error}")
            }
        }
    }
    assert_eq!(most, 6);
    let packed = gzipped(&dump);
    assert!(
        read(&packed[..packed.len() - 20]).unwrap().provenance.warnings[0].contains("cut short")
    );
}
