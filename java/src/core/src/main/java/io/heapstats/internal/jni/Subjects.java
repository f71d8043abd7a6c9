package io.heapstats.internal.jni;

import io.heapstats.internal.text.ClassNames;

/** The objects of a graph that a question is about. */
public final class Subjects {
  enum Kind {
    TRACKED,
    LOADER,
    INSTANCES,
    SUBTYPES,
    NAMED
  }

  final Kind kind;
  final long number;
  final String name;

  private Subjects(Kind kind, long number) {
    this(kind, number, "");
  }

  private Subjects(Kind kind, long number, String name) {
    this.kind = kind;
    this.number = number;
    this.name = name;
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

  /**
   * The instances of the classes of that name, or of their subtypes if they are abstract. The name
   * is as in source code or as {@link Class#getName} gives it.
   *
   * @param id if one of those classes has it, that one alone is meant; 0 for all
   */
  public static Subjects named(String name, long id) {
    return new Subjects(Kind.NAMED, id, ClassNames.binary(name.trim()));
  }

  /** As a {@code Target} of {@code calls.fbs}. */
  public byte[] encode() {
    return Calls.target(this);
  }
}
