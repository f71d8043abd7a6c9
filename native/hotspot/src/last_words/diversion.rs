//! Puts a jump at the start of `report_java_out_of_memory`, in which the JVM reacts.
//!
//! That function acts once in the life of a JVM. So the jump is simply taken out again before the
//! function is called, and none of its instructions has to be understood or moved. Both changes are
//! one atomic store, and the jump is one instruction, so no thread can see half of either.

use crate::address::Address;
use crate::vm::{Function, Vm};
use crate::{Direct, Unsupported};
use heapstats_jvmti::Jvmti;
use heapstats_jvmti::facts::Release;
use heapstats_platform::{exit_now, replace_code, word_near};
use parking_lot::Mutex;
use std::ffi::{CStr, c_char};
use std::panic::catch_unwind;
use std::sync::OnceLock;

/// On x86-64: jump to the address that is stored at a distance of 32 bits from the instruction's end.
const JUMP: [u8; 2] = [0xff, 0x25];
const JUMP_BYTES: usize = 6;

static SITE: OnceLock<Site> = OnceLock::new();

/// A store changes its page's protection for a moment, so two must not overlap.
static STORING: Mutex<()> = Mutex::new(());

struct Site {
    react: Function,
    post: Function,
    original: usize,
    jump: usize,
    /// Whether the JVM is to exit.
    exits: bool,
    handler: fn(Reaction),
}

/// The jump, while it is in place. Dropping this takes it out.
pub struct Diversion(&'static Site);

/// The JVM's reaction to an error, which has not run yet. Dropping it leaves it to another thread.
pub struct Reaction {
    site: &'static Site,
    words: *const c_char,
}

impl Diversion {
    pub(super) fn install(
        jvmti: Jvmti,
        release: Release,
        handler: fn(Reaction),
    ) -> Result<Diversion, Unsupported> {
        Direct::check_tested(release)?;
        if !cfg!(target_arch = "x86_64") {
            return Err(Unsupported("The JVM's code is changed on x86-64 alone.".into()));
        }
        let site = match SITE.get() {
            Some(site) => site,
            None => {
                let site = Vm::with(jvmti, release, |vm| Site::probe(vm, handler))?;
                SITE.get_or_init(|| site)
            }
        };
        match site.store(site.original, site.jump) {
            Ok(true) => Ok(Diversion(site)),
            Ok(false) => Err(Unsupported::hooked()),
            Err(error) => Err(Unsupported(format!("Cannot write to the JVM's code: {error}."))),
        }
    }
}

impl Drop for Diversion {
    fn drop(&mut self) {
        let _ = self.0.store(self.0.jump, self.0.original);
    }
}

impl Site {
    fn probe(vm: &Vm, handler: fn(Reaction)) -> Result<Site, Unsupported> {
        let react = vm.symbols.function(&["_Z25report_java_out_of_memoryPKc"])?;
        let post = vm.symbols.function(&["_ZN11JvmtiExport23post_resource_exhaustedEiPKc"])?;
        let start = react.address();
        let pointer = || word_near(start.0 + JUMP_BYTES, Address::of(enter as *const ()).0);
        let distance = start.0.is_multiple_of(size_of::<usize>()).then(pointer);
        let distance = distance.flatten().ok_or_else(|| Unsupported::missing("room for a jump"))?;
        // SAFETY: the function is longer than a word.
        let original: [u8; 8] = unsafe { start.read(0) };
        let jump = [&JUMP[..], &distance.to_le_bytes(), &original[JUMP_BYTES..]].concat();
        let word = |bytes: &[u8]| usize::from_le_bytes(bytes.try_into().expect("eight bytes"));
        let exits = [super::EXIT, super::CRASH].iter().any(|flag| vm.flags.is_on(flag));
        Ok(Site { react, post, original: word(&original), jump: word(&jump), exits, handler })
    }

    fn store(&self, old: usize, new: usize) -> std::io::Result<bool> {
        let _alone = STORING.lock();
        // SAFETY: the word is aligned, and either value is a valid start of the function.
        unsafe { replace_code(self.react.address().0, old, new) }
    }
}

extern "C" fn enter(words: *const c_char) {
    let site = SITE.wait();
    if catch_unwind(|| (site.handler)(Reaction { site, words })).is_err() {
        Reaction { site, words }.run();
    }
}

impl Reaction {
    /// The JVM's words for the error.
    pub fn words(&self) -> String {
        // SAFETY: the JVM passes a C string.
        unsafe { CStr::from_ptr(self.words) }.to_string_lossy().into_owned()
    }

    /// Posts `ResourceExhausted` with these `flags` now. The JVM leaves out threads that cannot run
    /// Java code, such as a compiler's.
    ///
    /// # Safety
    /// The JVM must be about to post the event for this error itself, so that it is known to be
    /// safe on this thread and with the locks that it holds.
    pub unsafe fn post(&self, flags: i32) {
        // SAFETY: by this function's contract.
        unsafe { self.site.post.call([Address(flags as usize), Address::of(self.words)]) };
    }

    /// Lets the JVM do what its flags say. It returns only if the JVM lives on.
    pub fn run(self) {
        // If the system refuses the store, calling the function would only come back here. A JVM that
        // was told to exit must not live on.
        if self.site.store(self.site.jump, self.site.original).is_ok() {
            // SAFETY: the JVM was about to call just this function with just this argument.
            unsafe { self.site.react.call([Address::of(self.words)]) };
        } else if self.site.exits {
            exit_now(super::EXIT_STATUS)
        }
    }
}
