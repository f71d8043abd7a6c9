package apps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static scenarios.Scenario.await;
import static scenarios.Scenario.holds;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.threads.TaskThread;
import scenarios.Scenario;
import scenarios.fixture.Jni;

/**
 * Deploys a war that bundles the library again and again, beside one that stays. This JVM's own
 * class path has Tomcat, and not the library.
 */
public final class Redeploying {
  private static final String DESCRIPTOR =
      """
      <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="5.0" metadata-complete="true">
        <absolute-ordering/>
        <servlet>
          <servlet-name>heapstats</servlet-name>
          <servlet-class>io.heapstats.web.jakarta.DiagnosticsServlet</servlet-class>
          <init-param><param-name>heapstats.jmx</param-name><param-value>true</param-value></init-param>
          <init-param><param-name>heapstats.record.to</param-name><param-value>recording</param-value></init-param>
          <load-on-startup>1</load-on-startup>
        </servlet>
        <servlet-mapping><servlet-name>heapstats</servlet-name><url-pattern>/*</url-pattern></servlet-mapping>
      </web-app>
      """;

  private static final Tomcat TOMCAT = new Tomcat();

  private Redeploying() {}

  private record Use(
      long threads, long libraryMappings, long mappings, long files, long mallocBytes) {
    static Use now() throws IOException {
      List<String> maps = Files.readAllLines(Path.of("/proc/self/maps"));
      return new Use(
          new File("/proc/self/task").list().length,
          maps.stream().filter(line -> line.contains("heapstats")).count(),
          maps.size(),
          new File("/proc/self/fd").list().length,
          Jni.mallocBytes());
    }

    /** Tomcat's pool and the collector add some threads as they see fit. */
    boolean isLike(Use earlier) {
      return libraryMappings == earlier.libraryMappings
          && threads - earlier.threads < 6
          && files - earlier.files < 6
          && mappings - earlier.mappings < 50
          && mallocBytes - earlier.mallocBytes < 8 << 20;
    }
  }

  public static void main(String[] args) throws Exception {
    Thread.currentThread().setUncaughtExceptionHandler(Scenario::abort);
    int rounds = Integer.getInteger("redeploys");
    Path war = war();
    TOMCAT.setPort(0);
    TOMCAT.getConnector().setProperty("address", "127.0.0.1");
    TOMCAT.setAddDefaultWebXmlToWebapp(false);
    // Tomcat's housekeeping borrows each war's loader, and an undeploy then takes it for a leak.
    TOMCAT.getEngine().setBackgroundProcessorDelay(-1);
    Files.createDirectories(TOMCAT.getHost().getAppBaseFile().toPath());
    TOMCAT.start();
    TOMCAT.addWebapp("/stays", war.toString());

    redeploy(war, rounds / 4);
    Use early = Use.now();
    redeploy(war, rounds - rounds / 4);
    System.out.println(early);
    // The JDK's cleaners give back what the old loaders had, some time after the collection.
    for (Use late = Use.now(); !late.isLike(early); late = Use.now()) {
      System.out.println(late);
      Thread.sleep(1000);
    }
    System.exit(0);
  }

  private static void redeploy(Path war, int times) throws Exception {
    List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
    while (loaders.size() < times) {
      loaders.add(deployAndUndeploy(war));
    }
    await(
        () -> {
          System.gc();
          return loaders.stream().allMatch(loader -> loader.refersTo(null));
        });
  }

  private static WeakReference<ClassLoader> deployAndUndeploy(Path war) throws Exception {
    Context context = TOMCAT.addWebapp("/shop", war.toString());
    for (String path : List.of("/shop", "/stays")) {
      holds(
          ask("GET", path + "/api/status").contains("\"limitations\":[]"),
          path + " has no whole monitor");
    }
    holds(ask("POST", "/shop/api/snapshot?scope=marked").contains("GC_HOOK"), "no hooks");
    String loaders = ask("GET", "/shop/api/loaders?search=webapp");
    holds(loaders.contains("\"webapp /shop\"") && loaders.contains("\"webapp /stays\""), loaders);
    holds(ask("POST", "/shop/api/suspects").contains("the heap"), "no graph");
    WeakReference<ClassLoader> loader = new WeakReference<>(context.getLoader().getClassLoader());
    await(() -> !isServing(loader.get()));
    TOMCAT.getHost().removeChild(context);
    return loader;
  }

  /** Tomcat's thread has the loader until after its answer, and would be taken for the war's. */
  private static boolean isServing(ClassLoader loader) {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(it -> it instanceof TaskThread && it.getContextClassLoader() == loader);
  }

  private static String ask(String method, String path) throws IOException {
    URI uri = URI.create("http://127.0.0.1:" + TOMCAT.getConnector().getLocalPort() + path);
    HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection();
    connection.setRequestMethod(method);
    connection.setRequestProperty("X-HeapStats", "1");
    try (InputStream in = connection.getInputStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static Path war() throws IOException {
    Path war = Path.of("shop.war").toAbsolutePath();
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(war))) {
      out.putNextEntry(new ZipEntry("WEB-INF/web.xml"));
      out.write(DESCRIPTOR.getBytes(UTF_8));
      for (File jar : new File(System.getProperty("lib")).listFiles()) {
        out.putNextEntry(new ZipEntry("WEB-INF/lib/" + jar.getName()));
        Files.copy(jar.toPath(), out);
      }
    }
    return war;
  }
}
