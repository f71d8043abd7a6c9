package io.heapstats.web.internal;

/** An answer other than 200, with a message that says what to do. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Response response;

  Refusal(int status, String message) {
    super(message, null, false, false);
    response = new Response(status, "application/json", Json.bytes(Json.object("error", message)));
  }

  Refusal with(String header, String value) {
    response.headers.put(header, value);
    return this;
  }

  Response response() {
    return response;
  }
}
