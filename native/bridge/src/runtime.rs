//! What all copies of the jar share.

use crate::boundary::{Error, Result};
use crate::calls::{FailureKind, Startup};
use crate::engines::Engines;
use crate::logging;
use heapstats_analysis::Jvm;
use heapstats_hotspot::Identity;
use heapstats_jvmti::facts::{Collector, Facts, Release};
use heapstats_jvmti::portable::{
    Tagging, count_full_collections_with, expect_no_collections, protect_soft_references,
};
use heapstats_jvmti::{ClassTable, FailPoint};
use jni::JNIEnv;
use parking_lot::Mutex;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::time::SystemTime;

static RUNTIME: OnceLock<Runtime> = OnceLock::new();

pub(crate) struct Runtime {
    pub(crate) table: &'static ClassTable,
    /// `None` if this is not HotSpot.
    pub(crate) identity: Option<Identity>,
    pub(crate) jvm: Jvm,
    pub(crate) facts: Facts,
    /// Where a graph works when memory is short.
    pub(crate) tmpdir: PathBuf,
    pub(crate) engines: Engines,
    /// How many objects the last count or graph has found; 0 before that.
    pub(crate) live_objects: AtomicU64,
    /// How many references the last graph had.
    pub(crate) live_references: AtomicU64,
}

impl Runtime {
    /// The first call that succeeds decides the log; later ones do nothing.
    pub(crate) fn start(jni: JNIEnv, startup: Startup) -> Result<()> {
        static STARTING: Mutex<()> = Mutex::new(());
        let _alone = STARTING.lock();
        if RUNTIME.get().is_some() {
            return Ok(());
        }
        logging::start(startup.log_level, &startup.log_file)?;
        let release = Release::of_version(&startup.java_version);
        // The JVM unloads a library with the class loader that loaded it, but JVMTI would go on
        // calling this one.
        if !heapstats_platform::stay_loaded() {
            return Err(Error::Stated(
                FailureKind::UNSUPPORTED,
                "The system would unload the native library.".into(),
            ));
        }
        let table = ClassTable::get(jni)?;
        FailPoint::configure(table.jvmti());
        let identity = Identity::of(table.jvmti(), release);
        let facts = identity
            .as_ref()
            .map_or(Facts { release, collector: Collector::Unknown }, |it| it.facts);
        if let Some(identity) = &identity {
            identity.share_weak_references();
            identity.full_collections().inspect(|it| count_full_collections_with(it));
            if identity.ignores_forced_collections {
                expect_no_collections();
            }
            if facts.forced_collection_clears_soft_references() {
                protect_soft_references();
            }
        }
        let jvm = Jvm {
            run_id: format!("{:016x}", RandomState::new().hash_one(SystemTime::now())),
            version: startup.java_version,
            collector: facts.collector.to_string(),
            layout: identity
                .as_ref()
                .map_or("unknown".into(), |identity| identity.layout.to_string()),
        };
        log::info!("Started on JDK {} with {}; {}.", jvm.version, jvm.collector, jvm.layout);
        RUNTIME.get_or_init(|| Runtime {
            table,
            identity,
            jvm,
            facts,
            tmpdir: startup.tmpdir,
            engines: Engines::default(),
            live_objects: AtomicU64::new(0),
            live_references: AtomicU64::new(0),
        });
        Ok(())
    }

    pub(crate) fn tagging(&self) -> Tagging {
        if self.facts.may_tag_in_any_walk() { Tagging::InAnyWalk } else { Tagging::OnlyInTraces }
    }

    pub(crate) fn get() -> Result<&'static Runtime> {
        RUNTIME.get().ok_or_else(|| {
            Error::Stated(FailureKind::UNEXPECTED, "The native core has not been started.".into())
        })
    }
}
