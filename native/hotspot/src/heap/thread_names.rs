//! Reads a thread's name from its `Thread` object.

use super::Reader;
use crate::Unsupported;
use crate::address::Address;
use crate::vm::field;
use jni::JNIEnv;
use std::sync::Arc;

const STRING: &str = "java/lang/String";

pub(crate) struct ThreadNames {
    name: usize,
    value: usize,
    /// The field that is zero if a string has one byte for each character. JDK 8 has none.
    coder: Option<usize>,
}

impl ThreadNames {
    pub(crate) fn probe(jni: JNIEnv) -> Result<ThreadNames, Unsupported> {
        let coder = field::offset(jni, (STRING, "coder"), "B").ok();
        Ok(ThreadNames {
            name: field::offset(jni, ("java/lang/Thread", "name"), "Ljava/lang/String;")?,
            value: field::offset(
                jni,
                (STRING, "value"),
                if coder.is_some() { "[B" } else { "[C" },
            )?,
            coder,
        })
    }

    /// `None` for a thread that is still in its constructor.
    ///
    /// # Safety
    /// `thread` must be a `Thread` object.
    pub(crate) unsafe fn of(&self, reader: &mut Reader, thread: Address) -> Option<Arc<str>> {
        let heap = reader.heap;
        // SAFETY: by this function's contract, and its name is a `String`.
        let (value, is_narrow) = unsafe {
            let name = heap.encoding.reference(thread, self.name)?;
            let is_narrow = self.coder.is_some_and(|coder| name.read::<u8>(coder) == 0);
            (heap.encoding.reference(name, self.value)?, is_narrow)
        };
        let bytes = heap.contents(&reader.checked_object(value)?)?;
        let units = match is_narrow {
            true => Vec::from_iter(bytes.iter().copied().map(u16::from)),
            false => bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect(),
        };
        Some(String::from_utf16_lossy(&units).into())
    }
}
