package io.heapstats.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/**
 * A folder that is reached by its file descriptor. Its path leads to it even after another user has
 * put a link in its place, or the process in whose root it was found has ended.
 */
final class OpenFolder implements Closeable {
  /** As in Linux. */
  private static final int MAX_LINKS = 40;

  /** It is the same for other processes of this user. */
  final Path path;

  private final Closeable descriptor;

  private OpenFolder(Path path, Closeable descriptor) {
    this.path = path;
    this.descriptor = descriptor;
  }

  /** It refuses a link. */
  OpenFolder child(String name) throws IOException {
    Path child = path.resolve(name);
    return open(child, Files.readAttributes(child, BasicFileAttributes.class, NOFOLLOW_LINKS));
  }

  /**
   * Opens a folder as a process with that root would. Linux itself would follow an absolute link
   * from this process's root, and so to another folder.
   */
  static OpenFolder within(Path root, Path folder) throws IOException {
    Deque<OpenFolder> trail = new ArrayDeque<>();
    trail.push(open(root, Files.readAttributes(root, BasicFileAttributes.class)));
    try {
      List<String> ahead = namesOf(folder);
      int links = 0;
      while (!ahead.isEmpty()) {
        String name = ahead.remove(0);
        Path next = trail.element().path.resolve(name);
        if (name.equals("..")) {
          closeDownTo(trail, Math.max(1, trail.size() - 1));
        } else if (Files.isSymbolicLink(next)) {
          if (++links > MAX_LINKS) {
            throw new FileSystemException(folder.toString(), null, "its links form a loop");
          }
          Path target = Files.readSymbolicLink(next);
          closeDownTo(trail, target.isAbsolute() ? 1 : trail.size());
          ahead.addAll(0, namesOf(target));
        } else if (!name.equals(".")) {
          trail.push(trail.element().child(name));
        }
      }
      return trail.pop();
    } finally {
      closeDownTo(trail, 0);
    }
  }

  private static List<String> namesOf(Path path) {
    List<String> names = new ArrayList<>();
    path.forEach(name -> names.add(name.toString()));
    return names;
  }

  private static void closeDownTo(Deque<OpenFolder> trail, int size) throws IOException {
    while (trail.size() > size) {
      trail.pop().close();
    }
  }

  /** Java does not give a descriptor's number, so it is the one that the opening has added. */
  @SuppressWarnings("StreamResourceLeak") // The result closes it.
  private static OpenFolder open(Path folder, BasicFileAttributes expected) throws IOException {
    if (!expected.isDirectory()) {
      throw new FileSystemException(String.valueOf(folder.getFileName()), null, "it is no folder");
    }
    List<Path> earlier = descriptorsOf(expected);
    DirectoryStream<Path> stream = Files.newDirectoryStream(folder);
    List<Path> added = descriptorsOf(expected);
    added.removeAll(earlier);
    if (added.isEmpty()) {
      stream.close();
      throw new FileSystemException(
          String.valueOf(folder.getFileName()), null, "it was replaced while it was opened");
    }
    return new OpenFolder(added.get(0), stream);
  }

  private static List<Path> descriptorsOf(BasicFileAttributes folder) throws IOException {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> all =
        Files.newDirectoryStream(Paths.get("/proc/self/fd").toRealPath())) {
      for (Path descriptor : all) {
        try {
          Object key = Files.readAttributes(descriptor, BasicFileAttributes.class).fileKey();
          if (Objects.equals(key, folder.fileKey())) {
            found.add(descriptor);
          }
        } catch (FileSystemException closedSinceTheListing) {
          // It was another thread's.
        }
      }
    }
    return found;
  }

  @Override
  public void close() throws IOException {
    descriptor.close();
  }
}
