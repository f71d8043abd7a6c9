package io.heapstats.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.heapstats.agent.Agent;
import io.heapstats.agent.Reply;
import io.heapstats.agent.Request;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Properties;

/** A running JVM, which is given this jar as an agent and asked one thing. */
final class Target implements AutoCloseable {
  final Request request;
  final OpenFolder folder;
  private final String folderName;
  private final Path jar;
  private final JvmProcess jvm;
  private final JvmTmp tmp;
  private boolean isRemoved;

  Target(Path jar, long pid) throws IOException {
    this.jar = jar;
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
    request = new Request(folder.path);
    Runtime.getRuntime().addShutdownHook(new Thread(this::removeFiles));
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
  private IOException unwritable(IOException cause) {
    String why =
        cause instanceof FileSystemException
            ? ((FileSystemException) cause).getReason()
            : cause.getMessage();
    return new IOException(
        Text.format(
            "Cannot write to the /tmp of JVM %d (%s). It must be writable and have a few MB free,"
                + " and this must run as that JVM's user or as root.",
            jvm.pid, why == null ? "Permission denied" : why),
        cause);
  }

  boolean isAlive() {
    return jvm.isAlive();
  }

  /** Returns once the agent has answered. */
  Reply ask(String command, String argument) throws IOException {
    Properties question = new Properties();
    question.setProperty("command", command);
    question.setProperty("argument", argument);
    try {
      boolean hasWay = showTheWay();
      load(prepare(question), hasWay);
    } finally {
      tmp.takeBack();
    }
    if (!Files.isRegularFile(request.answer(), NOFOLLOW_LINKS)) {
      throw new IOException(
          Text.format(
              "JVM %d gave no answer, and its stderr says why. It must be able to write to %s.",
              jvm.pid, JvmTmp.inJvm(folderName)));
    }
    Properties answer = Request.read(request.answer());
    if (answer.containsKey("error")) {
      throw new IOException("JVM " + jvm.pid + " says: " + answer.getProperty("error"));
    }
    return new Reply(answer);
  }

  private boolean showTheWay() throws IOException {
    try {
      return tmp.showTheWay();
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** Gives the path of the agent's jar, as the JVM sees it. */
  private synchronized Path prepare(Properties question) throws IOException {
    try {
      Request.write(request.question(), question);
      tmp.giveToJvm(request.question());
      // Until now, only this user could put a link into the folder.
      tmp.giveToJvm(folder.path.resolve("."));
      return tmp.lend(jar);
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  private void load(Path agent, boolean hasWay) throws IOException {
    try {
      AttachApi.loadAgent(jvm.pid, agent, Agent.REQUEST + JvmTmp.inJvm(folderName));
    } catch (IOException e) {
      // JDK 8 and later releases word their success differently, and each takes the other's for a
      // failure. So the agent's answer decides.
      if (Files.isRegularFile(request.answer(), NOFOLLOW_LINKS)) {
        return;
      }
      String ownTmp = hasWay ? "" : " This java may need a writable /tmp of its own to find it.";
      String asOwner =
          jvm.isOfThisUser()
              ? ""
              : Text.format(" If either java is of JDK 8, run this as the user %s.", jvm.owner);
      throw new IOException(
          Text.format(
              "Cannot attach to JVM %d (%s). It must be able to read %s, and must not run with"
                  + " -XX:+DisableAttachMechanism or -XX:-EnableDynamicAgentLoading.%s%s",
              jvm.pid, e.getMessage(), agent, ownTmp, asOwner),
          e);
    }
  }

  /** The agent ends a watch whose question is no longer touched. */
  synchronized void renewLease() throws IOException {
    if (!isRemoved) {
      Files.getFileAttributeView(request.question(), BasicFileAttributeView.class, NOFOLLOW_LINKS)
          .setTimes(FileTime.from(Instant.now()), null, null);
    }
  }

  /** It runs once, as the folders' paths lead elsewhere after they have been closed. */
  private synchronized void removeFiles() {
    if (!isRemoved) {
      isRemoved = true;
      tmp.takeBack();
      request.delete();
      tmp.folder.path.resolve(folderName).toFile().delete();
    }
  }

  @Override
  public void close() throws IOException {
    removeFiles();
    folder.close();
    tmp.close();
  }
}
