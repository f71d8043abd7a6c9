/** What is on this JVM's heap, what keeps growing, and who holds it. */
module io.heapstats {
  requires flatbuffers.java;
  requires java.management;
  requires static org.jspecify;

  exports io.heapstats;
  exports io.heapstats.internal to
      io.heapstats.web,
      io.heapstats.micrometer;
  exports io.heapstats.internal.live to
      io.heapstats.web,
      io.heapstats.micrometer;
  exports io.heapstats.internal.monitor to
      io.heapstats.web;
  exports io.heapstats.internal.recording to
      io.heapstats.web;
}
