//! What every system must do alike.

use crate::*;
use std::fs::File;
use std::io::Write;

#[test]
fn memory_that_is_not_mapped_gives_no_bytes_and_no_crash() {
    let (memory, known, mut read) = (OwnMemory::open().unwrap(), *b"heap", [0; 4]);

    assert!(memory.read(known.as_ptr().expose_provenance(), &mut read));
    assert_eq!(read, known);
    assert!([0, 8, usize::MAX - 8].iter().all(|&address| !memory.read(address, &mut read)));
}

#[test]
fn a_lock_shows_to_others_keeps_no_reader_out_and_ends_with_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("locked");
    let mut writer = File::create(&path).unwrap();
    lock(&writer).unwrap();
    writer.write_all(b"frame").unwrap();

    assert!(is_locked(&File::open(&path).unwrap()).unwrap());
    assert_eq!(std::fs::read(&path).unwrap(), b"frame");
    drop(writer);
    assert!(!is_locked(&File::open(&path).unwrap()).unwrap());
}

#[test]
fn a_file_with_no_name_has_a_volume_and_can_be_given_room() {
    let file = tempfile::tempfile().unwrap();
    allocate(&file, 1 << 16).unwrap();

    assert_eq!(file.metadata().unwrap().len(), 1 << 16);
    assert!((1..u64::MAX).contains(&Volume::of(&file).unwrap().free));
}

#[cfg(target_os = "linux")]
#[test]
fn a_store_leaves_a_page_as_protected_as_it_was() {
    let writable = memmap2::MmapMut::map_anon(4096).unwrap();
    let read_only = memmap2::MmapMut::map_anon(4096).unwrap().make_read_only().unwrap();
    for (page, was_writable) in [(writable.as_ptr(), true), (read_only.as_ptr(), false)] {
        let slot = page.cast::<usize>().wrapping_add(1).cast_mut();
        let address = slot.expose_provenance();
        // SAFETY: the page is this test's. The kernel reports a page that it cannot write a random
        // byte to, where a store would crash.
        let (first, second, stored, is_writable) = unsafe {
            let (first, second) = (replace(address, 0, 7), replace(address, 0, 8));
            (first, second, slot.read(), libc::getrandom(slot.cast(), 1, 0) == 1)
        };
        assert_eq!((first.unwrap(), second.unwrap()), (true, false));
        assert_eq!((stored, is_writable), (7, was_writable));
    }
}
