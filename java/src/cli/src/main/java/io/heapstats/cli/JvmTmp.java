package io.heapstats.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.heapstats.internal.text.Text;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.FileOwnerAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The {@code /tmp} of another JVM, which may be private to it, and what an attach needs there. It
 * is the one folder that a JVM must be able to write to, as its socket for attaching is in it.
 *
 * <p>This may run as root, among files that the JVM's user can replace. So it only creates new
 * files, and follows no link.
 */
final class JvmTmp implements Closeable {
  private static final Path TMP = Paths.get("/tmp");

  final OpenFolder folder;
  private final JvmProcess jvm;
  private final List<Path> lent = new ArrayList<>();

  JvmTmp(JvmProcess jvm) throws IOException {
    this.jvm = jvm;
    try {
      folder = OpenFolder.within(jvm.root, TMP);
    } catch (IOException e) {
      throw new IOException(
          Text.format("Cannot open the /tmp of JVM %d, which attaching needs (%s).", jvm.pid, e),
          e);
    }
  }

  /** The path by which the JVM knows a file in it. */
  static Path inJvm(String name) {
    return TMP.resolve(name);
  }

  /** The JDK's attach API lets Linux follow the links, which start from this process's root. */
  boolean isInReachOfAttach() {
    return is(jvm.root.resolve("tmp"));
  }

  private boolean is(Path other) {
    try {
      return Files.isSameFile(folder.path, other);
    } catch (IOException thereIsNone) {
      return false;
    }
  }

  boolean hasSocket() {
    return Files.exists(folder.path.resolve(".java_pid" + jvm.ownPid), NOFOLLOW_LINKS);
  }

  /** It changes nothing unless this is root. */
  void giveToJvm(Path file) throws IOException {
    Files.getFileAttributeView(file, FileOwnerAttributeView.class, NOFOLLOW_LINKS)
        .setOwner(jvm.owner);
  }

  /**
   * The path under which the JVM can load the jar, until {@link #takeBack}. A JVM keeps each path
   * open for good, so a copy takes the first name that is free, and not a new one each time.
   */
  synchronized Path lend(Path jar) throws IOException {
    // The JVM ends the path at an equals sign, and may have another encoding for file names.
    if (jar.toString().matches("[ -~&&[^=]]*") && jvm.sees(jar)) {
      return jar;
    }
    for (int number = 1; ; number++) {
      String name = "heapstats-agent-" + number + ".jar";
      try (OutputStream out = create(name)) {
        Files.copy(jar, out);
        return inJvm(name);
      } catch (FileAlreadyExistsException anotherCommandHasIt) {
        // The next name may be free.
      }
    }
  }

  /**
   * Several releases of the attach API, such as 8, 17.0.15 and 21.0.10, look for the socket in
   * their own {@code /tmp}, and leave there the file that makes a JVM open it. This does both for
   * them, until {@link #takeBack}.
   *
   * @return false if this process's {@code /tmp} takes no link, which the other releases do without
   */
  boolean showTheWay() throws IOException {
    if (is(TMP) && jvm.ownPid.equals(Long.toString(jvm.pid))) {
      return true;
    }
    boolean isLinked = linkToSocket();
    if (!hasSocket()) {
      try {
        create(".attach_pid" + jvm.ownPid).close();
      } catch (FileAlreadyExistsException anotherToolIsAttaching) {
        // That file does as well.
      }
    }
    return isLinked;
  }

  /**
   * Commands take turns, as each removes its link. A link leads through its command's descriptor,
   * so one that a killed command has left leads nowhere.
   */
  private boolean linkToSocket() {
    Path link = TMP.resolve(".java_pid" + jvm.pid);
    try {
      while (!tryLink(link)) {
        try {
          if (is(Files.readSymbolicLink(link).resolveSibling("."))) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
          } else {
            Files.delete(link);
          }
        } catch (NoSuchFileException itsCommandHasRemovedIt) {
          // The name is free now.
        }
      }
      return true;
    } catch (IOException readOnlyOrAnothersFile) {
      return false;
    }
  }

  private synchronized boolean tryLink(Path link) throws IOException {
    try {
      lent.add(Files.createSymbolicLink(link, folder.path.resolve(".java_pid" + jvm.ownPid)));
      return true;
    } catch (FileAlreadyExistsException taken) {
      return false;
    }
  }

  private synchronized OutputStream create(String name) throws IOException {
    Path file = folder.path.resolve(name);
    OutputStream out =
        Channels.newOutputStream(
            Files.newByteChannel(
                file,
                EnumSet.of(CREATE_NEW, WRITE),
                PosixFilePermissions.asFileAttribute(
                    PosixFilePermissions.fromString("rw-------"))));
    lent.add(file);
    try {
      giveToJvm(file);
    } catch (IOException e) {
      out.close();
      throw e;
    }
    return out;
  }

  synchronized void takeBack() {
    // The link goes last, as the next command waits for that.
    Collections.reverse(lent);
    lent.forEach(file -> file.toFile().delete());
    lent.clear();
  }

  @Override
  public void close() throws IOException {
    takeBack();
    folder.close();
  }
}
