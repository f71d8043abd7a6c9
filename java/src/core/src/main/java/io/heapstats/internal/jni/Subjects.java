package io.heapstats.internal.jni;

/** The objects of a graph that a question is about. */
public final class Subjects {
  enum Kind {
    TRACKED,
    LOADER,
    INSTANCES,
    SUBTYPES
  }

  final Kind kind;
  final long number;

  private Subjects(Kind kind, long number) {
    this.kind = kind;
    this.number = number;
  }

  /** The object at that position in the tracker that the graph was opened with. */
  public static Subjects tracked(int position) {
    return new Subjects(Kind.TRACKED, position);
  }

  public static Subjects loader(long id) {
    return new Subjects(Kind.LOADER, id);
  }

  /** The instances of exactly the class with that id. */
  public static Subjects instancesOf(long id) {
    return new Subjects(Kind.INSTANCES, id);
  }

  /** The instances of {@code type} and of all its subtypes. */
  public static Subjects subtypesOf(Class<?> type) {
    return new Subjects(Kind.SUBTYPES, Native.idOf(type));
  }

  /** As a {@code Target} of {@code calls.fbs}. */
  public byte[] encode() {
    return Calls.target(this);
  }
}
