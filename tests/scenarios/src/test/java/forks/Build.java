package forks;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A kind of JDK. All but the first come from {@code scripts/test-jdk}. */
enum Build {
  USUAL(8, 11, 17, 21, 25),
  STRIPPED(8, 11, 17, 21, 25),
  WINDOWS(17, 21),
  AARCH64(8, 11, 17, 21, 25);

  /** The one that the Gradle task is for. */
  static final Build CHOSEN =
      valueOf(System.getProperty("build", "usual").toUpperCase(Locale.ROOT));

  private static final Map<List<String>, Path> HOMES = new ConcurrentHashMap<>();

  @SuppressWarnings("ImmutableEnumChecker") // The list cannot be changed.
  final List<Integer> releases;

  Build(Integer... releases) {
    this.releases = List.of(releases);
  }

  boolean hasSymbols() {
    return this == USUAL || this == AARCH64;
  }

  /**
   * ZGC came to aarch64 after JDK 11, and cannot reserve its heap under Wine. Debian's compiler has
   * left JDK 25 without a function that the fast engines need for Shenandoah.
   */
  boolean runs(int release, String collector) {
    return switch (collector) {
      case "ZGC" -> this != WINDOWS && !(this == AARCH64 && release == 11);
      case "Shenandoah" -> !(this == AARCH64 && release == 25);
      default -> true;
    };
  }

  Path home(int release) {
    String scripts = System.getProperty("scripts");
    List<String> command =
        this == USUAL
            ? List.of(scripts + "/tool", "jdk" + release)
            : List.of(scripts + "/test-jdk", name().toLowerCase(Locale.ROOT), "" + release);
    return HOMES.computeIfAbsent(
        command, it -> Path.of(Jvm.output(it.toArray(String[]::new)).strip()));
  }

  /** An absolute path, or a list of them, as such a JVM is to be given it. */
  String inside(Object paths) {
    return this == WINDOWS ? "Z:" + paths.toString().replace(":", ";Z:") : paths.toString();
  }
}
