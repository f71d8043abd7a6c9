mod damage;
mod sample;

use super::*;
use flate2::Compression;
use flate2::read::GzEncoder;
use heapstats_analysis::graph::{Listing, Target};
use heapstats_analysis::{Id, Tally};
use sample::Sample;
use std::io::Read;
use std::path::PathBuf;

const NO_LIMITS: WriteLimits =
    WriteLimits { bytes: u64::MAX, memory: u64::MAX, patience: Duration::MAX };

fn read_within(bytes: &[u8], memory: usize, folders: Vec<PathBuf>) -> Result<Opened> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let scratch = &Scratch::new(folders, memory);
    open(file.path(), &Means { space: &scratch.space(3), scratch, progress: &AtomicU8::new(0) })
}

fn read(bytes: &[u8]) -> Result<Opened> {
    read_within(bytes, usize::MAX, vec![std::env::temp_dir()])
}

fn refusal(bytes: &[u8]) -> String {
    read(bytes).err().expect("it is refused").to_string()
}

fn saved(opened: &Opened) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph");
    GraphWriter::create(&path, NO_LIMITS)
        .unwrap()
        .write(&opened.graph, &opened.provenance)
        .unwrap();
    std::fs::read(path).unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    for member in bytes.chunks(500) {
        GzEncoder::new(member, Compression::fast()).read_to_end(&mut packed).unwrap();
    }
    packed
}

fn orders() -> Target {
    Target::Named("shop.Order".into(), Id(0))
}

/// All orders, and what the largest retains.
fn figures(opened: &Opened) -> (Tally, u64) {
    let largest = opened.graph.page(&Listing::Instances(orders()), 0..1).unwrap().objects.remove(0);
    (opened.graph.tally_of(orders()), largest.retained)
}

#[test]
fn a_dump_is_the_same_gzipped_in_another_order_and_as_a_graph_file() {
    let dump = Sample::default().bytes();
    let reordered = Sample { has_classes_last: true, ..Sample::default() }.bytes();
    let graph = saved(&read(&dump).unwrap());
    for bytes in [&dump, &gzipped(&dump), &reordered, &graph, &gzipped(&graph)] {
        let opened = read(bytes).unwrap();
        assert_eq!(opened.provenance.engine, Engine::HeapDump);
        assert_eq!(opened.graph.tally_of(orders()).count, 21, "the garbage is left out");
        assert_eq!(figures(&opened), figures(&read(&dump).unwrap()));
    }
}

#[test]
fn ids_of_four_bytes_mean_small_headers() {
    let opened = read(&Sample { id_bytes: 4, ..Sample::default() }.bytes()).unwrap();

    assert_eq!(figures(&opened), (Tally { count: 21, bytes: 21 * 16 }, 20 * (16 + 40)));
    assert!(opened.provenance.warnings.is_empty());
}

#[test]
fn a_graph_file_keeps_which_arrays_are_equal() {
    let opened = read(&Sample { orders: 400, ..Sample::default() }.bytes()).unwrap();
    let wasted = |opened: &Opened| -> Vec<_> {
        let waste = opened.graph.waste(opened.provenance.layout).unwrap();
        waste.iter().map(|it| it.trace.tally.count).collect()
    };
    assert!(!read(&saved(&opened)).unwrap().graph.has_compared_arrays());

    let space = Scratch::new(Vec::new(), usize::MAX).space(3);
    opened.dump.as_ref().unwrap().compare_arrays(&opened.graph, &space).unwrap();
    assert_eq!(wasted(&opened), [300 - 3]);
    assert_eq!(wasted(&read(&saved(&opened)).unwrap()), [300 - 3]);
}

#[test]
fn with_no_memory_it_works_from_disk_and_with_no_disk_it_says_so() {
    let dump = Sample { orders: 150_000, id_bytes: 4, ..Sample::default() }.bytes();
    // The usual folder for such files may be in memory.
    let disk = std::env::current_exe().unwrap().parent().unwrap().to_path_buf();

    assert_eq!(
        figures(&read_within(&dump, 0, vec![disk]).unwrap()),
        figures(&read(&dump).unwrap())
    );
    assert!(matches!(read_within(&dump, 0, Vec::new()), Err(Error::NoMemory(_))));
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let (folder, opened) =
        (tempfile::tempdir().unwrap(), read(&Sample::default().bytes()).unwrap());
    let path = folder.path().join("graph");
    std::fs::write(&path, "old").unwrap();

    drop(GraphWriter::create(&path, NO_LIMITS).unwrap());
    let writer = GraphWriter::create(&path, WriteLimits { bytes: 100, ..NO_LIMITS }).unwrap();
    let failure = writer.write(&opened.graph, &opened.provenance).unwrap_err();

    assert_eq!(failure.kind(), std::io::ErrorKind::FileTooLarge);
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn other_files_are_named() {
    let cases: [(&[u8], &str); 6] = [
        (b"", "empty"),
        (b"\0\x12portable heap dump\0\0\0\x05", "OpenJ9"),
        (b"JAVA PROFILE 1.0.3\0", "Android"),
        (b"JAVA PRO", "cut short"),
        (b"HEAPGRPH\x02\0\0\0", "format version 2"),
        (&gzipped(b"num #instances"), "neither"),
    ];
    for (bytes, words) in cases {
        assert!(refusal(bytes).contains(words), "{}", refusal(bytes));
    }
}
