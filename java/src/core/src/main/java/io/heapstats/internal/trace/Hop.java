package io.heapstats.internal.trace;

import io.heapstats.internal.schema.FieldRow;
import io.heapstats.internal.schema.HopRow;
import io.heapstats.internal.schema.KeyRow;
import io.heapstats.internal.schema.Via;
import io.heapstats.internal.snapshot.HeapLoader;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import org.jspecify.annotations.Nullable;

/** One reference of a path, and the object that it leads to. A missing name is empty. */
public final class Hop {
  private static final String LAMBDA = "$$Lambda";

  /** One of {@link Via}'s constants. */
  public final int via;

  /** The class that declares the field. */
  public final String owner;

  public final String name;

  /** As {@code java.lang.Thread.threadLocals}. */
  public final String field;

  public final boolean isStatic;
  public final String type;

  /** The class that the object is the {@code Class} object of. */
  public final String mirrored;

  final @Nullable HeapLoader loader;
  final long loaderClasses;
  final long repeats;
  final boolean isInside;

  /** For a weak reference whose referent is alive, the class of that and the field that has it. */
  final String keyType;

  public final String keyField;
  final boolean keyIsInside;

  /** Whether it is known that the object, if it is a weak reference, has lost its referent. */
  final boolean isKeyGone;

  /** In a profile, whether the field is a mere part of a structure, such as a map's table. */
  public final boolean isInner;

  /** The numbers by which an open graph knows this reference. */
  final long edgeFrom;

  public final long edgeTo;

  /** If the graph shows keys, that of the map's entry which has the object, and its own name. */
  public final @Nullable String mapKey;

  public final @Nullable String ownName;

  /** A graph knows the referent of each weak reference, and a profile does not. */
  public Hop(HopRow row, Rows rows, boolean isOfGraph) {
    via = row.via();
    FieldRow declared = row.field();
    owner = declared == null ? "" : className(rows, declared.owner());
    name = declared == null ? "" : declared.name();
    field = fieldName(rows, declared);
    isStatic = declared != null && declared.isStatic();
    type = row.type() < 0 ? "an object of unknown class" : className(rows, row.type());
    mirrored = className(rows, row.mirrored());
    loader = row.loader() < 0 ? null : rows.loaders.get(row.loader());
    loaderClasses = row.loader() < 0 ? 0 : rows.source.loaders(row.loader()).classCount();
    repeats = row.repeats();
    isInside = row.isInside();
    KeyRow key = row.key();
    keyType = key == null ? "" : className(rows, key.type());
    keyField = key == null ? "" : fieldName(rows, key.field());
    keyIsInside = key != null && key.isInside();
    isKeyGone = isOfGraph && keyType.isEmpty();
    isInner = row.isInner();
    edgeFrom = row.edgeFrom();
    edgeTo = row.edgeTo();
    mapKey = row.mapKey();
    ownName = row.name();
  }

  private static String className(Rows rows, int position) {
    return position < 0 ? "" : rows.stableName(position);
  }

  private static String fieldName(Rows rows, @Nullable FieldRow field) {
    return field == null ? "" : className(rows, field.owner()) + "." + field.name();
  }

  /** Whether it is that field of that class or of a superclass. {@code from} is the hop before. */
  public boolean isField(Hop from, String className, String fieldName) {
    return name.equals(fieldName)
        && (owner.equals(className) || (!isStatic && from.type.equals(className)));
  }

  boolean isLambda() {
    return type.endsWith(LAMBDA);
  }

  boolean isCapture() {
    return name.startsWith("this$") || name.startsWith("val$") || owner.endsWith(LAMBDA);
  }

  /** Whether the field is of a class that is not the JDK's. */
  public boolean isApplicationField() {
    return via == Via.FIELD && ClassNames.isApplications(owner);
  }

  public boolean isApplicationClass() {
    return ClassNames.isApplications(type);
  }

  /** The object, in words. */
  public String what() {
    if (!mirrored.isEmpty()) {
      return "class " + mirrored;
    } else if (loader != null) {
      String label = loader.name.isEmpty() ? "" : " \"" + loader.name + "\"";
      return type + label + " #" + loader.id;
    }
    return isLambda() ? "a lambda in " + type.replace(LAMBDA, "") : type;
  }

  /** The object's key and name as far as the graph shows them, each after a comma. */
  public String labels() {
    return (mapKey == null ? "" : ", key \"" + mapKey + "\"")
        + (ownName == null ? "" : ", name \"" + ownName + "\"");
  }

  /** The reference, in words, where the hop before is not known. */
  public String how() {
    return via == Via.JVM ? "a link of the JVM's" : how(this);
  }

  /** The reference, in words. {@code from} is the hop before. */
  String how(Hop from) {
    switch (via) {
      case Via.FIELD:
        return (isStatic ? "static field " : "field ") + field;
      case Via.ELEMENT:
        return "element";
      case Via.CLASS:
        return "its class";
      case Via.SOFT:
        return "soft reference";
      case Via.GAP:
        return repeats > 1 ? Text.count(repeats, "more reference") : "more references";
      case Via.LOADER:
        return "its loader";
      case Via.CLASS_OF_LOADER:
        return "one of its classes";
      default:
        if (from.loader != null && !mirrored.isEmpty()) {
          return "one of its classes";
        }
        return loader != null && !from.mirrored.isEmpty() ? "its loader" : "a link of the JVM's";
    }
  }
}
