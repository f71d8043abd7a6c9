package io.heapstats.internal.settings;

import org.jspecify.annotations.Nullable;

/** Values by their names, such as settings or headers. */
@FunctionalInterface
public interface Lookup {
  @Nullable String get(String name);

  /** This, and for a name that it lacks the system property. */
  default Lookup orSystemProperty() {
    return name -> get(name) != null ? get(name) : System.getProperty(name);
  }
}
