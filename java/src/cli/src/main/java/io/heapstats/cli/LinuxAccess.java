package io.heapstats.cli;

import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The way to a JVM on Linux, which may be another user's and in a container. */
final class LinuxAccess implements Access {
  private final JvmProcess jvm;
  private final JvmTmp tmp;
  private final String folderName;
  private final OpenFolder folder;
  private boolean hasWay;

  LinuxAccess(long pid) throws IOException {
    jvm = new JvmProcess(pid);
    tmp = new JvmTmp(jvm);
    try {
      requireAttach();
      folderName = newFolder();
      folder = tmp.folder.child(folderName);
    } catch (IOException e) {
      tmp.close();
      throw e;
    }
  }

  private void requireAttach() throws IOException {
    if (!tmp.isInReachOfAttach()) {
      throw new IOException(
          Text.format(
              "The /tmp of JVM %d is a link that leads elsewhere from here, so the JDK cannot"
                  + " attach. Run this inside its container, or after nsenter -m -t %d.",
              jvm.pid, jvm.pid));
    } else if (!tmp.hasSocket() && !jvm.catchesSigquit()) {
      throw new IOException(
          "JVM " + jvm.pid + " takes no attach: it is still starting, or runs with -Xrs.");
    }
  }

  private String newFolder() throws IOException {
    try {
      return String.valueOf(Files.createTempDirectory(tmp.folder.path, "heapstats-").getFileName());
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** The path in the cause would mean nothing to a user. */
  @Override
  public IOException unwritable(IOException cause) {
    String why =
        cause instanceof FileSystemException
            ? ((FileSystemException) cause).getReason()
            : cause.getMessage();
    return new IOException(
        Text.format(
            "Cannot write to the /tmp of JVM %d (%s). It must be writable and have 25 MB free,"
                + " and this must run as that JVM's user or as root.",
            jvm.pid, why == null ? "Permission denied" : why),
        cause);
  }

  @Override
  public Path folder() {
    return folder.path;
  }

  @Override
  public Path folderInJvm() {
    return JvmTmp.inJvm(folderName);
  }

  @Override
  public void showTheWay() throws IOException {
    hasWay = tmp.showTheWay();
  }

  @Override
  public Path handOver(Path question, Path jar) throws IOException {
    tmp.giveToJvm(question);
    // Until now, only this user could put a link into the folder.
    tmp.giveToJvm(folder.path.resolve("."));
    return tmp.lend(jar);
  }

  @Override
  public void takeBack() {
    tmp.takeBack();
  }

  @Override
  public String advice() throws IOException {
    String ownTmp = hasWay ? "" : " This java may need a writable /tmp of its own to find it.";
    return jvm.isOfThisUser()
        ? ownTmp
        : Text.format("%s If either java is of JDK 8, run this as the user %s.", ownTmp, jvm.owner);
  }

  @Override
  public boolean isAlive() {
    return jvm.isAlive();
  }

  @Override
  public void removeFolder() {
    tmp.folder.path.resolve(folderName).toFile().delete();
  }

  @Override
  public void close() throws IOException {
    folder.close();
    tmp.close();
  }
}
