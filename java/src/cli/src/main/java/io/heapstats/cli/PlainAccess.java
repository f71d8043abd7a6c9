package io.heapstats.cli;

import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.ThreadLocalRandom;

/** The way to a JVM of this user on Windows and macOS, where it sees the same files. */
final class PlainAccess implements Access {
  private final long pid;
  private final Path folder;

  PlainAccess(long pid) throws IOException {
    this.pid = pid;
    if (!isAlive()) {
      throw new IOException("Process " + pid + " is no JVM of this user. List the JVMs with ps.");
    }
    try {
      // Here each user has a temporary folder of their own.
      String name = "heapstats-request-" + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
      folder =
          Files.createDirectory(
              Paths.get(System.getProperty("java.io.tmpdir"), name).toAbsolutePath());
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  @Override
  public Path folder() {
    return folder;
  }

  @Override
  public Path folderInJvm() {
    return folder;
  }

  @Override
  public void showTheWay() {}

  @Override
  public Path handOver(Path question, Path jar) {
    return jar;
  }

  @Override
  public void takeBack() {}

  @Override
  public IOException unwritable(IOException cause) {
    return new IOException(
        Text.format("Cannot write to %s (%s).", System.getProperty("java.io.tmpdir"), cause),
        cause);
  }

  @Override
  public String advice() {
    return " The jar's path must have no equals sign.";
  }

  @Override
  public boolean isAlive() throws IOException {
    return AttachApi.jvms().containsKey(pid);
  }

  @Override
  public void removeFolder() {
    folder.toFile().delete();
  }

  @Override
  public void close() {}
}
