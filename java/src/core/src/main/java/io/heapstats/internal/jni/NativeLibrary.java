package io.heapstats.internal.jni;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/**
 * Loads the native core from the jar, so that a JVM has one however many loaders bring the jar.
 *
 * <p>The JVM lets only one class loader load a path. So the library is extracted once, and each
 * loader loads a hard link of a new name: the JVM sees a new library, and {@code dlopen} the same.
 */
final class NativeLibrary {
  static final String FILE = System.mapLibraryName("heapstats");

  /** Followed by the library's checksum, as another release needs a core of its own. */
  private static final String EXTRACTED_PROPERTY = "heapstats.internal.library.";

  private static boolean loaded;

  private NativeLibrary() {}

  static synchronized void load(String tmpdir) {
    if (loaded) {
      return;
    }
    URL resource = resource();
    try {
      Path extracted = extractOnce(resource, tmpdir);
      String name = Long.toHexString(ThreadLocalRandom.current().nextLong()) + "-" + FILE;
      Path link = Files.createLink(extracted.resolveSibling(name), extracted);
      try {
        System.load(link.toString());
      } finally {
        // Windows deletes no library that is loaded.
        if (!link.toFile().delete()) {
          link.toFile().deleteOnExit();
        }
      }
      loaded = true;
    } catch (IOException | InvalidPathException | UnsupportedOperationException e) {
      throw new Failure(
          Failure.Kind.UNSUPPORTED,
          Text.format(
              "Cannot extract the native library into %s (%s). Set heapstats.tmpdir to a writable"
                  + " folder on a file system with hard links.",
              tmpdir, e),
          e);
    } catch (UnsatisfiedLinkError e) {
      throw new Failure(
          Failure.Kind.UNSUPPORTED,
          Text.format(
              "Cannot load the native library (%s). If %s is mounted noexec, set"
                  + " heapstats.tmpdir to a folder that is not.",
              e, tmpdir),
          e);
    } catch (RuntimeException e) {
      throw new Failure(
          Failure.Kind.UNSUPPORTED,
          "The JVM forbids loading the native library ("
              + e
              + "). Start it with"
              + " --enable-native-access=ALL-UNNAMED, or with io.heapstats on the module path.",
          e);
    }
  }

  private static URL resource() {
    // In pieces, or a tool that relocates classes would rewrite this too.
    if (!Native.class
        .getName()
        .equals(String.join(".", "io", "heapstats", "internal", "jni", "Native"))) {
      throw new Failure(
          Failure.Kind.UNSUPPORTED,
          "The classes of HeapStats have been relocated, and the native library knows them only by"
              + " their own names. Exclude them from the relocation.");
    }
    String platform = Platform.name();
    URL resource =
        NativeLibrary.class.getResource("/io/heapstats/internal/native/" + platform + "/" + FILE);
    if (resource == null) {
      throw new Failure(
          Failure.Kind.UNSUPPORTED,
          Text.format(
              "This HeapStats jar has no native library for %s, so it can only read files here. Use"
                  + " a jar from scripts/gradle release, or one built on this platform, and keep"
                  + " its resources when you repackage it.",
              platform));
    }
    return resource;
  }

  private static Path extractOnce(URL resource, String tmpdir) throws IOException {
    // An interned string is the one lock that all copies of this class can name.
    String property = (EXTRACTED_PROPERTY + checksum(resource)).intern();
    synchronized (property) {
      String earlier = System.getProperty(property);
      if (earlier != null && isIntact(Paths.get(earlier))) {
        return Paths.get(earlier);
      }
      Path file = TempFolder.create(Paths.get(tmpdir).toAbsolutePath()).resolve(FILE);
      file.toFile().deleteOnExit();
      try (InputStream in = open(resource)) {
        Files.copy(in, file);
      }
      System.setProperty(property, file.toString());
      return file;
    }
  }

  private static boolean isIntact(Path file) throws IOException {
    return Files.isRegularFile(file) && TempFolder.isOurs(file.resolveSibling(".").normalize());
  }

  private static long checksum(URL resource) throws IOException {
    try (CheckedInputStream in = new CheckedInputStream(open(resource), new CRC32())) {
      in.skip(Long.MAX_VALUE);
      return in.getChecksum().getValue();
    }
  }

  /** The JDK's cache would keep the jar open after its loader has gone. */
  private static InputStream open(URL resource) throws IOException {
    URLConnection connection = resource.openConnection();
    connection.setUseCaches(false);
    return connection.getInputStream();
  }
}
