package endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A program in a process of its own, and a client for it. */
final class App implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("root"));
  static final ObjectMapper JSON = new ObjectMapper();
  static final String CLI = ROOT.resolve("build/dist/heapstats-cli.jar").toString();

  /** So that growth gets its alert in seconds. */
  static final String EAGER =
      "-Dheapstats.interval=500ms -Dheapstats.growth.period=8s -Dheapstats.pause.budget=50%";

  private static final long DEADLINE_MINUTES = 4;
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final Path folder;
  final Process process;

  App(Path folder, List<String> command) throws IOException {
    this.folder = folder;
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("output").toFile())
            .start();
    CompletableFuture.delayedExecutor(DEADLINE_MINUTES, TimeUnit.MINUTES).execute(this::endLate);
  }

  /** Its output then shows what each of its threads was waiting for. */
  private void endLate() {
    try {
      if (process.isAlive()) {
        signal("QUIT");
        process.waitFor(2, TimeUnit.SECONDS);
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    } finally {
      close();
    }
  }

  static Path newFolder(String name) throws IOException {
    return Files.createTempDirectory(
        Files.createDirectories(Path.of(System.getProperty("work"))), name);
  }

  /**
   * @param host one of the class paths in {@code build.gradle}
   */
  static App on(String host, String main, String flags) throws IOException {
    return java(host, flags, "-cp", System.getProperty("path." + host), "apps." + main);
  }

  static App java(String name, String flags, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    String common =
        "-Xmx160m -XX:+UseG1GC -XX:TieredStopAtLevel=1 -Djava.io.tmpdir=."
            + " -Xlog:safepoint:safepoints ";
    command.addAll(List.of((common + flags).split(" +")));
    command.addAll(List.of(arguments));
    return new App(newFolder(name), command);
  }

  /** The home of one of {@code scripts/tool}'s. */
  static Path tool(String name) throws Exception {
    Process process =
        new ProcessBuilder(ROOT.resolve("scripts/tool").toString(), name)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String home = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    assertThat(process.waitFor()).as("scripts/tool %s", name).isZero();
    return Path.of(home);
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** The deadline ends a wait that is in vain. */
  void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      assertThat(process.isAlive()).as("in %s: %s", folder, output()).isTrue();
      Thread.sleep(100);
    }
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(folder.resolve("output")), UTF_8);
  }

  void awaitSuccess() throws Exception {
    int status = process.waitFor();
    assertThat(status).as("in %s: %s", folder, output()).isZero();
  }

  URI uri() throws Exception {
    await(() -> Files.exists(folder.resolve("uri")));
    return URI.create(Files.readString(folder.resolve("uri")));
  }

  /** Has {@code apps.Steered} do that, once. */
  void tell(String command) throws Exception {
    process.getOutputStream().write((command + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    await(() -> Files.exists(folder.resolve("done " + command)));
  }

  void signal(String name) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  /** The nanoseconds of each walk of the heap, by the JVM's own log. */
  long[] walks() throws IOException {
    return Pattern.compile("\"Heap\\w+Operation\".*At safepoint: (\\d+) ns")
        .matcher(Files.readString(folder.resolve("safepoints")))
        .results()
        .mapToLong(found -> Long.parseLong(found.group(1)))
        .toArray();
  }

  HttpRequest request(String method, String route, String... headers) throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(uri() + route))
            .method(method, HttpRequest.BodyPublishers.noBody());
    return (headers.length == 0 ? request : request.headers(headers)).build();
  }

  static CompletableFuture<HttpResponse<String>> send(HttpRequest request) {
    return CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString());
  }

  HttpResponse<String> send(String method, String route, String... headers) throws Exception {
    try {
      return send(request(method, route, headers)).get();
    } catch (ExecutionException e) {
      throw new AssertionError(method + " " + route + " in " + folder + ": " + output(), e);
    }
  }

  Path download(String route) throws Exception {
    Path file = Files.createTempFile(folder, "download", route.equals("api/report") ? ".html" : "");
    return CLIENT.send(request("GET", route), HttpResponse.BodyHandlers.ofFile(file)).body();
  }

  JsonNode get(String route) throws Exception {
    return json(send("GET", route));
  }

  JsonNode post(String route) throws Exception {
    return json(send("POST", route, "X-HeapStats", "1"));
  }

  static JsonNode json(HttpResponse<String> response) throws IOException {
    assertThat(response.statusCode()).as("%s: %s", response, response.body()).isEqualTo(200);
    return JSON.readTree(response.body());
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }
}
