package io.heapstats.internal.jni;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The private folder that the native library is extracted into. It goes when the JVM exits. A JVM
 * that is killed leaves it, so it is named after its process, and the next JVM removes it.
 *
 * <p>On Windows each JVM leaves it, as a library that is loaded cannot be deleted. That very
 * refusal tells the next JVM which folders are still in use.
 */
final class TempFolder {
  private static final Path PROCESSES = Paths.get("/proc");
  private static final boolean IS_LINUX = System.getProperty("os.name").equals("Linux");
  private static final boolean IS_WINDOWS = System.getProperty("os.name").startsWith("Windows");
  private static final Pattern NAME = Pattern.compile("heapstats-((\\d+)-\\d+)?-\\d+");

  /** A process of another container is not in sight, and may still be loading from its folder. */
  private static final long LEAST_AGE_MILLIS = 60_000;

  private TempFolder() {}

  static Path create(Path parent) throws IOException {
    // Files.createTempDirectory would start the host's SecureRandom, perhaps before the application
    // has set that up. On Windows that also asks each network adapter, which can take seconds.
    long number = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
    Path folder = parent.resolve("heapstats-" + (IS_LINUX ? identity("self") : "") + "-" + number);
    if (IS_WINDOWS) {
      Files.createDirectory(folder);
    } else {
      Files.createDirectory(folder, asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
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
        && (!IS_LINUX
            || !Files.isDirectory(PROCESSES)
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
          && (name.group(1) == null ? IS_WINDOWS : !name.group(1).equals(identity(name.group(2))))
          && isOurs(folder)
          && Files.getLastModifiedTime(folder).toMillis()
              < System.currentTimeMillis() - LEAST_AGE_MILLIS) {
        // The links that were loaded come first, so that a refusal leaves the library itself.
        try (DirectoryStream<Path> links =
            Files.newDirectoryStream(folder, "*-" + NativeLibrary.FILE)) {
          for (Path link : links) {
            Files.delete(link);
          }
        }
        Files.deleteIfExists(folder.resolve(NativeLibrary.FILE));
        Files.delete(folder);
      }
    } catch (IOException | DirectoryIteratorException inUseOrAnotherJvmWasFaster) {
      // It is no reason not to start.
    }
  }
}
