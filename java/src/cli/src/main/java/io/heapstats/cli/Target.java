package io.heapstats.cli;

import io.heapstats.agent.Agent;
import io.heapstats.agent.Request;
import io.heapstats.internal.Text;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** A running JVM, which is given this jar as an agent and asked one thing. */
final class Target implements AutoCloseable {
  private static final int SIGQUIT_BIT = 1 << 2;

  final Request request;
  final Path folder;
  private final Path jar;
  private final long pid;

  Target(Path jar, long pid) throws IOException {
    this.jar = jar;
    this.pid = pid;
    requireJvm();
    folder = Files.createTempDirectory("heapstats-");
    request = new Request(folder);
    // It differs only if this is root.
    Files.setOwner(folder, Files.getOwner(process()));
  }

  private Path process() {
    return Paths.get("/proc", pid + "/");
  }

  boolean isAlive() {
    try {
      return !status("State").startsWith("Z");
    } catch (IOException gone) {
      return false;
    }
  }

  /** Attaching sends SIGQUIT, which ends any process that does not expect it. */
  private void requireJvm() throws IOException {
    if (!Files.isDirectory(process())) {
      throw new IOException("There is no process " + pid + ". List the JVMs with ps.");
    }
    boolean isJvm;
    try (Stream<String> maps =
        Files.lines(process().resolve("maps"), StandardCharsets.ISO_8859_1)) {
      isJvm = maps.anyMatch(line -> line.contains("/libjvm.so"));
    } catch (AccessDeniedException e) {
      throw new IOException("Process " + pid + " is another user's. Run this as that user.", e);
    }
    if (!isJvm || !status("Tgid").equals(Long.toString(pid))) {
      throw new IOException("Process " + pid + " is no JVM. List the JVMs with ps.");
    }
    boolean listens = Files.exists(Paths.get("/tmp", ".java_pid" + pid));
    if (!listens && (Long.parseUnsignedLong(status("SigCgt"), 16) & SIGQUIT_BIT) == 0) {
      throw new IOException(
          "JVM " + pid + " takes no attach: it is still starting, or runs with -Xrs.");
    }
  }

  private String status(String key) throws IOException {
    return Files.readAllLines(process().resolve("status"), StandardCharsets.ISO_8859_1).stream()
        .filter(line -> line.startsWith(key + ":"))
        .map(line -> line.substring(key.length() + 1).trim())
        .findFirst()
        .orElse("0");
  }

  /** Returns once the agent has answered. */
  Answer ask(String command, String argument) throws IOException {
    Properties question = new Properties();
    question.setProperty("command", command);
    question.setProperty("argument", argument);
    Request.write(request.question(), question);
    try {
      AttachApi.loadAgent(pid, jar, Agent.REQUEST + folder);
    } catch (IOException e) {
      throw new IOException(
          Text.format(
              "Cannot attach to JVM %d (%s). It must be able to read %s, and must not run with"
                  + " -XX:+DisableAttachMechanism or -XX:-EnableDynamicAgentLoading.",
              pid, e.getMessage(), jar),
          e);
    }
    if (!Files.exists(request.answer())) {
      throw new IOException(
          Text.format(
              "JVM %d gave no answer, and its stderr says why. It must be able to write to %s.",
              pid, folder));
    }
    Properties answer = Request.read(request.answer());
    if (answer.containsKey("error")) {
      throw new IOException("JVM " + pid + " says: " + answer.getProperty("error"));
    }
    return new Answer(answer);
  }

  @Override
  public void close() {
    request.delete();
  }

  /** See {@link Request}. */
  static final class Answer {
    final String note;
    final List<List<String>> rows = new ArrayList<>();

    Answer(Properties cells) {
      note = cells.getProperty("note", "");
      while (cells.containsKey(rows.size() + ".0")) {
        List<String> row = new ArrayList<>();
        while (cells.containsKey(rows.size() + "." + row.size())) {
          row.add(cells.getProperty(rows.size() + "." + row.size()));
        }
        rows.add(row);
      }
    }
  }
}
