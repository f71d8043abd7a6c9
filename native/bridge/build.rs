//! The JVM unloads a library with the class loader that loaded it, but JVMTI would go on calling
//! this one. So it is linked to stay.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
