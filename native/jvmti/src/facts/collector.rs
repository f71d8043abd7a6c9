//! The garbage collectors that the library can tell apart.

use std::fmt;

/// A garbage collector. It displays as the name that snapshots and recordings store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collector {
    /// `-XX:+UseG1GC`.
    G1,
    /// `-XX:+UseParallelGC`.
    Parallel,
    /// `-XX:+UseSerialGC`.
    Serial,
    /// `-XX:+UseZGC` with one generation.
    SingleZgc,
    /// `-XX:+UseZGC` with a young and an old generation.
    GenerationalZgc,
    /// `-XX:+UseShenandoahGC`.
    Shenandoah,
    /// `-XX:+UseConcMarkSweepGC`.
    Cms,
    /// `-XX:+UseEpsilonGC`, which never collects.
    Epsilon,
    /// The collector of a JVM whose flags cannot be read.
    Unknown,
}

impl fmt::Display for Collector {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Collector::G1 => "G1",
            Collector::Parallel => "Parallel",
            Collector::Serial => "Serial",
            Collector::SingleZgc | Collector::GenerationalZgc => "ZGC",
            Collector::Shenandoah => "Shenandoah",
            Collector::Cms => "CMS",
            Collector::Epsilon => "Epsilon",
            Collector::Unknown => "unknown",
        })
    }
}
