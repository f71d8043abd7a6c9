package io.heapstats.internal.jdk;

import java.util.Arrays;
import java.util.List;

/** What the JDK's structures look like. It is generated from native/jdk.tsv. */
public final class Jdk {
  private Jdk() {}

  /** The packages whose classes are the JDK's, and not the application's. */
  public static final List<String> PACKAGES = Arrays.asList("java.", "javax.", "jdk.", "sun.", "com.sun.");

  /** The packages that have the JDK's collections. */
  public static final List<String> COLLECTION_PACKAGES = Arrays.asList("java.util.concurrent.", "java.util.");

  /** Classes of those packages that have collections nested in them. */
  public static final List<String> COLLECTION_HOSTS = Arrays.asList("Collections", "ImmutableCollections", "Arrays", "ScheduledThreadPoolExecutor");

  /** How the simple name of a collection ends, apart from a size such as 12 or N. */
  public static final List<String> COLLECTION_ENDINGS = Arrays.asList("Map", "List", "Set", "Queue", "Deque", "Vector", "Hashtable", "Properties", "Collection");

  /** How the simple name of a queue ends. */
  public static final List<String> QUEUE_ENDINGS = Arrays.asList("Queue", "Deque");

  /** How the simple name of a collection begins that only wraps another. */
  public static final List<String> WRAPPER_BEGINNINGS = Arrays.asList("Synchronized", "Unmodifiable", "Checked");

  /** The fields in which a collection or its node has a key. */
  public static final List<String> KEY_FIELDS = Arrays.asList("key", "k", "k0");

  /** The fields in which a collection or its node has a value. */
  public static final List<String> VALUE_FIELDS = Arrays.asList("value", "val", "v", "v0");

  /** The fields in which a collection or its node has an element. */
  public static final List<String> ELEMENT_FIELDS = Arrays.asList("item", "element", "e0", "e1");

  /** The field that has the value of an entry whose key is held weakly. */
  public static final List<String> WEAK_MAP_VALUE_FIELDS = Arrays.asList("java.util.WeakHashMap$Entry.value");

  /** The fields in which a thread has its values of all ThreadLocals. */
  public static final List<String> THREAD_LOCAL_MAP_FIELDS = Arrays.asList("java.lang.Thread.threadLocals", "java.lang.Thread.inheritableThreadLocals", "java.lang.Thread$FieldHolder.terminatingThreadLocals");

  /** The field that has one thread's value of one ThreadLocal. */
  public static final List<String> THREAD_LOCAL_VALUE_FIELDS = Arrays.asList("java.lang.ThreadLocal$ThreadLocalMap$Entry.value");

  /** The field in which a class has its values of all ClassValues. */
  public static final List<String> CLASS_VALUE_MAP_FIELDS = Arrays.asList("java.lang.Class.classValueMap");

  /** The field that has one class's value of one ClassValue. */
  public static final List<String> CLASS_VALUE_VALUE_FIELDS = Arrays.asList("java.lang.ClassValue$Entry.value");

  /** The field in which a class has its loader. */
  public static final List<String> LOADER_OF_CLASS_FIELDS = Arrays.asList("java.lang.Class.classLoader");

  /** The field in which a loader has a list of its classes. */
  public static final List<String> CLASSES_OF_LOADER_FIELDS = Arrays.asList("java.lang.ClassLoader.classes");

  /** The field of a thread that leads to an object with more of the thread's own fields. */
  public static final List<String> THREAD_PART_FIELDS = Arrays.asList("java.lang.Thread.holder");

  /** The field in which a virtual thread has its stack. */
  public static final List<String> VIRTUAL_STACK_FIELDS = Arrays.asList("java.lang.VirtualThread.cont");

  /** The class of the pieces in which such a stack lies on the heap. */
  public static final List<String> STACK_CHUNKS = Arrays.asList("jdk.internal.vm.StackChunk");

  /** How the classes of the loaders that are never collected begin. */
  public static final List<String> PERMANENT_LOADER_PREFIXES = Arrays.asList("jdk.internal.loader.ClassLoaders$", "sun.misc.Launcher$");

  /** The loaders that can be closed, with their subclasses. */
  public static final List<String> CLOSABLE_LOADERS = Arrays.asList("java.net.URLClassLoader");

  /** The fields in which a closable loader has its class path. */
  public static final List<String> CLASS_PATH_FIELDS = Arrays.asList("java.net.URLClassLoader.ucp");

  /** The boolean fields that say that a class path is closed. */
  public static final List<String> CLASS_PATH_CLOSED_FIELDS = Arrays.asList("jdk.internal.loader.URLClassPath.closed", "sun.misc.URLClassPath.closed");

  /** The fields in which a server's loader has its state, as an enum. */
  public static final List<String> LOADER_STATE_FIELDS = Arrays.asList("org.apache.catalina.loader.WebappClassLoaderBase.state");

  /** The fields that lead, one after the other, from Tomcat's loader to the name of its context. */
  public static final List<String> CONTEXT_NAME_PATH = Arrays.asList("org.apache.catalina.loader.WebappClassLoaderBase.resources", "org.apache.catalina.webresources.StandardRoot.context", "org.apache.catalina.core.ContainerBase.name");

  /** The names of the states in which a server is done with a loader. */
  public static final List<String> STOPPED_LOADER_STATES = Arrays.asList("STOPPED", "DESTROYED");

  /** How the classes begin whose entries can be removed, however final their fields are. */
  public static final List<String> COLLECTION_PREFIXES = Arrays.asList("java.util.");

  /** The weak keys that are best known by the field that has them, with their subclasses. */
  public static final List<String> KEYS_NAMED_BY_FIELD = Arrays.asList("java.lang.ThreadLocal", "java.lang.ClassValue");

  /** The entries of a thread's map of thread-locals. */
  public static final List<String> THREAD_LOCAL_ENTRIES = Arrays.asList("java.lang.ThreadLocal$ThreadLocalMap$Entry");

  /** ClassValue, which is also how its inner classes begin. */
  public static final List<String> CLASS_VALUES = Arrays.asList("java.lang.ClassValue");

  /** The entries of a class's map of class values. */
  public static final List<String> CLASS_VALUE_ENTRIES = Arrays.asList("java.lang.ClassValue$Entry");

  /** ThreadLocal, with its subclasses. */
  public static final List<String> THREAD_LOCALS = Arrays.asList("java.lang.ThreadLocal");

  /** The interfaces that make any class a collection. */
  public static final List<String> COLLECTION_TYPES = Arrays.asList("java.util.Map", "java.util.Collection");

  /** The interfaces that make any class a part of a collection. */
  public static final List<String> ENTRY_TYPES = Arrays.asList("java.util.Map$Entry");

  /** The maps that have their keys and their values in one array. */
  public static final List<String> PAIRED_MAPS = Arrays.asList("java.util.IdentityHashMap", "java.util.ImmutableCollections$MapN");

  /** How the classes begin that only wrap a value, which is best known by the field that has the wrapper. */
  public static final List<String> WRAPPER_PREFIXES = Arrays.asList("java.lang.String", "java.lang.AbstractStringBuilder", "java.lang.ThreadLocal", "java.lang.ref.", "java.io.", "java.nio.", "java.math.", "java.util.BitSet", "java.util.Optional", "java.util.concurrent.atomic.");

  /** The classes whose fields have what a loader and its classes keep for themselves. */
  public static final List<String> LOADER_TYPES = Arrays.asList("java.lang.ClassLoader", "java.lang.Class");

  /** The classes of the objects that a collector pads gaps with, from JDK 19 on. */
  public static final List<String> FILLERS = Arrays.asList("[Ljdk.internal.vm.FillerElement;", "jdk.internal.vm.FillerArray", "jdk.internal.vm.FillerObject");

  /** How the fields begin that have one small object for each that is to be cleaned up, whoever holds that. */
  public static final List<String> CLEANUP_PREFIXES = Arrays.asList("java.lang.ref.Finalizer.", "sun.misc.Cleaner.", "jdk.internal.ref.");

  /** The class of a virtual thread. */
  public static final List<String> VIRTUAL_THREADS = Arrays.asList("java.lang.VirtualThread");

  /** The classes whose instances own memory outside the heap. A class that is nested in one may own it in its place. */
  public static final List<String> NATIVE_OWNERS = Arrays.asList("java.util.zip.Deflater", "java.util.zip.Inflater", "java.util.zip.ZipFile", "jdk.internal.foreign.SharedSession", "jdk.internal.foreign.ImplicitSession", "jdk.internal.foreign.ConfinedSession");

  /** The field in which the JDK keeps direct buffers for the I/O of one thread. */
  public static final List<String> BUFFER_CACHE_FIELDS = Arrays.asList("sun.nio.ch.Util$BufferCache.buffers");

  /** The collections whose entries can be counted from their references, and that take room for more than they have. */
  public static final List<String> RESIZABLE_COLLECTIONS = Arrays.asList("java.util.ArrayList", "java.util.LinkedList", "java.util.Vector", "java.util.Stack", "java.util.ArrayDeque", "java.util.PriorityQueue", "java.util.HashMap", "java.util.LinkedHashMap", "java.util.TreeMap", "java.util.IdentityHashMap", "java.util.WeakHashMap", "java.util.Hashtable", "java.util.HashSet", "java.util.LinkedHashSet", "java.util.TreeSet", "java.util.concurrent.ConcurrentHashMap", "java.util.concurrent.CopyOnWriteArrayList");

  /** The classes that box a number of two bytes. */
  public static final List<String> BOXES_OF_2 = Arrays.asList("java.lang.Short", "java.lang.Character");

  /** The classes that box a number of four bytes. */
  public static final List<String> BOXES_OF_4 = Arrays.asList("java.lang.Integer", "java.lang.Float");

  /** The classes that box a number of eight bytes. */
  public static final List<String> BOXES_OF_8 = Arrays.asList("java.lang.Long", "java.lang.Double");

  /** How the classes begin that keep the boxes of small numbers for all to share. */
  public static final List<String> BOX_CACHE_PREFIXES = Arrays.asList("java.lang.Byte$", "java.lang.Short$", "java.lang.Character$CharacterCache", "java.lang.Integer$", "java.lang.Long$");

  /** The classes from which the maps of the JDK inherit. A heap dump does not say which classes implement an interface. */
  public static final List<String> MAP_BASES = Arrays.asList("java.util.AbstractMap", "java.util.Dictionary", "java.util.Collections$SynchronizedMap", "java.util.Collections$UnmodifiableMap", "java.util.Collections$CheckedMap");

  /** Likewise for its other collections. */
  public static final List<String> COLLECTION_BASES = Arrays.asList("java.util.AbstractCollection", "java.util.Collections$SynchronizedCollection", "java.util.Collections$UnmodifiableCollection", "java.util.Collections$CheckedCollection", "java.util.concurrent.CopyOnWriteArrayList", "java.util.concurrent.ConcurrentHashMap$CollectionView");

  /** Likewise for the entries of its maps. */
  public static final List<String> ENTRY_BASES = Arrays.asList("java.util.HashMap$Node", "java.util.HashMap$Entry", "java.util.TreeMap$Entry", "java.util.Hashtable$Entry", "java.util.WeakHashMap$Entry", "java.util.AbstractMap$SimpleEntry", "java.util.AbstractMap$SimpleImmutableEntry", "java.util.KeyValueHolder", "java.util.concurrent.ConcurrentHashMap$Node");

  /** The classes whose instances may be alive with no path in a heap dump, which lacks the fields of Class objects. */
  public static final List<String> HELD_UNSEEN = Arrays.asList("java.lang.ClassValue$ClassValueMap", "java.lang.VirtualThread");

  /** The classes whose instances are larger than their fields, as the JVM adds fields or padding to them. */
  public static final List<String> PADDED_CLASSES = Arrays.asList("java.lang.Class", "java.lang.ClassLoader", "java.lang.Thread", "java.lang.Module", "java.lang.InternalError", "java.lang.StackFrameInfo", "java.lang.invoke.MemberName", "java.lang.invoke.ResolvedMethodName", "java.lang.invoke.CallSite", "java.lang.invoke.MethodHandleNatives$CallSiteContext", "jdk.internal.vm.Continuation", "java.util.concurrent.atomic.Striped64$Cell", "java.util.concurrent.ConcurrentHashMap$CounterCell", "java.util.concurrent.ForkJoinPool", "java.util.concurrent.ForkJoinPool$WorkQueue");

  /** The classes whose static fields tell the layout of objects. */
  public static final List<String> UNSAFE_CLASSES = Arrays.asList("jdk.internal.misc.Unsafe", "sun.misc.Unsafe");

  /** The static fields that have the version of the JDK. */
  public static final List<String> VERSION_FIELDS = Arrays.asList("java.lang.VersionProps.VERSION", "java.lang.VersionProps.java_version", "sun.misc.Version.java_version");
}
