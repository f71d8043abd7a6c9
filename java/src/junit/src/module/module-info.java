/** Leak assertions for JUnit Jupiter. */
module io.heapstats.junit {
  requires transitive io.heapstats;
  requires transitive org.junit.jupiter.api;
  requires static org.jspecify;

  exports io.heapstats.junit;

  opens io.heapstats.junit to
      org.junit.platform.commons;
}
