package forks;

import io.heapstats.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The JVMs that the tests run on. {@code -Pmatrix=full} takes every combination, and {@code
 * -Pmatrix=long} longer runs too. {@code -Ponly=REGEX} picks JVMs by name.
 */
final class Matrix {
  static final boolean LONG = System.getProperty("matrix").equals("long");
  static final boolean FULL = LONG || System.getProperty("matrix").equals("full");
  static final List<Integer> RELEASES = Build.CHOSEN.releases;

  /** The fork makes the archive, as some builds of JDK 8 and 11 come without one. */
  static final String OWN_ARCHIVE = "-XX:SharedArchiveFile=classes.jsa";

  private static final String UNLOCK = "-XX:+UnlockExperimentalVMOptions";

  /** Flags that exist from one release to another. */
  private record Choice(String name, int first, int last, List<String> flags) {
    Choice(String name, int first, int last, String... flags) {
      this(name, first, last, List.of(flags));
    }
  }

  private static final List<Choice> COLLECTORS =
      List.of(
          new Choice("G1", 8, 25, "-XX:+UseG1GC"),
          new Choice("Parallel", 8, 25, "-XX:+UseParallelGC"),
          new Choice("Serial", 8, 25, "-XX:+UseSerialGC"),
          new Choice("CMS", 8, 11, "-XX:+UseConcMarkSweepGC"),
          new Choice("ZGC", 11, 25, UNLOCK, "-XX:+UseZGC"),
          new Choice("ZGC", 21, 21, "-XX:+UseZGC", "-XX:+ZGenerational"),
          new Choice("Shenandoah", 17, 25, "-XX:+UseShenandoahGC"),
          new Choice(
              "Shenandoah", 25, 25, "-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"));

  private static final List<Choice> FLAG_SETS =
      List.of(
          new Choice(
              "own archive", 8, 11, "-XX:+UnlockDiagnosticVMOptions", "-Xshare:auto", OWN_ARCHIVE),
          new Choice("compact headers", 25, 25, "-XX:+UseCompactObjectHeaders"),
          new Choice("wide references", 8, 25, "-XX:-UseCompressedOops"),
          new Choice("no archive", 17, 25, "-Xshare:off"),
          new Choice("wide classes", 8, 25, "-XX:-UseCompressedClassPointers", "-Xshare:off"),
          new Choice("other alignment", 8, 25, "-XX:ObjectAlignmentInBytes=32"),
          new Choice("heap base", 8, 25, "-XX:HeapBaseMinAddress=40g"));

  /** An emulator is so slow that, unless full, it runs only these, and with no flag set. */
  private static final Map<Integer, String> EMULATED = Map.of(17, "ZGC", 21, "Serial", 25, "G1");

  private Matrix() {}

  private static List<Choice> in(int release, List<Choice> choices) {
    return choices.stream().filter(c -> c.first <= release && release <= c.last).toList();
  }

  private static List<Jvm> collectorsOf(int release) {
    return in(release, COLLECTORS).stream()
        .filter(c -> Build.CHOSEN.runs(release, c.name))
        .filter(c -> FULL || Build.CHOSEN != Build.AARCH64 || c.name.equals(EMULATED.get(release)))
        .map(c -> new Jvm(release, c.name, c.flags))
        .toList();
  }

  /** Each JDK with each of its collectors. */
  static Stream<Jvm> collectors() {
    return RELEASES.stream().flatMap(release -> collectorsOf(release).stream());
  }

  /** Parallel with the other algorithm for its full collections, which only these releases have. */
  static Stream<Jvm> serialOld() {
    return collectors()
        .filter(jvm -> jvm.collector().equals("Parallel") && jvm.release() <= 11)
        .map(jvm -> jvm.with("-XX:-UseParallelOldGC"));
  }

  /** The JVMs on which the kinds of leak take turns. CMS joins them only if full. */
  static List<Jvm> forLeaks() {
    return collectors()
        .filter(jvm -> jvm.engine() != Engine.PORTABLE && (FULL || !jvm.collector().equals("CMS")))
        .toList();
  }

  /** Each JDK with G1. */
  static Stream<Jvm> releases() {
    return collectors().filter(jvm -> jvm.collector().equals("G1"));
  }

  /** Of {@code jvms}, those of these releases, unless full or the build has none of them. */
  static Stream<Jvm> only(Stream<Jvm> jvms, Integer... releases) {
    boolean takesAll = FULL || Stream.of(releases).noneMatch(RELEASES::contains);
    return jvms.filter(jvm -> takesAll || List.of(releases).contains(jvm.release()));
  }

  /** Each third of {@code cases} from the position {@code turn} on, unless full. */
  static <T> Stream<T> inTurn(Stream<T> cases, int turn) {
    List<T> all = cases.toList();
    return IntStream.range(0, all.size()).filter(i -> FULL || i % 3 == turn).mapToObj(all::get);
  }

  /** The slowest checks run on G1 with no flag set, unless long. */
  static boolean isThorough(Jvm jvm) {
    Stream<String> ofSets = FLAG_SETS.stream().flatMap(set -> set.flags.stream());
    return LONG || (jvm.collector().equals("G1") && ofSets.noneMatch(jvm.flags()::contains));
  }

  /** Those, and each flag set on each JDK: with G1, Parallel and Serial in turn, unless full. */
  static Stream<Jvm> all() {
    List<Jvm> jvms = new ArrayList<>(collectors().toList());
    for (int release : RELEASES) {
      List<Jvm> collectors = collectorsOf(release);
      List<Choice> sets =
          FULL || Build.CHOSEN != Build.AARCH64 ? in(release, FLAG_SETS) : List.of();
      for (int i = 0; i < sets.size(); i++) {
        for (Jvm jvm : FULL ? collectors : List.of(collectors.get(i % 3))) {
          // An archive of JDK 11 needs compressed references, which ZGC lacks.
          if (!(jvm.collector().equals("ZGC") && sets.get(i).flags.contains(OWN_ARCHIVE))) {
            jvms.add(jvm.with(sets.get(i).flags.toArray(String[]::new)));
          }
        }
      }
    }
    return jvms.stream();
  }
}
