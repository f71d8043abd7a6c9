//! What the JDK's collections and loaders look like. A field is written as `its.Class.name`.

/// How the classes of the loaders that are never collected begin.
pub const PERMANENT_LOADER_PREFIXES: &[&str] =
    &["jdk.internal.loader.ClassLoaders$", "sun.misc.Launcher$"];

/// The loaders that can be closed, with their subclasses.
pub const CLOSABLE_LOADERS: &[&str] = &["java.net.URLClassLoader"];

/// The fields in which a closable loader has its class path.
pub const CLASS_PATH_FIELDS: &[&str] = &["java.net.URLClassLoader.ucp"];

/// The boolean fields that say that a class path is closed.
pub const CLASS_PATH_CLOSED_FIELDS: &[&str] =
    &["jdk.internal.loader.URLClassPath.closed", "sun.misc.URLClassPath.closed"];

/// The fields in which a server's loader has its state, as an enum.
pub const LOADER_STATE_FIELDS: &[&str] =
    &["org.apache.catalina.loader.WebappClassLoaderBase.state"];

/// The names of the states in which a server is done with a loader.
pub const STOPPED_LOADER_STATES: &[&str] = &["STOPPED", "DESTROYED"];

/// How the classes begin whose entries can be removed, however final their fields are.
pub const COLLECTION_PREFIXES: &[&str] = &["java.util."];

/// How the collections and buffers begin, whose arrays and inner classes count as parts of them.
pub const CONTAINER_PREFIXES: &[&str] =
    &["java.util.", "[Ljava.util.", "[Ljava.lang.Object;", "java.lang.String", "java.io."];

/// The weak keys that are best known by the field that has them, with their subclasses.
pub const KEYS_NAMED_BY_FIELD: &[&str] = &["java.lang.ThreadLocal", "java.lang.ClassValue"];

/// The entries of a thread's map of thread-locals.
pub const THREAD_LOCAL_ENTRIES: &[&str] = &["java.lang.ThreadLocal$ThreadLocalMap$Entry"];

/// `ClassValue`, which is also how its inner classes begin.
pub const CLASS_VALUES: &[&str] = &["java.lang.ClassValue"];

/// The entries of a class's map of class values.
pub const CLASS_VALUE_ENTRIES: &[&str] = &["java.lang.ClassValue$Entry"];
