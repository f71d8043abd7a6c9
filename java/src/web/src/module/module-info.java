/** The diagnostics endpoint and its page. */
module io.heapstats.web {
  requires transitive io.heapstats;
  requires com.fasterxml.jackson.core;
  requires jdk.httpserver;
  requires static jakarta.servlet;
  requires static javax.servlet.api;
  requires static org.jspecify;

  exports io.heapstats.web;
  exports io.heapstats.web.jakarta;
  exports io.heapstats.web.javax;
  exports io.heapstats.web.internal to
      io.heapstats.spring;
}
