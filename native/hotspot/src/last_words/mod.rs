//! Gets in before the JVM reacts to an `OutOfMemoryError`.
//!
//! HotSpot first does what its flags say: it dumps the heap, runs `OnOutOfMemoryError`, and crashes
//! or exits. Only after that does it tell agents, which is too late if the process is gone.

mod diversion;
mod exit_flag;

use crate::Unsupported;
use crate::vm::{Flags, Library, Structs};
use diversion::Diversion;
use exit_flag::ExitFlag;
use heapstats_jvmti::Jvmti;
use heapstats_jvmti::facts::Release;

pub use diversion::Reaction;

const EXIT: &str = "ExitOnOutOfMemoryError";
const CRASH: &str = "CrashOnOutOfMemoryError";
const EXIT_STATUS: i32 = 3;

/// While this lives, JVMTI's `ResourceExhausted` comes before anything that may end the JVM.
pub enum LastWords {
    /// The JVM's reaction is put off, and then runs as ever.
    Diverted(Diversion),
    /// Where code cannot be changed, the exit is taken from the JVM. Whoever gets the event must
    /// then call [`ExitFlag::exit`].
    ExitsItself(ExitFlag),
}

impl LastWords {
    /// `None` if no flag may end this JVM. `handler` runs in place of the reaction, on the thread
    /// that has run out. With no `release` no code is changed.
    pub fn arm(
        jvmti: Jvmti,
        release: Option<Release>,
        handler: fn(Reaction),
    ) -> Result<Option<LastWords>, Unsupported> {
        let Ok(library) = Library::of(jvmti) else { return Ok(None) };
        let flags = Flags::read(&Structs::read(&library)?)?;
        let crashes = flags.is_on(CRASH);
        if !flags.is_on(EXIT) && !crashes && !flags.has_text("OnOutOfMemoryError") {
            return Ok(None);
        }
        let switched_off = || Unsupported("The hooks are switched off.".into());
        match release.ok_or_else(switched_off).and_then(|it| Diversion::install(jvmti, it, handler))
        {
            Ok(diversion) => Ok(Some(LastWords::Diverted(diversion))),
            // Only the JVM can write the report of a crash.
            Err(reason) if crashes => Err(reason),
            Err(reason) => Ok(Some(LastWords::ExitsItself(ExitFlag::take(&flags).ok_or(reason)?))),
        }
    }
}
