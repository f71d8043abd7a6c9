/** What is on this JVM's heap, what keeps growing, and who holds it. */
module io.heapstats {
  requires flatbuffers.java;
  requires java.management;
  requires static java.logging;
  requires static org.jspecify;

  exports io.heapstats;
  exports io.heapstats.internal.alert to
      io.heapstats.web;
  exports io.heapstats.internal.budget to
      io.heapstats.web;
  exports io.heapstats.internal.events to
      io.heapstats.web,
      io.heapstats.micrometer;
  exports io.heapstats.internal.failure to
      io.heapstats.web,
      io.heapstats.micrometer;
  exports io.heapstats.internal.format to
      io.heapstats.web;
  exports io.heapstats.internal.graph to
      io.heapstats.web;
  exports io.heapstats.internal.growth to
      io.heapstats.web;
  exports io.heapstats.internal.history to
      io.heapstats.web;
  exports io.heapstats.internal.jni to
      io.heapstats.web;
  exports io.heapstats.internal.live to
      io.heapstats.web,
      io.heapstats.micrometer;
  exports io.heapstats.internal.monitor to
      io.heapstats.web;
  exports io.heapstats.internal.profile to
      io.heapstats.web;
  exports io.heapstats.internal.settings to
      io.heapstats.web;
  exports io.heapstats.internal.snapshot to
      io.heapstats.web;
  exports io.heapstats.internal.trace to
      io.heapstats.web;
  exports io.heapstats.internal.text to
      io.heapstats.web,
      io.heapstats.micrometer;
}
