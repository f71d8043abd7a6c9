//! The tables, flags and symbols of the mock JVM. It compresses nothing, and has two classes.

use crate::address::{Address, WORD};
use crate::vm::{Flags, Structs, Symbol, SymbolTable, Symbols, Vm};
use heapstats_jvmti::facts::{Collector, Facts, Release};

/// The offsets of a node's two fields, and of an array's first element.
pub(super) const LEFT: usize = 2 * WORD;
pub(super) const RIGHT: usize = 3 * WORD;
const NODE_BYTES: usize = 4 * WORD;
const ELEMENTS: usize = 3 * WORD;

/// The words of a `Klass`. All the fields that may be zero share one.
const LAYOUT_HELPER: usize = 0;
const NAME: usize = WORD;
const NEXT_KLASS: usize = 2 * WORD;
const OOP_MAP_COUNT: usize = 3 * WORD;
const ZERO: usize = 4 * WORD;
const KLASS_BYTES: usize = 5 * WORD;

/// It has a variable of every name, whose value is zero, and no code.
pub(crate) struct ZeroSymbols;

impl SymbolTable for ZeroSymbols {
    fn find(&self, _: &str) -> Option<Symbol> {
        Some(Symbol { address: leak(&[0]), bytes: WORD })
    }

    fn code_in_file(&self, _: Symbol) -> Option<&[u8]> {
        None
    }

    fn is_in_library(&self, _: Address) -> bool {
        true
    }
}

fn leak(words: &[usize]) -> Address {
    Address::of(words.to_vec().leak().as_ptr())
}

/// Its list of classes has that of the nodes, and then that of their arrays.
pub(crate) fn vm(symbols: Symbols) -> Vm {
    let zero = leak(&[0]).0;
    // An array's layout helper has a tag, the size of the header and the log of an element's size.
    let array_helper = 0x80 << 24 | ELEMENTS << 16 | WORD.ilog2() as usize;
    let array = leak(&[array_helper, zero, 0, 0, 0]);
    // One map follows the record: two references, from `LEFT` on.
    let node = leak(&[NODE_BYTES, zero, array.0, 1, 0, 2 << 32 | LEFT]);
    let loader_data = leak(&[node.0, 0]);
    let mut entries = vec![
        ("Klass::_layout_helper", LAYOUT_HELPER),
        ("Klass::_name", NAME),
        ("Klass::_next_link", NEXT_KLASS),
        ("InstanceKlass::_nonstatic_oop_map_size", OOP_MAP_COUNT),
        ("sizeof InstanceKlass", KLASS_BYTES),
        ("InstanceKlass::linked", 0),
        ("Symbol::_length", 0),
        ("Symbol::_body", 0),
        ("ClassLoaderDataGraph::_head", leak(&[loader_data.0]).0),
        ("ClassLoaderData::_klasses", 0),
        ("ClassLoaderData::_next", WORD),
    ];
    let zero_fields = [
        "Klass::_super",
        "Klass::_super_check_offset",
        "Klass::_secondary_super_cache",
        "Klass::_java_mirror",
        "Klass::_class_loader_data",
        "Klass::_vtable_len",
        "InstanceKlass::_init_state",
        "InstanceKlass::_itable_len",
        "ObjArrayKlass::_bottom_klass",
    ];
    let zero_statics = [
        "CompressedOops::_base",
        "CompressedOops::_shift",
        "CompressedKlassPointers::_base",
        "CompressedKlassPointers::_shift",
        "java_lang_Class::_klass_offset",
        "java_lang_Class::_oop_size_offset",
        "java_lang_Class::_static_oop_field_count_offset",
    ];
    entries.extend(zero_fields.map(|name| (name, ZERO)));
    entries.extend(zero_statics.map(|name| (name, zero)));
    Vm {
        structs: Structs::of(&entries),
        flags: Flags::of("ObjectAlignmentInBytes", leak(&[WORD])),
        symbols,
        facts: Facts { release: Release::new(17), collector: Collector::Serial },
    }
}
