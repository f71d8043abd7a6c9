package forks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.Engine;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** One way to start a JVM. */
record Jvm(Build build, int release, String collector, List<String> flags) {
  Jvm(int release, String collector, List<String> flags) {
    this(Build.CHOSEN, release, collector, flags);
  }

  Jvm stripped() {
    return new Jvm(Build.STRIPPED, release, collector, flags);
  }

  Jvm with(String... more) {
    List<String> all = new ArrayList<>(flags);
    all.addAll(List.of(more));
    return new Jvm(build, release, collector, all);
  }

  /** JDK 11's ZGC needs 32 MB in reserve, and 32 more for any array over 256 KB. */
  Jvm withHeap(int megabytes) {
    int size = megabytes + (release == 11 && collector.equals("ZGC") ? 96 : 0);
    return with("-Xms" + size + "m", "-Xmx" + size + "m");
  }

  /** By default JDK 17's Shenandoah runs five collections for each of the last objects that fit. */
  Jvm quickToRunOut() {
    return collector.equals("Shenandoah") && release == 17
        ? with("-XX:+UnlockExperimentalVMOptions", "-XX:ShenandoahFullGCThreshold=1")
        : this;
  }

  /** With the collector's log in the file {@code gc.log}. */
  Jvm logging(String tags) {
    return release == 8
        ? with("-Xloggc:gc.log", "-XX:+PrintGCDetails", "-XX:+PrintGCID")
        : with("-Xlog:" + tags + ":gc.log::filecount=0");
  }

  Engine engine() {
    if (Set.of("G1", "Parallel", "Serial", "CMS").contains(collector)) {
      return Engine.DIRECT;
    }
    return hasHooks() ? Engine.GC_HOOK : Engine.PORTABLE;
  }

  /** Only the collector's own iterator can pass over these collectors' dead objects. */
  Engine engineForAll() {
    boolean needsSymbols = collector.equals("CMS") || (collector.equals("G1") && release <= 11);
    return needsSymbols && !build.hasSymbols() ? Engine.PORTABLE : engine();
  }

  Engine graphEngine() {
    boolean isPortable =
        engine() == Engine.PORTABLE || flags.contains("-Dheapstats.engine=portable");
    return isPortable ? Engine.PORTABLE : Engine.DIRECT;
  }

  boolean hasHooks() {
    return build.hasSymbols() && !(release == 11 && collector.equals("ZGC"));
  }

  boolean hasConcurrentProfiles() {
    return hasHooks() && collector.matches("G1|ZGC|Shenandoah");
  }

  boolean hasSamples() {
    return release > 8
        && !variant().equals("ZGC, generational")
        && !(release == 21 && flags.contains(TrackingTest.DEBUGGER));
  }

  String variant() {
    boolean isGenerational =
        flags.toString().matches(".*(ZGenerational|=generational).*")
            || (collector.equals("ZGC") && release > 21);

    return collector + (isGenerational ? ", generational" : "");
  }

  String program(String name) {
    return build.home(release).resolve("bin").resolve(name).toString();
  }

  /** What a command prints. It must succeed. */
  static String output(String... command) {
    try {
      Process process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.waitFor()).as("%s: %s", List.of(command), output).isZero();
      return output;
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public String toString() {
    return "JDK "
        + release
        + " "
        + String.join(" ", flags)
        + (build == Build.USUAL ? "" : " " + build);
  }
}
