package bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** This process's resident memory, in megabytes. */
final class Resident {
  private Resident() {}

  /** Returns what is resident now. */
  static double resetPeak() throws IOException {
    Files.write(Paths.get("/proc/self/clear_refs"), "5".getBytes(US_ASCII));
    return peak();
  }

  static double peak() throws IOException {
    String status = new String(Files.readAllBytes(Paths.get("/proc/self/status")), US_ASCII);
    return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1")) / 1024.0;
  }
}
