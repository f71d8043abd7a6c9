package io.heapstats.internal.jni;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Locale;
import java.util.stream.Stream;

/** Names the folder of the jar that has this JVM's native library. */
final class Platform {
  private Platform() {}

  /** As {@code linux-x86_64}, {@code linux-aarch64-musl} or {@code mac-aarch64}. */
  static String name() {
    String os = System.getProperty("os.name").split(" ", 2)[0];
    String arch = System.getProperty("os.arch").replace("amd64", "x86_64");
    return (os + "-" + arch + (isMusl() ? "-musl" : "")).toLowerCase(Locale.ROOT);
  }

  /** A system may have both C libraries, so it is the one in this process that counts. */
  private static boolean isMusl() {
    try (Stream<String> mappings = Files.lines(Paths.get("/proc/self/maps"), ISO_8859_1)) {
      return mappings.anyMatch(line -> line.contains("/ld-musl-"));
    } catch (IOException notLinux) {
      return false;
    }
  }
}
