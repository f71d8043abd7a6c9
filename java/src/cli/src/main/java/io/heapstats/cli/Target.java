package io.heapstats.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.heapstats.agent.Agent;
import io.heapstats.agent.Reply;
import io.heapstats.agent.Request;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Properties;

/** A running JVM, which is given this jar as an agent and asked one thing. */
final class Target implements AutoCloseable {
  final Request request;
  final Access access;
  private final Path jar;
  private final long pid;
  private boolean isRemoved;

  Target(Path jar, long pid) throws IOException {
    this.jar = jar;
    this.pid = pid;
    access = Access.to(pid);
    request = new Request(access.folder());
    Runtime.getRuntime().addShutdownHook(new Thread(this::removeFiles));
  }

  /** Returns once the agent has answered. */
  Reply ask(String command, String argument) throws IOException {
    Properties question = new Properties();
    question.setProperty("command", command);
    question.setProperty("argument", argument);
    try {
      load(prepare(question));
    } finally {
      access.takeBack();
    }
    if (!Files.isRegularFile(request.answer(), NOFOLLOW_LINKS)) {
      throw new IOException(
          Text.format(
              "JVM %d gave no answer, and its stderr says why. It must be able to write to %s.",
              pid, access.folderInJvm()));
    }
    Properties answer = Request.read(request.answer());
    if (answer.containsKey("error")) {
      throw new IOException("JVM " + pid + " says: " + answer.getProperty("error"));
    }
    return new Reply(answer);
  }

  /** Gives the path of the agent's jar, as the JVM sees it. */
  private Path prepare(Properties question) throws IOException {
    try {
      access.showTheWay();
      synchronized (this) {
        Request.write(request.question(), question);
        return access.handOver(request.question(), jar);
      }
    } catch (IOException e) {
      throw access.unwritable(e);
    }
  }

  private void load(Path agent) throws IOException {
    try {
      AttachApi.loadAgent(pid, agent, Agent.REQUEST + access.folderInJvm());
    } catch (IOException e) {
      // JDK 8 and later releases word their success differently, and each takes the other's for a
      // failure. So the agent's answer decides.
      if (Files.isRegularFile(request.answer(), NOFOLLOW_LINKS)) {
        return;
      }
      throw new IOException(
          Text.format(
              "Cannot attach to JVM %d (%s). It must be able to read %s, and must not run with"
                  + " -XX:+DisableAttachMechanism or -XX:-EnableDynamicAgentLoading.%s",
              pid, e.getMessage(), agent, access.advice()),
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
      access.takeBack();
      request.delete();
      access.removeFolder();
    }
  }

  @Override
  public void close() throws IOException {
    removeFiles();
    access.close();
  }
}
