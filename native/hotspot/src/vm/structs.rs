//! The tables in which HotSpot describes its own C++ types to debuggers.

use super::Library;
use crate::Unsupported;
use crate::address::Address;
use rustc_hash::FxHashMap;
use std::ffi::CStr;

/// Lookups take the names that a thing has had over the releases, and use the first that exists.
pub(crate) struct Structs {
    /// `Type::field` to an offset or, if static, an address; `sizeof Type`; constants.
    values: FxHashMap<String, usize>,
}

/// One exported array of records.
struct Table<'a> {
    library: &'a Library,
    kind: &'static str,
}

impl Table<'_> {
    fn word(&self, suffix: &str) -> Result<usize, Unsupported> {
        let symbol = self.library.exported(&format!("gHotSpotVM{}{suffix}", self.kind))?;
        // SAFETY: each of these symbols is a pointer or a `uint64_t`.
        Ok(unsafe { symbol.read(0) })
    }

    fn column(&self, name: &str) -> Result<usize, Unsupported> {
        self.word(&format!("Entry{name}Offset"))
    }

    /// Each record, with the text in its column `key`.
    fn rows(&self, key: &str) -> Result<impl Iterator<Item = (Address, String)>, Unsupported> {
        let (first, stride) = (Address(self.word("s")?), self.word("EntryArrayStride")?);
        let key = self.column(key)?;
        Ok((0..).map_while(move |index| {
            let row = first.plus(index * stride);
            // SAFETY: the array ends with a record whose name is null.
            Some((row, unsafe { text(row, key) }?))
        }))
    }
}

/// # Safety
/// There must be a pointer to a C string, or null, at that offset.
pub(crate) unsafe fn text(record: Address, offset: usize) -> Option<String> {
    // SAFETY: by this function's contract.
    let text = unsafe { CStr::from_ptr(record.follow(offset).non_null()?.pointer()) };
    Some(text.to_string_lossy().into_owned())
}

impl Structs {
    #[cfg(test)]
    pub(crate) fn of(entries: &[(&str, usize)]) -> Structs {
        Structs { values: entries.iter().map(|&(name, value)| (name.into(), value)).collect() }
    }

    pub(crate) fn read(library: &Library) -> Result<Structs, Unsupported> {
        let mut values = FxHashMap::default();
        let [fields, types, ints, longs] =
            ["Struct", "Type", "IntConstant", "LongConstant"].map(|kind| Table { library, kind });
        let (name, is_static) = (fields.column("FieldName")?, fields.column("IsStatic")?);
        let (offset, address) = (fields.column("Offset")?, fields.column("Address")?);
        let (size, int, long) =
            (types.column("Size")?, ints.column("Value")?, longs.column("Value")?);
        // SAFETY: the JVM itself gave the offsets of these columns.
        unsafe {
            for (row, owner) in fields.rows("TypeName")? {
                let field = text(row, name).unwrap_or_default();
                let column = if row.read::<i32>(is_static) == 0 { offset } else { address };
                values.insert(format!("{owner}::{field}"), row.read(column));
            }
            values.extend(
                types
                    .rows("TypeName")?
                    .map(|(row, name)| (format!("sizeof {name}"), row.read(size))),
            );
            values.extend(
                ints.rows("Name")?.map(|(row, name)| (name, row.read::<i32>(int) as usize)),
            );
            values.extend(longs.rows("Name")?.map(|(row, name)| (name, row.read(long))));
        }
        Ok(Structs { values })
    }

    /// A field's offset, a type's size or a constant.
    pub(crate) fn get(&self, names: &[&str]) -> Result<usize, Unsupported> {
        let found = names.iter().find_map(|name| self.values.get(*name));
        found.copied().ok_or_else(|| Unsupported::missing(&format!("entry for {}", names[0])))
    }

    /// A static field's address.
    pub(crate) fn address(&self, names: &[&str]) -> Result<Address, Unsupported> {
        self.get(names).map(Address)
    }

    /// The value of a static pointer that is set at start-up.
    pub(crate) fn pointer(&self, names: &[&str]) -> Result<Address, Unsupported> {
        // SAFETY: the JVM gave this address.
        self.address(names).map(|field| unsafe { field.follow(0) })
    }

    /// The `Klass` of `java.lang.Object`.
    pub(crate) fn object_klass(&self) -> Result<Address, Unsupported> {
        self.pointer(&[
            "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]",
            "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]",
        ])
    }

    /// The value of a static `int` that is set at start-up.
    pub(crate) fn int(&self, names: &[&str]) -> Result<usize, Unsupported> {
        // SAFETY: the JVM gave this address.
        self.address(names).map(|field| unsafe { field.read::<i32>(0) } as usize)
    }
}
