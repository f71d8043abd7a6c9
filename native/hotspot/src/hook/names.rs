//! Names a `Klass` from inside a collection, where the JVM cannot be asked.
//!
//! A freed `Klass`'s address is soon another's. That does no harm here: the new class's load event
//! replaces the entry before the class can have instances. Array classes have no event, so they
//! have no entry, and are named after their element.

use crate::Unsupported;
use crate::address::Address;
use crate::heap::{Klass, KlassLayout};
use crate::vm::{Function, Memory, Vm};
use heapstats_analysis::{Class, ClassIndex};
use heapstats_jvmti::{Result, Survey};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Weak};

/// The class at each address, as of its loading.
pub(super) struct Registry {
    classes: Mutex<FxHashMap<Address, Weak<Class>>>,
    /// `Unsafe.getLong`, which reads a mirror's field while the collector cannot move it.
    get_long: Function,
    mirror_klass: usize,
    memory: Memory,
}

pub(super) enum Element {
    Known(Arc<Class>),
    /// Loaded while the JVM hid its events, as it does while it mounts a virtual thread.
    Unannounced(Address),
    /// The whole name of an array of primitives.
    Primitive(String),
    /// Of the CDS archive, and never loaded.
    Dormant,
}

pub(super) struct Name {
    pub(super) element: Element,
    pub(super) dimensions: usize,
}

/// The classes that one cycle has met, by [`ClassIndex`].
#[derive(Default)]
pub(super) struct Names {
    indices: FxHashMap<Address, ClassIndex>,
    pub(super) names: Vec<Name>,
}

impl Registry {
    pub(super) fn probe(vm: &Vm) -> std::result::Result<Self, Unsupported> {
        Ok(Registry {
            classes: Mutex::default(),
            get_long: vm.symbols.function(&["Unsafe_GetLong"])?,
            mirror_klass: vm.structs.int(&["java_lang_Class::_klass_offset"])?,
            memory: Memory::open()?,
        })
    }

    pub(super) fn start(self: &Arc<Self>, survey: &Survey) -> Result<()> {
        let registry = self.clone();
        survey.observe(move |jni, mirror, class| registry.add(jni, mirror, class))
    }

    fn add(&self, jni: JNIEnv, mirror: JObject, class: &Arc<Class>) {
        if class.is_array() {
            return;
        }
        let (jni, mirror) = (Address::of(jni.get_native_interface()), Address::of(*mirror));
        // SAFETY: it is a JNI method of an unused receiver, an object and an offset in it.
        let klass =
            unsafe { self.get_long.call([jni, Address::NULL, mirror, Address(self.mirror_klass)]) };
        let mut classes = self.classes.lock();
        if classes.len() == classes.capacity() {
            classes.retain(|_, class| class.strong_count() > 0);
            let kept = classes.len();
            classes.reserve(kept);
        }
        classes.insert(klass, Arc::downgrade(class));
    }

    pub(super) fn class_at(&self, klass: Address) -> Option<Arc<Class>> {
        self.classes.lock().get(&klass)?.upgrade()
    }

    /// `None` if there is nothing like a class at that address.
    fn klass<'l>(&self, layout: &'l KlassLayout, address: Address) -> Option<Klass<'l>> {
        let word = |at| self.memory.follow(at, 0);
        // SAFETY: a registered class with an instance exists. For any other the reads are checked.
        (self.class_at(address).is_some() || layout.looks_like_klass(address, word))
            .then(|| unsafe { layout.klass(address) })
    }

    fn name(&self, layout: &KlassLayout, address: Address) -> Option<Name> {
        let klass = self.klass(layout, address)?;
        let name = klass.name();
        let bottom = klass.bottom().map_or(Some(klass), |bottom| self.klass(layout, bottom))?;
        let element = match self.class_at(bottom.address) {
            _ if bottom.layout_helper() < 0 => {
                Element::Primitive(String::from_utf8_lossy(name).replace('/', "."))
            }
            Some(class) => Element::Known(class),
            None if bottom.mirror_slot().is_none() => Element::Dormant,
            None => Element::Unannounced(bottom.address),
        };
        Some(Name { element, dimensions: klass.dimensions() })
    }
}

impl Names {
    pub(super) fn index(
        &mut self,
        registry: &Registry,
        layout: &KlassLayout,
        klass: Address,
    ) -> Option<ClassIndex> {
        if let Some(&index) = self.indices.get(&klass) {
            return Some(index);
        }
        let index = ClassIndex(self.names.len() as u32);
        self.names.push(registry.name(layout, klass)?);
        self.indices.insert(klass, index);
        Some(index)
    }
}
