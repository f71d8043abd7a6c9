package io.heapstats.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.UserPrincipal;
import java.util.stream.Stream;

/** What {@code /proc} says of a JVM, which may have other files and process ids than this one. */
final class JvmProcess {
  private static final int SIGQUIT_BIT = 1 << 2;

  final long pid;

  /** The id by which it knows itself, as 1 in a container. */
  final String ownPid;

  final UserPrincipal owner;
  final Path root;
  private final Path folder;

  /** Attaching sends SIGQUIT, which ends most other processes, so it refuses those. */
  JvmProcess(long pid) throws IOException {
    this.pid = pid;
    folder = Paths.get("/proc", Long.toString(pid));
    root = folder.resolve("root");
    if (!Files.isDirectory(folder)) {
      throw new IOException("There is no process " + pid + ". List the JVMs with ps.");
    }
    boolean isJvm;
    try (Stream<String> maps = Files.lines(folder.resolve("maps"), ISO_8859_1)) {
      isJvm = maps.anyMatch(line -> line.contains("/libjvm.so"));
    } catch (AccessDeniedException e) {
      throw new IOException("Process " + pid + " is another user's. Run this as that user.", e);
    }
    if (!isJvm || !status("Tgid", "").equals(Long.toString(pid))) {
      throw new IOException("Process " + pid + " is no JVM. List the JVMs with ps.");
    }
    // The line has its id in each namespace, the innermost last. Linux has it from 4.1 on.
    ownPid = status("NSpid", Long.toString(pid)).replaceFirst(".*\\s", "");
    owner = Files.getOwner(folder);
  }

  boolean isAlive() {
    try {
      return !status("State", "").startsWith("Z");
    } catch (IOException gone) {
      return false;
    }
  }

  boolean catchesSigquit() throws IOException {
    return (Long.parseUnsignedLong(status("SigCgt", "0"), 16) & SIGQUIT_BIT) != 0;
  }

  boolean isOfThisUser() throws IOException {
    return owner.equals(Files.getOwner(Paths.get("/proc/self/")));
  }

  /** Whether it is sure to find this very file under the same path, and to be let in. */
  boolean sees(Path file) {
    try (OpenFolder parent = OpenFolder.within(root, file.resolveSibling("."))) {
      Path there = parent.path.resolve(String.valueOf(file.getFileName()));
      return isOfThisUser()
          && Files.isRegularFile(there, NOFOLLOW_LINKS)
          && Files.isSameFile(there, file);
    } catch (IOException itHasNoSuchFolder) {
      return false;
    }
  }

  private String status(String key, String otherwise) throws IOException {
    return Files.readAllLines(folder.resolve("status"), ISO_8859_1).stream()
        .filter(line -> line.startsWith(key + ":"))
        .map(line -> line.substring(key.length() + 1).trim())
        .findFirst()
        .orElse(otherwise);
  }
}
