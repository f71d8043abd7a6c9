//! The JVM unloads a library with the class loader that loaded it, but JVMTI would go on calling
//! this one. On Linux `build.rs` links it to stay, and elsewhere it has to ask.

#[cfg(target_os = "linux")]
pub(crate) fn stay() -> bool {
    true
}

#[cfg(target_os = "macos")]
pub(crate) fn stay() -> bool {
    // SAFETY: both get valid pointers, and the handle is never closed.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(stay as *const _, &mut info) != 0
            && !libc::dlopen(info.dli_fname, libc::RTLD_LAZY | libc::RTLD_NODELETE).is_null()
    }
}

#[cfg(windows)]
pub(crate) fn stay() -> bool {
    const PIN_BY_ADDRESS: u32 = 1 | 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const u16, module: *mut usize) -> i32;
    }
    // SAFETY: the address is in this library.
    unsafe { GetModuleHandleExW(PIN_BY_ADDRESS, stay as *const u16, &mut 0) != 0 }
}
