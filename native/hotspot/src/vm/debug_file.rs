//! Finds the symbols of a stripped library in a file of their own, where a debugger would.

use memmap2::Mmap;
use object::Object;
use std::fmt::Write;
use std::path::Path;

const DEBUG_FOLDER: &str = "/usr/lib/debug";

pub(super) fn map(path: &Path) -> std::io::Result<Mmap> {
    // SAFETY: package managers replace the JVM's files, and change none in place.
    unsafe { Mmap::map(&std::fs::File::open(path)?) }
}

/// Another build's symbols would be wrong addresses, so the file must be proved to belong.
pub(super) fn find(path: &Path, library: &[u8]) -> Option<Mmap> {
    let elf = object::File::parse(library).ok()?;
    let (id, link) = (elf.build_id().ok()?, elf.gnu_debuglink().ok()?);
    let mut candidates = Vec::new();
    if let Some([first, rest @ ..]) = id {
        let mut name = format!("{DEBUG_FOLDER}/.build-id/{first:02x}/");
        rest.iter().try_for_each(|byte| write!(name, "{byte:02x}")).ok()?;
        candidates.push((name + ".debug").into());
    }
    if let Some(name) = link.and_then(|(name, _)| str::from_utf8(name).ok()) {
        let folder = path.canonicalize().ok()?.parent()?.to_owned();
        let mirrored = Path::new(DEBUG_FOLDER).join(folder.strip_prefix("/").ok()?);
        candidates.extend([
            folder.join(name),
            folder.join(".debug").join(name),
            mirrored.join(name),
        ]);
    }
    let belongs = |file: &Mmap| match id {
        Some(_) => object::File::parse(&file[..]).is_ok_and(|it| it.build_id() == Ok(id)),
        None => link.is_some_and(|(_, checksum)| crc32fast::hash(file) == checksum),
    };
    candidates.iter().filter_map(|path| map(path).ok()).find(belongs)
}
