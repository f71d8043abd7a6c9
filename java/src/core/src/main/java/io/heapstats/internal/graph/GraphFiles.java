package io.heapstats.internal.graph;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.NativeGraphFile;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessMode;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Graph files and heap dumps. The native core reads and writes them. */
public final class GraphFiles {
  /**
   * How those files begin, and the others that people bring as heap dumps. The native core has a
   * name for each.
   */
  private static final Pattern START =
      Pattern.compile("(?s)(HEAPGRPH|JAVA PROFILE|\\x1f\\x8b|..portable heap dump|// Version: ).*");

  private static final int START_BYTES = 32;

  private GraphFiles() {}

  /** Whether a file is one for {@link #read}, as against a recording or a text. */
  public static boolean isOne(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] start = new byte[START_BYTES];
      return START.matcher(new String(start, 0, Math.max(0, in.read(start)), ISO_8859_1)).matches();
    }
  }

  public static Graph read(Path file, boolean showsKeys) throws IOException {
    // A missing or forbidden file gets the exception that callers know from other files.
    file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
    return naming("read", file, path -> new Graph(path, showsKeys));
  }

  /** Writes this JVM's graph in one pause, and returns the nanoseconds of that. */
  public static long save(Path file) throws IOException {
    long[] request = Core.start().request(Wish.DEFAULT);
    return naming("write", file, path -> NativeGraphFile.save(path, request));
  }

  public static void write(Graph graph, Path file) throws IOException {
    naming(
        "write",
        file,
        path ->
            graph.ask(
                id -> {
                  NativeGraphFile.write(id, path);
                  return path;
                }));
  }

  private static <T> T naming(String verb, Path file, Function<String, T> call) throws IOException {
    String start = "Cannot " + verb + " " + Text.printable(file.toString()) + ": ";
    if (!file.getFileSystem().equals(FileSystems.getDefault())) {
      throw new IOException(start + "it is not in the file system of the machine.");
    }
    try {
      return call.apply(file.toAbsolutePath().toString());
    } catch (Failure failure) {
      if (failure.kind() != Failure.Kind.IO) {
        throw failure;
      }
      throw new IOException(start + failure.getMessage() + ".", failure);
    }
  }
}
