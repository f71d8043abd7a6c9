//! How much memory this process has, and can still take. Past a cgroup's limit `malloc` succeeds and the
//! kernel kills, so the limit must be read beforehand.

use std::fs::read_to_string;
use std::path::Path;

/// The names that one version of cgroups uses.
struct Files {
    mount: &'static str,
    limit: &'static str,
    usage: &'static str,
    /// The lines of `memory.stat` with caches that the kernel gives up before it kills. A file that
    /// was read twice is active, and goes just the same. Files in a `tmpfs` are in neither list.
    reclaimable: &'static [&'static str],
}

const V1: Files = Files {
    mount: "sys/fs/cgroup/memory",
    limit: "memory.limit_in_bytes",
    usage: "memory.usage_in_bytes",
    reclaimable: &["total_inactive_file", "total_active_file"],
};
const V2: Files = Files {
    mount: "sys/fs/cgroup",
    limit: "memory.max",
    usage: "memory.current",
    reclaimable: &["inactive_file", "active_file", "slab_reclaimable"],
};

/// A cgroup that has a limit.
#[derive(Clone, Copy)]
pub(crate) struct Container {
    /// Without the page cache that the kernel would give up.
    pub(crate) used: usize,
    pub(crate) limit: usize,
}

impl Container {
    fn free(&self) -> usize {
        self.limit.saturating_sub(self.used)
    }
}

/// The least of what the machine and each enclosing cgroup have free; `None` if nothing says.
pub(crate) fn free_bytes(root: &Path) -> Option<usize> {
    let machine =
        entry(&root.join("proc/meminfo"), "MemAvailable:").map(|kilobytes| kilobytes << 10);
    let machine = machine.or_else(heapstats_platform::free_memory);
    container(root).iter().map(Container::free).chain(machine).min()
}

/// The resident size as the kernel counts it, and the part of that which is shared memory.
pub(crate) fn resident(root: &Path) -> Option<(usize, Option<usize>)> {
    let status = read_to_string(root.join("proc/self/status")).ok()?;
    let bytes = |key| entry_in(&status, key).map(|kilobytes| kilobytes << 10);
    Some((bytes("VmRSS:")?, bytes("RssShmem:")))
}

/// The enclosing cgroup that has the least free.
pub(crate) fn container(root: &Path) -> Option<Container> {
    let membership = read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let groups = membership.lines().filter_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let files = match controllers {
            "" => &V2,
            _ => controllers.split(',').any(|name| name == "memory").then_some(&V1)?,
        };
        // A container may see its own group at the mount point, under a path that is not there.
        let enclosing = Path::new(path.trim_start_matches('/')).ancestors();
        Some(enclosing.filter_map(|path| read(&root.join(files.mount).join(path), files)))
    });
    groups.flatten().min_by_key(Container::free)
}

fn read(group: &Path, files: &Files) -> Option<Container> {
    let number = |name| read_to_string(group.join(name)).ok()?.trim().parse::<usize>().ok();
    // Version 1 gives a huge number for no limit.
    let limit = number(files.limit).filter(|&limit| limit < 1 << 60)?;
    let stat = read_to_string(group.join("memory.stat")).unwrap_or_default();
    let reclaimable = files.reclaimable.iter().filter_map(|key| entry_in(&stat, key)).sum();
    Some(Container { used: number(files.usage)?.saturating_sub(reclaimable), limit })
}

fn entry(file: &Path, key: &str) -> Option<usize> {
    entry_in(&read_to_string(file).ok()?, key)
}

fn entry_in(text: &str, key: &str) -> Option<usize> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        (words.next()? == key).then(|| words.next()?.parse().ok())?
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn free(files: &[(&str, &str)]) -> Option<usize> {
        let root = tempfile::tempdir().unwrap();
        for (path, content) in
            [("proc/meminfo", "MemFree: 1 kB\nMemAvailable:  8 kB\n")].iter().chain(files)
        {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        free_bytes(root.path())
    }

    #[test]
    fn with_no_cgroup_the_machine_decides() {
        assert_eq!(free(&[]), Some(8192));
    }

    #[test]
    fn an_enclosing_limit_binds_and_page_cache_counts_as_free() {
        let files = [
            ("proc/self/cgroup", "0::/pod/app\n"),
            ("sys/fs/cgroup/pod/app/memory.max", "max\n"),
            ("sys/fs/cgroup/pod/app/memory.current", "100\n"),
            ("sys/fs/cgroup/pod/memory.max", "1000\n"),
            ("sys/fs/cgroup/pod/memory.current", "900\n"),
            ("sys/fs/cgroup/pod/memory.stat", "shmem 9\nactive_file 500\ninactive_file 200\n"),
        ];
        assert_eq!(free(&files), Some(800));
    }

    #[test]
    fn a_version_1_container_has_its_group_at_the_mount_point() {
        let files = [
            ("proc/self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "1100\n"),
        ];
        assert_eq!(free(&files), Some(0));
    }
}
