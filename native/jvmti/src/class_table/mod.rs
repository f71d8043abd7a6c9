//! Gives every class and loader an id, as a tag on its object, and learns of unloads when the
//! collector frees that object. There is one table in a JVM, and it never stops.
//!
//! | lock | guards | held across calls into the JVM |
//! |---|---|---|
//! | `records` and each queue's | what `ObjectFree` changes, on JDK 8 and 11 inside the collector | never |
//! | `claims` | the step from "has no tag" to "has one" | `GetTag` and `SetTag` |
//! | `watches` | the weak references that tell of unloads | `IsSameObject`, and a pause that reads them |
//! | `survey` | heap walks, and tags on anything that no class event names | yes |

mod closed;
mod describe;
mod events;
mod fields;
mod named_fields;
mod records;
mod subclasses;
mod survey;
mod unloads;
mod watches;

pub use fields::{FieldCatalog, FieldId, FieldNumbering};
pub use survey::Survey;
pub use unloads::UnloadQueue;
pub use watches::Watched;

use crate::env::Capability;
use crate::{Jvmti, Result, Tag};
use describe::LoaderFields;
use heapstats_analysis::{Class, Id, Loader};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::Mutex;
use records::Records;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

static TABLE: OnceLock<ClassTable> = OnceLock::new();

/// How many locks guard the giving of ids. There are many, so that a thread that loads a class
/// rarely waits for another, which a debugger may have suspended.
const CLAIMS: usize = 256;

type Observer = Box<dyn Fn(JNIEnv, JObject, &Arc<Class>) + Send + Sync>;

/// The classes and loaders of this JVM.
pub struct ClassTable {
    jvmti: Jvmti,
    loader_fields: LoaderFields,
    bootstrap: Arc<Loader>,
    next_id: AtomicU64,
    records: Mutex<Records>,
    observer: OnceLock<Observer>,
    claims: [Mutex<()>; CLAIMS],
    watches: Mutex<watches::Watches>,
    /// See [`Survey::watch_all_classes`].
    watches_all: AtomicBool,
    survey: Mutex<survey::Guarded>,
}

impl ClassTable {
    /// The table, which the first call starts and fills.
    pub fn get(jni: JNIEnv) -> Result<&'static ClassTable> {
        static STARTED: Mutex<bool> = Mutex::new(false);
        let mut started = STARTED.lock();
        let table = match TABLE.get() {
            Some(table) => table,
            None => {
                let table = ClassTable::new(jni)?;
                TABLE.get_or_init(|| table)
            }
        };
        if !*started {
            // The events come before the sweep, or a class that is loaded between the two would be
            // missed.
            events::enable(table.jvmti)?;
            table.survey(jni).sweep()?;
            *started = true;
        }
        Ok(table)
    }

    fn new(jni: JNIEnv) -> Result<ClassTable> {
        let jvmti = Jvmti::new(&jni.get_java_vm()?)?;
        jvmti.acquire(&[Capability::TagObjects, Capability::ObjectFree])?;
        Ok(ClassTable {
            jvmti,
            loader_fields: LoaderFields::find(jvmti, jni)?,
            bootstrap: Arc::new(Loader::bootstrap()),
            next_id: AtomicU64::new(Id::BOOTSTRAP.0 + 1),
            records: Mutex::default(),
            observer: OnceLock::new(),
            claims: [const { Mutex::new(()) }; CLAIMS],
            watches: Mutex::default(),
            watches_all: AtomicBool::new(false),
            survey: Mutex::default(),
        })
    }

    /// The environment that holds the tags.
    pub fn jvmti(&self) -> Jvmti {
        self.jvmti
    }

    /// An id that nothing has had.
    pub fn fresh_id(&self) -> Id {
        Id(self.next_id.fetch_add(1, Relaxed))
    }

    /// The id of `object`, if it has one.
    pub fn id_of(&self, object: JObject) -> Result<Option<Id>> {
        self.jvmti.tag(object).map(Tag::id)
    }

    /// Every class in the table, oldest first.
    pub fn classes(&self) -> Vec<Arc<Class>> {
        let mut classes: Vec<_> = self.records.lock().classes().cloned().collect();
        classes.sort_unstable_by_key(|class| class.id);
        classes
    }

    /// Every loader in the table, oldest first.
    pub fn loaders(&self) -> Vec<Arc<Loader>> {
        let mut loaders = vec![self.bootstrap.clone()];
        loaders.extend(self.records.lock().loaders().cloned());
        loaders.sort_unstable_by_key(|loader| loader.id);
        loaders
    }
}
