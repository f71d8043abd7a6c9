package io.heapstats.internal.jni;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The private folder that the native library is extracted into. It goes when the JVM exits. A JVM
 * that is killed leaves it, so it is named after its process, and the next JVM removes it.
 */
final class TempFolder {
  private static final Path PROCESSES = Paths.get("/proc");
  private static final Pattern NAME = Pattern.compile("heapstats-((\\d+)-\\d+)-\\d+");

  /** A process of another container is not in sight, and may still be loading from its folder. */
  private static final long LEAST_AGE_MILLIS = 60_000;

  private TempFolder() {}

  static Path create(Path parent) throws IOException {
    // Only its owner can enter a new temporary folder.
    Path folder = Files.createTempDirectory(parent, "heapstats-" + identity("self") + "-");
    folder.toFile().deleteOnExit();
    try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, "heapstats-*")) {
      others.forEach(TempFolder::removeIfAbandoned);
    } catch (IOException | DirectoryIteratorException cannotBeListed) {
      // Then they stay.
    }
    return folder;
  }

  /** Once a cleaner has removed a folder, anyone could make another of that name. */
  static boolean isOurs(Path folder) throws IOException {
    // Elsewhere each user has a temporary folder of their own.
    return Files.isDirectory(folder, NOFOLLOW_LINKS)
        && (!Files.isDirectory(PROCESSES)
            || Files.getOwner(folder).equals(Files.getOwner(PROCESSES.resolve("self/"))));
  }

  /** Its id and start time, as ids are used again. Empty if there is no such process. */
  private static String identity(String process) {
    try {
      String status =
          new String(Files.readAllBytes(PROCESSES.resolve(process).resolve("stat")), ISO_8859_1);
      String[] afterName = status.substring(status.lastIndexOf(')')).split(" ", -1);
      return status.substring(0, status.indexOf(' ')) + "-" + afterName[20];
    } catch (IOException gone) {
      return "";
    }
  }

  private static void removeIfAbandoned(Path folder) {
    Matcher name = NAME.matcher(folder.getFileName().toString());
    try {
      if (name.matches()
          && !name.group(1).equals(identity(name.group(2)))
          && isOurs(folder)
          && Files.getLastModifiedTime(folder).toMillis()
              < System.currentTimeMillis() - LEAST_AGE_MILLIS) {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*libheapstats.so")) {
          for (Path file : files) {
            Files.delete(file);
          }
        }
        Files.delete(folder);
      }
    } catch (IOException | DirectoryIteratorException anotherJvmWasFaster) {
      // It is no reason not to start.
    }
  }
}
