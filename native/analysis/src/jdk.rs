//! What the JDK's structures look like. It is generated from native/jdk.tsv.

/// The packages whose classes are the JDK's, and not the application's.
pub const PACKAGES: &[&str] = &["java.", "javax.", "jdk.", "sun.", "com.sun."];

/// The packages that have the JDK's collections.
pub const COLLECTION_PACKAGES: &[&str] = &["java.util.concurrent.", "java.util."];

/// Classes of those packages that have collections nested in them.
pub const COLLECTION_HOSTS: &[&str] =
    &["Collections", "ImmutableCollections", "Arrays", "ScheduledThreadPoolExecutor"];

/// How the simple name of a collection ends, apart from a size such as 12 or N.
pub const COLLECTION_ENDINGS: &[&str] =
    &["Map", "List", "Set", "Queue", "Deque", "Vector", "Hashtable", "Properties", "Collection"];

/// How the simple name of a queue ends.
pub const QUEUE_ENDINGS: &[&str] = &["Queue", "Deque"];

/// How the simple name of a collection begins that only wraps another.
pub const WRAPPER_BEGINNINGS: &[&str] = &["Synchronized", "Unmodifiable", "Checked"];

/// The fields in which a collection or its node has a key.
pub const KEY_FIELDS: &[&str] = &["key", "k", "k0"];

/// The fields in which a collection or its node has a value.
pub const VALUE_FIELDS: &[&str] = &["value", "val", "v", "v0"];

/// The fields in which a collection or its node has an element.
pub const ELEMENT_FIELDS: &[&str] = &["item", "element", "e0", "e1"];

/// The field that has the value of an entry whose key is held weakly.
pub const WEAK_MAP_VALUE_FIELDS: &[&str] = &["java.util.WeakHashMap$Entry.value"];

/// The fields in which a thread has its values of all ThreadLocals.
pub const THREAD_LOCAL_MAP_FIELDS: &[&str] = &[
    "java.lang.Thread.threadLocals",
    "java.lang.Thread.inheritableThreadLocals",
    "java.lang.Thread$FieldHolder.terminatingThreadLocals",
];

/// The field that has one thread's value of one ThreadLocal.
pub const THREAD_LOCAL_VALUE_FIELDS: &[&str] =
    &["java.lang.ThreadLocal$ThreadLocalMap$Entry.value"];

/// The field in which a class has its values of all ClassValues.
pub const CLASS_VALUE_MAP_FIELDS: &[&str] = &["java.lang.Class.classValueMap"];

/// The field that has one class's value of one ClassValue.
pub const CLASS_VALUE_VALUE_FIELDS: &[&str] = &["java.lang.ClassValue$Entry.value"];

/// The field in which a class has its loader.
pub const LOADER_OF_CLASS_FIELDS: &[&str] = &["java.lang.Class.classLoader"];

/// The field in which a loader has a list of its classes.
pub const CLASSES_OF_LOADER_FIELDS: &[&str] = &["java.lang.ClassLoader.classes"];

/// The field of a thread that leads to an object with more of the thread's own fields.
pub const THREAD_PART_FIELDS: &[&str] = &["java.lang.Thread.holder"];

/// The field in which a virtual thread has its stack.
pub const VIRTUAL_STACK_FIELDS: &[&str] = &["java.lang.VirtualThread.cont"];

/// The class of the pieces in which such a stack lies on the heap.
pub const STACK_CHUNKS: &[&str] = &["jdk.internal.vm.StackChunk"];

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

/// The fields that lead, one after the other, from Tomcat's loader to the name of its context.
pub const CONTEXT_NAME_PATH: &[&str] = &[
    "org.apache.catalina.loader.WebappClassLoaderBase.resources",
    "org.apache.catalina.webresources.StandardRoot.context",
    "org.apache.catalina.core.ContainerBase.name",
];

/// The names of the states in which a server is done with a loader.
pub const STOPPED_LOADER_STATES: &[&str] = &["STOPPED", "DESTROYED"];

/// How the classes begin whose entries can be removed, however final their fields are.
pub const COLLECTION_PREFIXES: &[&str] = &["java.util."];

/// The weak keys that are best known by the field that has them, with their subclasses.
pub const KEYS_NAMED_BY_FIELD: &[&str] = &["java.lang.ThreadLocal", "java.lang.ClassValue"];

/// The entries of a thread's map of thread-locals.
pub const THREAD_LOCAL_ENTRIES: &[&str] = &["java.lang.ThreadLocal$ThreadLocalMap$Entry"];

/// ClassValue, which is also how its inner classes begin.
pub const CLASS_VALUES: &[&str] = &["java.lang.ClassValue"];

/// The entries of a class's map of class values.
pub const CLASS_VALUE_ENTRIES: &[&str] = &["java.lang.ClassValue$Entry"];

/// ThreadLocal, with its subclasses.
pub const THREAD_LOCALS: &[&str] = &["java.lang.ThreadLocal"];

/// The interfaces that make any class a collection.
pub const COLLECTION_TYPES: &[&str] = &["java.util.Map", "java.util.Collection"];

/// The interfaces that make any class a part of a collection.
pub const ENTRY_TYPES: &[&str] = &["java.util.Map$Entry"];

/// The maps that have their keys and their values in one array.
pub const PAIRED_MAPS: &[&str] =
    &["java.util.IdentityHashMap", "java.util.ImmutableCollections$MapN"];

/// How the classes begin that only wrap a value, which is best known by the field that has the wrapper.
pub const WRAPPER_PREFIXES: &[&str] = &[
    "java.lang.String",
    "java.lang.AbstractStringBuilder",
    "java.lang.ThreadLocal",
    "java.lang.ref.",
    "java.io.",
    "java.nio.",
    "java.math.",
    "java.util.BitSet",
    "java.util.Optional",
    "java.util.concurrent.atomic.",
];

/// The classes whose fields have what a loader and its classes keep for themselves.
pub const LOADER_TYPES: &[&str] = &["java.lang.ClassLoader", "java.lang.Class"];

/// The classes of the objects that a collector pads gaps with, from JDK 19 on.
pub const FILLERS: &[&str] = &[
    "[Ljdk.internal.vm.FillerElement;",
    "jdk.internal.vm.FillerArray",
    "jdk.internal.vm.FillerObject",
];

/// How the fields begin that have one small object for each that is to be cleaned up, whoever holds that.
pub const CLEANUP_PREFIXES: &[&str] =
    &["java.lang.ref.Finalizer.", "sun.misc.Cleaner.", "jdk.internal.ref."];

/// The class of a virtual thread.
pub const VIRTUAL_THREADS: &[&str] = &["java.lang.VirtualThread"];

/// The classes whose instances own memory outside the heap. A class that is nested in one may own it in its place.
pub const NATIVE_OWNERS: &[&str] = &[
    "java.util.zip.Deflater",
    "java.util.zip.Inflater",
    "java.util.zip.ZipFile",
    "jdk.internal.foreign.SharedSession",
    "jdk.internal.foreign.ImplicitSession",
    "jdk.internal.foreign.ConfinedSession",
];

/// The field in which the JDK keeps direct buffers for the I/O of one thread.
pub const BUFFER_CACHE_FIELDS: &[&str] = &["sun.nio.ch.Util$BufferCache.buffers"];

/// The collections whose entries can be counted from their references, and that take room for more than they have.
pub const RESIZABLE_COLLECTIONS: &[&str] = &[
    "java.util.ArrayList",
    "java.util.LinkedList",
    "java.util.Vector",
    "java.util.Stack",
    "java.util.ArrayDeque",
    "java.util.PriorityQueue",
    "java.util.HashMap",
    "java.util.LinkedHashMap",
    "java.util.TreeMap",
    "java.util.IdentityHashMap",
    "java.util.WeakHashMap",
    "java.util.Hashtable",
    "java.util.HashSet",
    "java.util.LinkedHashSet",
    "java.util.TreeSet",
    "java.util.concurrent.ConcurrentHashMap",
    "java.util.concurrent.CopyOnWriteArrayList",
];

/// The classes that box a number of two bytes.
pub const BOXES_OF_2: &[&str] = &["java.lang.Short", "java.lang.Character"];

/// The classes that box a number of four bytes.
pub const BOXES_OF_4: &[&str] = &["java.lang.Integer", "java.lang.Float"];

/// The classes that box a number of eight bytes.
pub const BOXES_OF_8: &[&str] = &["java.lang.Long", "java.lang.Double"];

/// How the classes begin that keep the boxes of small numbers for all to share.
pub const BOX_CACHE_PREFIXES: &[&str] = &[
    "java.lang.Byte$",
    "java.lang.Short$",
    "java.lang.Character$CharacterCache",
    "java.lang.Integer$",
    "java.lang.Long$",
];

/// The classes from which the maps of the JDK inherit. A heap dump does not say which classes implement an interface.
pub const MAP_BASES: &[&str] = &[
    "java.util.AbstractMap",
    "java.util.Dictionary",
    "java.util.Collections$SynchronizedMap",
    "java.util.Collections$UnmodifiableMap",
    "java.util.Collections$CheckedMap",
];

/// Likewise for its other collections.
pub const COLLECTION_BASES: &[&str] = &[
    "java.util.AbstractCollection",
    "java.util.Collections$SynchronizedCollection",
    "java.util.Collections$UnmodifiableCollection",
    "java.util.Collections$CheckedCollection",
    "java.util.concurrent.CopyOnWriteArrayList",
    "java.util.concurrent.ConcurrentHashMap$CollectionView",
];

/// Likewise for the entries of its maps.
pub const ENTRY_BASES: &[&str] = &[
    "java.util.HashMap$Node",
    "java.util.HashMap$Entry",
    "java.util.TreeMap$Entry",
    "java.util.Hashtable$Entry",
    "java.util.WeakHashMap$Entry",
    "java.util.AbstractMap$SimpleEntry",
    "java.util.AbstractMap$SimpleImmutableEntry",
    "java.util.KeyValueHolder",
    "java.util.concurrent.ConcurrentHashMap$Node",
];

/// The classes whose instances may be alive with no path in a heap dump, which lacks the fields of Class objects.
pub const HELD_UNSEEN: &[&str] = &["java.lang.ClassValue$ClassValueMap", "java.lang.VirtualThread"];

/// The classes whose instances are larger than their fields, as the JVM adds fields or padding to them.
pub const PADDED_CLASSES: &[&str] = &[
    "java.lang.Class",
    "java.lang.ClassLoader",
    "java.lang.Thread",
    "java.lang.Module",
    "java.lang.InternalError",
    "java.lang.StackFrameInfo",
    "java.lang.invoke.MemberName",
    "java.lang.invoke.ResolvedMethodName",
    "java.lang.invoke.CallSite",
    "java.lang.invoke.MethodHandleNatives$CallSiteContext",
    "jdk.internal.vm.Continuation",
    "java.util.concurrent.atomic.Striped64$Cell",
    "java.util.concurrent.ConcurrentHashMap$CounterCell",
    "java.util.concurrent.ForkJoinPool",
    "java.util.concurrent.ForkJoinPool$WorkQueue",
];

/// The classes whose static fields tell the layout of objects.
pub const UNSAFE_CLASSES: &[&str] = &["jdk.internal.misc.Unsafe", "sun.misc.Unsafe"];

/// The static fields that have the version of the JDK.
pub const VERSION_FIELDS: &[&str] = &[
    "java.lang.VersionProps.VERSION",
    "java.lang.VersionProps.java_version",
    "sun.misc.Version.java_version",
];
