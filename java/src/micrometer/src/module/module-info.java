/** Metrics for Micrometer. */
module io.heapstats.micrometer {
  requires transitive io.heapstats;
  requires micrometer.core;
  requires static org.jspecify;

  exports io.heapstats.micrometer;
}
