package io.heapstats.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of file that commands write. Each replaces only a file of its own kind, so a slip of
 * the hand loses nothing.
 */
enum OutputFile {
  REPORT("report", "(?is)<!doctype html>.*<html [^>]*data-answers=\".*"),
  RESULT("snapshot or profile", "(?s)HEAPSTAT.*"),
  GRAPH("graph file", "(?s)HEAPGRPH.*"),
  PPROF("profile for pprof", "(?s)\\x1f\\x8b.*");

  private static final int START_BYTES = 256;

  private final String noun;
  private final String start;

  OutputFile(String noun, String start) {
    this.noun = noun;
    this.start = start;
  }

  /** Throws if {@code file} has something else in it. */
  void requireReplaceable(@Nullable Path file) throws IOException {
    if (file == null || !Files.isRegularFile(file)) {
      return;
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = new byte[START_BYTES];
      int length = in.read(bytes);
      if (length > 0 && !new String(bytes, 0, length, ISO_8859_1).matches(start)) {
        throw new IOException(
            Text.format(
                "%s exists and is no %s, so it is not replaced. Give another name, or delete it"
                    + " first.",
                file, noun));
      }
    }
  }
}
