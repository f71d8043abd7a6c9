package io.heapstats.internal.text;

import io.heapstats.internal.jdk.Jdk;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** The forms of a class's name. */
public final class ClassNames {
  private static final String PRIMITIVE_CODES = "ZBCSIJFD";
  private static final String[] PRIMITIVES = {
    "boolean", "byte", "char", "short", "int", "long", "float", "double"
  };

  /** Each alternative matches just what differs from run to run. */
  private static final Pattern GENERATED =
      Pattern.compile(
          String.join(
              "|",
              // The address or hash of a hidden class.
              "/[0-9a-fx]+",
              "(?<=\\$\\$Lambda)\\$\\d+",
              // The package and number of a JDK proxy.
              "^(?:com\\.sun\\.proxy|jdk\\.proxy\\d+)[\\w.]{0,40}\\.(?=\\$Proxy\\d)",
              "(?<=\\$Proxy|Generated(?:Method|Constructor|SerializationConstructor)Accessor)\\d+",
              // The subclass proxies of CGLIB and Byte Buddy, and of their main users.
              "(?<=CGLIB)\\$\\$[0-9a-f]+",
              "(?<=\\$(?:ByteBuddy|HibernateProxy|MockitoMock))\\$\\w+"));

  private static final Pattern PRIMITIVE_ARRAY = Pattern.compile("[a-z]+\\[.*");

  private ClassNames() {}

  /** Whether a class, or the class of a field, is not the JDK's. */
  public static boolean isApplications(String displayName) {
    return Jdk.PACKAGES.stream().noneMatch(displayName::startsWith)
        && !PRIMITIVE_ARRAY.matcher(displayName).matches();
  }

  /** {@code Cache.orders} for {@code com.shop.Cache.orders}. */
  public static String withoutPackage(String field) {
    return field.substring(field.lastIndexOf('.', field.lastIndexOf('.') - 1) + 1);
  }

  /** {@code com.shop.Cache} for {@code com.shop.Cache.orders}. */
  public static String ownerOf(String field) {
    return field.substring(0, Math.max(0, field.lastIndexOf('.')));
  }

  /** At most so many parts of a class's package. The first two mostly say who has made it. */
  public static String packageOf(String className, int parts) {
    List<String> names = Arrays.asList(className.split("\\.", -1));
    return String.join(".", names.subList(0, Math.min(parts, names.size() - 1)));
  }

  /** 0 unless {@code name} is that of an array class. */
  public static int dimensions(String name) {
    int dimensions = 0;
    while (name.startsWith("[", dimensions)) {
      dimensions++;
    }
    return dimensions;
  }

  /** {@code int[][]} for {@code [[I}. Any other name stays as it is. */
  public static String display(String name) {
    int dimensions = dimensions(name);
    if (dimensions == 0) {
      return name;
    }
    String element = name.substring(dimensions);
    StringBuilder display = new StringBuilder();
    if (element.length() == 1 && PRIMITIVE_CODES.contains(element)) {
      display.append(PRIMITIVES[PRIMITIVE_CODES.indexOf(element)]);
    } else if (element.startsWith("L") && element.endsWith(";")) {
      display.append(element, 1, element.length() - 1);
    } else {
      return name;
    }
    for (int i = 0; i < dimensions; i++) {
      display.append("[]");
    }
    return display.toString();
  }

  /** The other way round from {@link #display}. */
  public static String binary(String displayName) {
    StringBuilder dimensions = new StringBuilder();
    int end = displayName.length();
    for (; displayName.startsWith("[]", end - 2); end -= 2) {
      dimensions.append('[');
    }
    String element = displayName.substring(0, end);
    int primitive = Arrays.asList(PRIMITIVES).indexOf(element);
    if (dimensions.length() == 0) {
      return element;
    }
    return dimensions
        + (primitive < 0 ? "L" + element + ";" : "" + PRIMITIVE_CODES.charAt(primitive));
  }

  /** A display name without the parts that are generated anew in each run. */
  public static String stable(String displayName) {
    return GENERATED.matcher(displayName).replaceAll("");
  }
}
