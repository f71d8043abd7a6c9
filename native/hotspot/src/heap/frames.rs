//! Which method each of a thread's references belongs to.
//!
//! The JVM's iterator shows only slots, from the newest frame to the oldest, but their order tells
//! the frames apart. A compiled method is shown right after its slots. An interpreted frame shows
//! its class before its locals: by a slot close to its `Method*`, or on JDK 8 by its loader data.
//! A mistake here could only give a root the wrong name.

use super::Reader;
use super::code_blobs::CodeBlobs;
use crate::Unsupported;
use crate::address::{Address, WORD};
use crate::vm::closure::{OopVtable, Shown, with_callback};
use crate::vm::{Function, Vm};
use heapstats_jvmti::decode;
use std::cell::RefCell;
use std::ffi::CStr;
use std::ops::Range;
use std::sync::Arc;

/// How far below its frame pointer an interpreted frame has these slots.
const METHOD: usize = 3 * WORD;
const MIRROR: usize = if cfg!(target_arch = "aarch64") { 6 } else { 4 } * WORD;
const LOCALS: usize = if cfg!(target_arch = "aarch64") { 8 } else { 7 } * WORD;
const LOCALS_ON_JDK_8: usize = 6 * WORD;
/// From JDK 21 on the slot of the locals has a count of words in place of an address. Any count is
/// below this number, and any address above it.
const MAX_LOCALS: usize = 1 << 17;
/// Offsets in JDK 8's C++ class `frame`.
const FRAME_PC: usize = WORD;
const FRAME_POINTER: usize = 4 * WORD;

/// Something that a thread keeps alive.
#[derive(Clone, Copy)]
pub(crate) enum Held {
    /// A slot, and the object in it.
    Object(Address, Address),
    Code(Address),
    LoaderData(Address),
}

pub(crate) struct Frames {
    vtable: OopVtable,
    iterate: Function,
    thread_name: Function,
    blobs: CodeBlobs,
    code_method: usize,
    methods: usize,
    /// Without it the roots of a stack still have their thread, but no method.
    method_name: Option<Function>,
    /// On JDK 8, the iterator over frames and the interpreter's code.
    listing: Option<(Function, Range<Address>)>,
}

/// The walk down one stack.
struct Descent<'a> {
    stack: Range<Address>,
    /// The slots whose frame has not shown itself yet.
    waiting: Vec<Held>,
    /// The last interpreted frame: its pointer, its first local and its method.
    interpreted: Option<[Address; 3]>,
    each: &'a mut dyn FnMut(Held, Option<Address>),
}

impl Frames {
    pub(crate) fn probe(vm: &Vm) -> Result<Frames, Unsupported> {
        let get = |name| vm.structs.get(&[name]);
        let listing = || {
            let queue = vm.structs.pointer(&["AbstractInterpreter::_code"])?;
            let (start, bytes) =
                (get("StubQueue::_stub_buffer")?, get("StubQueue::_buffer_limit")?);
            // SAFETY: the JVM gave these offsets, of fields that are set at start-up.
            let (start, bytes) = unsafe { (queue.follow(start), queue.read::<u32>(bytes)) };
            let list =
                vm.symbols.function(&["_ZN10JavaThread9frames_doEPFvP5framePK11RegisterMapE"])?;
            Ok((list, start..start.plus(bytes as usize)))
        };
        Ok(Frames {
            vtable: OopVtable::for_roots(&vm.symbols)?,
            iterate: vm.symbols.function(&[
                "_ZN10JavaThread7oops_doEP10OopClosureP10CLDClosureP15CodeBlobClosure",
                "_ZN10JavaThread7oops_doEP10OopClosureP15CodeBlobClosure",
                "_ZN6Thread7oops_doEP10OopClosureP15CodeBlobClosure",
                "_ZN6Thread7oops_doEP10OopClosureP14NMethodClosure",
            ])?,
            thread_name: vm.symbols.function(&["_ZNK10JavaThread4nameEv"])?,
            blobs: CodeBlobs::probe(vm)?,
            code_method: vm.structs.get(&["nmethod::_method", "CompiledMethod::_method"])?,
            methods: get("InstanceKlass::_methods")?,
            method_name: vm.symbols.function(&["_ZNK6Method24name_and_sig_as_C_stringEPci"]).ok(),
            listing: vm.facts.has_metadata_closures().then(listing).transpose()?,
        })
    }

    /// Gives `each` all that `thread` holds, with the `Method*` of the frame if there is one.
    ///
    /// # Safety
    /// Only the VM thread may call this, at a safepoint, with a thread that exists and its stack.
    pub(crate) unsafe fn each_held(
        &self,
        reader: &mut Reader,
        (thread, stack): (Address, Range<Address>),
        each: &mut dyn FnMut(Held, Option<Address>),
    ) {
        // SAFETY: by this function's contract. The iterator gets the closures that its name
        // declares, and shows them slots and code that exist.
        unsafe {
            let descent = RefCell::new(Descent { stack, waiting: vec![], interpreted: None, each });
            let mut show = |shown| {
                let (slot, object) = match shown {
                    Shown::Slot(slot) => (slot, slot.follow(0).non_null()),
                    Shown::NarrowSlot(slot) => (slot, reader.heap.encoding.expand(slot.read(0))),
                    Shown::Code(_) => return,
                };
                let Some(object) = object else { return };
                let descent = &mut *descent.borrow_mut();
                if descent.has_frame_at(slot) && self.is_class_slot(reader, slot, object) {
                    descent.enter(slot.plus(MIRROR), LOCALS);
                }
                descent.see(slot, object);
            };
            let on_code = |blob: Address| {
                // A stub holds only what the next frame has in registers.
                if self.blobs.is_method(blob) {
                    let descent = &mut *descent.borrow_mut();
                    descent.waiting.push(Held::Code(blob));
                    descent.settle(blob.follow(self.code_method).non_null());
                }
            };
            let mut pointers = self.interpreted_frames(thread).into_iter();
            let on_loader_data = |data| {
                let descent = &mut *descent.borrow_mut();
                descent.waiting.push(Held::LoaderData(data));
                pointers.next().inspect(|&pointer| descent.enter(pointer, LOCALS_ON_JDK_8));
            };
            self.vtable.with(&mut show, |oops| {
                with_callback(on_code, |code| {
                    with_callback(on_loader_data, |data| match self.listing {
                        Some(_) => _ = self.iterate.call([thread, oops, data, code]),
                        None => _ = self.iterate.call([thread, oops, code]),
                    });
                });
            });
            descent.into_inner().settle(None);
        }
    }

    /// Whether `slot` has a class, and a frame around it would have one of that class's methods.
    ///
    /// # Safety
    /// That frame must be in a stack.
    unsafe fn is_class_slot(&self, reader: &mut Reader, slot: Address, object: Address) -> bool {
        let klass = reader.checked_object(object).and_then(|object| reader.heap.mirrored(&object));
        let klass = klass.filter(|klass| self.listing.is_none() && klass.layout_helper() >= 0);
        // SAFETY: by this function's contract. The JVM's arrays have their length in the first word.
        klass.is_some_and(|klass| unsafe {
            let methods = klass.address.follow(self.methods);
            (1..=methods.read::<u32>(0) as usize)
                .any(|at| methods.follow(at * WORD) == slot.follow(MIRROR - METHOD))
        })
    }

    /// On JDK 8, the pointers of the interpreted frames.
    ///
    /// # Safety
    /// As `each_held`.
    unsafe fn interpreted_frames(&self, thread: Address) -> Vec<Address> {
        thread_local!(static FOUND: RefCell<Vec<[Address; 2]>> = RefCell::default());
        extern "C" fn found(frame: Address, _registers: Address) {
            // SAFETY: the JVM passes a frame.
            let frame = [FRAME_PC, FRAME_POINTER].map(|offset| unsafe { frame.follow(offset) });
            FOUND.with_borrow_mut(|found| found.push(frame));
        }
        let Some((list, interpreter)) = &self.listing else { return Vec::new() };
        // SAFETY: it takes such a function.
        unsafe { list.call([thread, Address::of(found as *const ())]) };
        let frames = FOUND.take().into_iter();
        frames.filter_map(|[pc, pointer]| interpreter.contains(&pc).then_some(pointer)).collect()
    }

    /// # Safety
    /// As `each_held`.
    pub(crate) unsafe fn thread_name(&self, thread: Address) -> Arc<str> {
        // SAFETY: by this function's contract. The name lasts until the pause ends.
        decode(unsafe { CStr::from_ptr(self.thread_name.call([thread]).pointer()) }.to_bytes())
            .into()
    }

    /// As `java.lang.Thread.run`.
    ///
    /// # Safety
    /// Only the VM thread may call this, with a method from `each_held`.
    pub(crate) unsafe fn name(&self, method: Address) -> Option<Arc<str>> {
        let (method_name, mut text) = (self.method_name?, [0u8; 1024]);
        // SAFETY: it writes no more than it is told, and ends with a zero.
        unsafe { method_name.call([method, Address::of(text.as_mut_ptr()), Address(text.len())]) };
        Some(decode(text.split(|&byte| byte == b'(' || byte == 0).next()?).into())
    }
}

impl Descent<'_> {
    /// Whether an interpreted frame around `slot` would lie in the stack.
    fn has_frame_at(&self, slot: Address) -> bool {
        self.stack.start.plus(LOCALS) <= slot && slot.plus(LOCALS) < self.stack.end
    }

    /// # Safety
    /// `pointer` must be that of an interpreted frame.
    unsafe fn enter(&mut self, pointer: Address, locals: usize) {
        // SAFETY: by this function's contract.
        let [method, locals] =
            [METHOD, locals].map(|at| unsafe { Address(pointer.0 - at).follow(0) });
        let first_local =
            if locals.0 < MAX_LOCALS { pointer.plus(locals.0 * WORD) } else { locals };
        self.settle(Some(method));
        self.interpreted = Some([pointer, first_local, method]);
    }

    fn see(&mut self, slot: Address, object: Address) {
        let held = Held::Object(slot, object);
        match self.interpreted {
            _ if !self.stack.contains(&slot) => (self.each)(held, None),
            // At the pointer is a register of the caller's.
            Some([pointer, first_local, method]) if slot <= first_local && slot != pointer => {
                (self.each)(held, Some(method))
            }
            _ => self.waiting.push(held),
        }
    }

    fn settle(&mut self, method: Option<Address>) {
        self.interpreted = None;
        self.waiting.drain(..).for_each(|held| (self.each)(held, method));
    }
}
