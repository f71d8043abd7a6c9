//! Takes `-XX:+ExitOnOutOfMemoryError` over from the JVM. It needs only the table of flags, which
//! every HotSpot exports.

use super::{EXIT, EXIT_STATUS};
use crate::address::Address;
use crate::vm::Flags;
use parking_lot::Mutex;
use std::io::Write;
use std::sync::atomic::AtomicBool;

/// Tools read this in place of the flag, and so go on showing what the JVM was started with.
static AS_GIVEN: AtomicBool = AtomicBool::new(true);

static EXITING: Mutex<()> = Mutex::new(());

/// Dropping it gives the flag back.
pub struct ExitFlag {
    value: Address,
    entry: Address,
    is_displayed: bool,
    to_stderr: bool,
}

impl ExitFlag {
    /// `None` unless the flag is on.
    pub(super) fn take(flags: &Flags) -> Option<ExitFlag> {
        let (value, entry) = flags.addresses(EXIT).filter(|_| flags.is_on(EXIT))?;
        // SAFETY: these are a boolean flag and the pointer to it, in a table that the JVM itself
        // writes to. This library is never unloaded.
        unsafe {
            entry.pointer::<*mut bool>().write_volatile(AS_GIVEN.as_ptr());
            value.pointer::<bool>().write_volatile(false);
        }
        let [is_displayed, to_stderr] =
            ["DisplayVMOutput", "DisplayVMOutputToStderr"].map(|name| flags.is_on(name));
        Some(ExitFlag { value, entry, is_displayed, to_stderr })
    }

    /// Ends the process as the JVM would have, with its line and its status. If several threads have
    /// run out together, one does it and the others wait for the end.
    pub fn exit(&self, words: &str) -> ! {
        let _alone = EXITING.lock();
        let line = format!("Terminating due to java.lang.OutOfMemoryError: {words}\n");
        let _ = match (self.is_displayed, self.to_stderr) {
            (false, _) => Ok(()),
            (true, true) => std::io::stderr().write_all(line.as_bytes()),
            (true, false) => std::io::stdout().write_all(line.as_bytes()),
        };
        heapstats_platform::exit_now(EXIT_STATUS)
    }
}

impl Drop for ExitFlag {
    fn drop(&mut self) {
        // SAFETY: as in `take`.
        unsafe {
            self.value.pointer::<bool>().write_volatile(true);
            self.entry.pointer::<Address>().write_volatile(self.value);
        }
    }
}
