package io.heapstats.cli;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;

/** What an attach to one JVM needs of the system, and a new folder that both sides can write to. */
interface Access extends Closeable {
  /** It refuses a process that is no JVM, as attaching could end that. */
  static Access to(long pid) throws IOException {
    return System.getProperty("os.name").equals("Linux")
        ? new LinuxAccess(pid)
        : new PlainAccess(pid);
  }

  Path folder();

  /** The path by which the JVM knows that folder. */
  Path folderInJvm();

  /** Makes the JVM reachable until {@link #takeBack}. It may wait for another command. */
  void showTheWay() throws IOException;

  /** Gives the JVM the question, and says where it finds the jar until {@link #takeBack}. */
  Path handOver(Path question, Path jar) throws IOException;

  void takeBack();

  /** What a user is told if a file cannot be written for the JVM. */
  IOException unwritable(IOException cause);

  /** What else may help after an attach has failed. Each sentence starts with a space. */
  String advice() throws IOException;

  boolean isAlive() throws IOException;

  /** The folder must be empty. */
  void removeFolder();
}
