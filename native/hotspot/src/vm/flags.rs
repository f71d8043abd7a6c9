//! The JVM's `-XX` flags, as they stand after ergonomics.

use super::Structs;
use super::structs::text;
use crate::Unsupported;
use crate::address::Address;
use heapstats_jvmti::facts::Collector;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// The flag that selects each collector.
const COLLECTORS: [(&str, Collector); 7] = [
    ("UseG1GC", Collector::G1),
    ("UseParallelGC", Collector::Parallel),
    ("UseZGC", Collector::SingleZgc),
    ("UseShenandoahGC", Collector::Shenandoah),
    ("UseConcMarkSweepGC", Collector::Cms),
    ("UseEpsilonGC", Collector::Epsilon),
    ("UseSerialGC", Collector::Serial),
];

pub(crate) struct Flags(FxHashMap<String, Flag>);

#[derive(Clone, Copy)]
struct Flag {
    value: Address,
    /// The field of the JVM's table that points at `value`. Tools read the flag through it.
    entry: Address,
}

/// Gives a flag another value for a while. It changes the lowest byte alone, so it suits a boolean
/// or a percentage.
pub(crate) struct Override {
    flag: Address,
    value: u8,
    saved: Mutex<Option<u8>>,
}

impl Override {
    pub(crate) fn apply(&self) {
        let mut saved = self.saved.lock();
        // SAFETY: every flag has at least one byte, and the JVM reads it anew each time.
        unsafe {
            saved.get_or_insert(self.flag.read(0));
            self.flag.pointer::<u8>().write_volatile(self.value);
        }
    }

    /// Does nothing unless it is applied.
    pub(crate) fn restore(&self) {
        if let Some(saved) = self.saved.lock().take() {
            // SAFETY: as above.
            unsafe { self.flag.pointer::<u8>().write_volatile(saved) };
        }
    }
}

impl Flags {
    #[cfg(test)]
    pub(crate) fn of(name: &str, value: Address) -> Flags {
        Flags(FxHashMap::from_iter([(name.into(), Flag { value, entry: Address::NULL })]))
    }

    pub(crate) fn read(structs: &Structs) -> Result<Flags, Unsupported> {
        let first = structs.pointer(&["JVMFlag::flags", "Flag::flags"])?;
        let count = structs.pointer(&["JVMFlag::numFlags", "Flag::numFlags"])?.0;
        let size = structs.get(&["sizeof JVMFlag", "sizeof Flag"])?;
        let name = structs.get(&["JVMFlag::_name", "Flag::_name"])?;
        let value = structs.get(&["JVMFlag::_addr", "Flag::_addr"])?;
        let flags = (0..count).map(|index| first.plus(index * size)).filter_map(|flag| {
            // SAFETY: the JVM gave the array and its layout.
            let (name, at) = unsafe { (text(flag, name)?, flag.follow(value).non_null()?) };
            Some((name, Flag { value: at, entry: flag.plus(value) }))
        });
        Ok(Flags(flags.collect()))
    }

    /// The collector that the flags select.
    pub(crate) fn collector(&self) -> Collector {
        match COLLECTORS.iter().find(|(flag, _)| self.is_on(flag)) {
            Some((_, Collector::SingleZgc)) if self.zgc_has_generations() => {
                Collector::GenerationalZgc
            }
            Some(&(_, collector)) => collector,
            // JDK 8 sets no flag when it picks Serial by itself.
            None => Collector::Serial,
        }
    }

    /// JDK 21 to 23 have a flag for the choice. Before them ZGC had no generations. After them it
    /// always has, which shows in a flag for the threads of the young one.
    fn zgc_has_generations(&self) -> bool {
        match self.0.contains_key("ZGenerational") {
            true => self.is_on("ZGenerational"),
            false => self.0.contains_key("ZYoungGCThreads"),
        }
    }

    /// Whether a boolean flag exists and is true.
    pub(crate) fn is_on(&self, name: &str) -> bool {
        // SAFETY: every flag has at least one byte.
        self.0.get(name).is_some_and(|it| unsafe { it.value.read::<u8>(0) } != 0)
    }

    /// A flag of 64 bits.
    pub(crate) fn size(&self, name: &str) -> Option<usize> {
        // SAFETY: the caller knows the flag's type.
        self.0.get(name).map(|it| unsafe { it.value.read(0) })
    }

    /// A small integer flag, whether it has 32 bits or 64.
    pub(crate) fn number(&self, name: &str) -> Option<usize> {
        // SAFETY: an integer flag has at least four bytes, the low ones first.
        self.0.get(name).map(|it| unsafe { it.value.read::<u32>(0) } as usize)
    }

    /// Whether a flag of text exists and has some.
    pub(crate) fn has_text(&self, name: &str) -> bool {
        // SAFETY: the caller knows the flag's type, which is a C string or null.
        self.0
            .get(name)
            .and_then(|it| unsafe { text(it.value, 0) })
            .is_some_and(|it| !it.is_empty())
    }

    /// Prepares to give a flag that `value`, and changes nothing yet.
    pub(crate) fn overriding(&self, name: &str, value: u8) -> Result<Override, Unsupported> {
        let flag = self.0.get(name).ok_or_else(|| Unsupported::missing(&format!("flag {name}")))?;
        Ok(Override { flag: flag.value, value, saved: Mutex::new(None) })
    }

    /// The two addresses of a flag: that of its value, and that of the pointer to it by which tools
    /// such as `jcmd` read it.
    pub(crate) fn addresses(&self, name: &str) -> Option<(Address, Address)> {
        self.0.get(name).map(|it| (it.value, it.entry))
    }
}
