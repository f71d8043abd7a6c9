package bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Forks a JVM for each JDK, collector and heap, and prints a Markdown table. In place of a heap,
 * {@code classes}, {@code monitor}, {@code churn} and {@code recording} each stand for a benchmark
 * of their own.
 */
public final class Bench {
  private static final int LOADING_RUNS = 15;

  private Bench() {}

  /** Takes lists with commas, four at a time: JDKs, collectors, heaps and kinds. */
  public static void main(String[] args) throws Exception {
    System.out.println(
        "| JDK | collector | heap | what | JDK, ms | HeapStats, ms | ratio | pause(), ms | native"
            + " MB |");
    System.out.println("|---|---|---|---|---|---|---|---|---|");
    for (int i = 0; i < args.length; i += 4) {
      printEach(args[i], args[i + 1], args[i + 2], args[i + 3]);
    }
  }

  private static void printEach(String jdks, String collectors, String heaps, String kinds)
      throws Exception {
    for (String jdk : jdks.split(",", -1)) {
      String scripts = System.getProperty("scripts");
      String release = jdk.replace("-stripped", "");
      List<String> find =
          jdk.equals(release)
              ? Arrays.asList(scripts + "/tool", "jdk" + release)
              : Arrays.asList(scripts + "/test-jdk", "stripped", release);
      String java = run(find).get(0) + "/bin/java";
      for (String collector : collectors.split(",", -1)) {
        for (String heap : heaps.split(",", -1)) {
          List<String> jvm = command(java, release, collector, heap);
          for (String row : rows(jvm, heap, kinds)) {
            System.out.println(String.join(" | ", "| " + jdk, collector, heap, row) + " |");
          }
        }
      }
    }
  }

  private static List<String> rows(List<String> jvm, String heap, String kinds) throws Exception {
    switch (heap) {
      case "classes":
        return loading(jvm);
      case "monitor":
        return fork(jvm, Throughput.class);
      case "churn":
        return Arrays.asList(Churning.row(jvm));
      case "recording":
        return fork(jvm, LongRecording.class, System.getProperty("cli"));
      default:
        return pauses(jvm, heap, kinds);
    }
  }

  private static List<String> command(String java, String jdk, String collector, String heap) {
    String size = heap.equals("large") ? "14g" : heap.equals("classes") ? "512m" : "3g";
    // Touched beforehand, so that a rise in resident memory is native memory.
    List<String> sized = Arrays.asList(java, "-Xms" + size, "-Xmx" + size, "-XX:+AlwaysPreTouch");
    // Under churn the collector sizes the heap, as a monitor must not get in the way of that.
    List<String> command =
        new ArrayList<>(heap.equals("churn") ? Arrays.asList(java, "-Xmx1g") : sized);
    command.add("-XX:+UnlockExperimentalVMOptions");
    command.add("-XX:+Use" + collector.replace("Generational", "") + "GC");
    if (collector.startsWith("Generational")) {
      command.add(
          collector.endsWith("Z") ? "-XX:+ZGenerational" : "-XX:ShenandoahGCMode=generational");
    }
    if (Integer.parseInt(jdk) >= 21) {
      command.add("--enable-native-access=ALL-UNNAMED");
    }
    command.addAll(Arrays.asList("-cp", System.getProperty("java.class.path")));
    return command;
  }

  private static List<String> pauses(List<String> jvm, String heap, String kindNames)
      throws Exception {
    List<String> kinds = Arrays.asList(kindNames.split(",", -1));
    List<String> rows = new ArrayList<>();
    if (kinds.contains("graphs") || kinds.contains("profiles")) {
      rows.addAll(fork(jvm, BesideDumps.class, heap, kindNames));
    }
    if (kinds.contains("files")) {
      rows.addAll(
          fork(jvm, GraphFiles.class, heap, System.getProperty("cli"), System.getProperty("peer")));
    }
    if (kinds.contains("alone")) {
      List<String> alone = new ArrayList<>(jvm);
      alone.add("-Dheapstats.threads=1");
      fork(alone, Pauses.class, heap, "walks").forEach(row -> rows.add("one thread, " + row));
    }
    if (kinds.contains("snapshots")) {
      rows.addAll(fork(jvm, Pauses.class, heap, "walks,hooks"));
    } else if (kinds.contains("cycles")) {
      rows.addAll(fork(jvm, Pauses.class, heap, "hooks"));
    } else {
      return rows;
    }
    if (jvm.contains("-XX:+UseG1GC") || jvm.contains("-XX:+UseConcMarkSweepGC")) {
      // These run a concurrent cycle on request only under this flag.
      jvm.add("-XX:+ExplicitGCInvokesConcurrent");
      rows.addAll(fork(jvm, Pauses.class, heap, "concurrent"));
    }
    return rows;
  }

  private static List<String> loading(List<String> jvm) throws Exception {
    Samples without = new Samples();
    Samples with = new Samples();
    for (int run = 0; run < LOADING_RUNS; run++) {
      without.add(Double.parseDouble(fork(jvm, Loading.class, "false").get(0)));
      with.add(Double.parseDouble(fork(jvm, Loading.class, "true").get(0)));
    }
    return Arrays.asList(
        String.join(
            " | ",
            "loading 50,000",
            without.toString(),
            with.toString(),
            with.over(without) + " as long",
            "",
            ""));
  }

  private static List<String> fork(List<String> jvm, Class<?> main, String... arguments)
      throws Exception {
    List<String> command = new ArrayList<>(jvm);
    command.add(main.getName());
    command.addAll(Arrays.asList(arguments));
    return run(command);
  }

  static List<String> run(List<String> command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
    try (BufferedReader out =
        new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))) {
      List<String> lines = out.lines().collect(Collectors.toList());
      if (process.waitFor() != 0) {
        throw new IOException(command + " failed: " + lines);
      }
      return lines;
    }
  }
}
